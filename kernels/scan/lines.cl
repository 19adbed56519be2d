// A scan in which a work-item walks a piece of a line: for many lines side by side on a GPU, and for operations that
// must be applied in order. If there are several pieces, a first launch writes the Total of each.
//
// Macros: those of scan.h, and
//   IN_ORDER  whether the whole line is one chunk

#include "scan/scan.h"

#define AT_ONCE 8  // loads in flight

KERNEL scan_lines(const Params p, TABLE(Axis) pieces, OPERAND(in), OPERAND(totals), OPERAND(out))
{
    FOR_EACH_OWN_TASK(task, p) {
        const Point point = locate(pieces, task);
        global const IN *in = FIRST(IN, in) + point.at[AT_IN];
        const idx piece = point.at[AT_PIECE], end = min((piece + 1) * p.piece_size, p.length.value);
        const idx chunk = IN_ORDER ? p.length.value : CHUNK;

        Total1 total = nothing1();
        if (!p.preparing) {
#pragma unroll 4
            for (idx k = 0; k < piece; k++) total = merge1(total, PIECE_TOTAL(point, k));
        }
        for (idx first = piece * p.piece_size; first < end; first += chunk) {
            const idx last = min(first + chunk, end) - 1;
            Part1 part = begin1(loaded(in[first * p.in_stride]), 0);
#pragma unroll 1
            for (idx at = first; at <= last; at += AT_ONCE) {
                IN elements[AT_ONCE];
                UNROLL for (int k = 0; k < AT_ONCE; k++) elements[k] = in[min(at + k, last) * p.in_stride];
                UNROLL for (int k = 0; k < AT_ONCE; k++) {
                    if (at + k > last) continue;
                    part = absorb1(part, loaded(elements[k]), 0);
                    if (p.preparing) continue;
                    const OUT result = first ? running(total, part) : finished(seal1(part, 1));
                    FIRST(OUT, out)[point.at[AT_OUT] + (at + k) * p.out_stride] = k || at ? result : opening(elements[k]);
                }
            }
            total = merge1(total, seal1(part, 1));
        }
        if (p.preparing) PIECE_TOTAL(point, piece) = total;
    }
}
