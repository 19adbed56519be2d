// A scan in which a work-item walks a whole piece: for a CPU, and for many lines side by side on a GPU.
//
// Macros: those of scan.h

#include "reduce/scan.h"

KERNEL reduce_scan_lines(const Params p, TABLE(Axis) pieces, OPERAND(in), OPERAND(totals), OPERAND(out))
{
    FOR_EACH_OWN_TASK(task, p) {
        const Point point = locate(pieces, task);
        global const IN *in = FIRST(IN, in) + point.at[AT_IN];
        const idx piece = point.at[AT_PIECE], end = min((piece + 1) * p.piece_size, p.slots);

        Total1 total = nothing1();
        if (!p.partial)
            for (idx k = 0; k < piece; k++) total = merge1(total, PIECE_TOTAL(point, k));

        for (idx first = piece * p.piece_size; first < end; first += p.chunk) {
            const idx count = min(p.chunk, end - first);
            if (p.partial) {
                total = merge1(total, fold1(p, in + first * p.in_stride, p.in_stride, count, 0, 0, 0, 0));
                continue;
            }
            const IN head = in[first * p.in_stride];
            Part1 part = begin1(LOAD(head, 1), 0);
            for (idx along = first; along < first + count; along++) {
                const IN element = in[along * p.in_stride];
                const WORK x = LOAD(element, 1);
                part = absorb1(part, x, 0);
                Total1 so_far = seal1(part, 1);
                if (first) so_far = merge1(total, so_far);
                put(p, FIRST(OUT, out) + point.at[AT_OUT], along, running(p, so_far, x, along));
            }
            total = merge1(total, seal1(part, count));
        }
        if (p.partial) PIECE_TOTAL(point, piece) = total;
    }
}
