// A scan of neighbouring lines on a CPU, with a line in each lane. A task is a strip of p.piece_size lines, which it
// walks row by row. A vector that would overhang the strip is moved back, and so repeats a few lines.
//
// Macros: those of scan.h, and
//   LANES    of a vector
//   VECTORS  the most in a strip

#include "scan/scan.h"

#define L(name) CAT(name, LANES)
#define N LANES
#include REDUCER
#undef N

#define ROWS_AHEAD 4

KERNEL scan_strips(const Params p, TABLE(Axis) strips, OPERAND(in), OPERAND(totals), OPERAND(out))
{
    FOR_EACH_TASK(task, p) {
        const Point point = locate(strips, task);
        const idx piece = point.at[AT_PIECE], start = piece * p.piece_size;
        const int width = piece + 1 < p.pieces ? p.piece_size : p.across - start;
        global const IN *in = FIRST(IN, in) + point.at[AT_IN] + start;
        global OUT *out = FIRST(OUT, out) + point.at[AT_OUT] + start;
        L(Total) totals[VECTORS];
        L(Part) parts[VECTORS];
        for (idx row = 0; row < p.length.value; row++, in += p.in_stride, out += p.out_stride) {
#pragma unroll 1
            for (int k = 0; k * LANES < width; k++) {
                const int column = min(k * LANES, width - LANES);
                PREFETCH(in + ROWS_AHEAD * (long)p.in_stride + column);
                PREFETCH(out + ROWS_AHEAD * (long)p.out_stride + column);
                const VEC(IN, LANES) elements = VLOAD(LANES)(0, in + column);
                const VEC(WORK, LANES) x = LOAD(elements, LANES);
                if (row % CHUNK == 0) parts[k] = L(begin)(x, 0);
                parts[k] = L(absorb)(parts[k], x, 0);
#ifdef QUICK_RESULT
                if (!row) totals[k] = L(nothing)();
                const VEC(TOTAL, LANES) values = row ? QUICK_RESULT(LANES, totals[k], parts[k]) : x;
                if (row % CHUNK == CHUNK - 1) totals[k] = L(merge)(totals[k], L(seal)(parts[k], 1));
#else
                L(Total) so_far = L(seal)(parts[k], 1);
                if (row >= CHUNK) so_far = L(merge)(totals[k], so_far);
                if (row % CHUNK == CHUNK - 1) totals[k] = so_far;
                if (!row) so_far = L(only)(TO(TOTAL, LANES, x), 1);
                const VEC(TOTAL, LANES) values = L(result)(so_far);
#endif
                VSTORE(LANES)(STORE(values, LANES), 0, out + column);
            }
        }
    }
}
