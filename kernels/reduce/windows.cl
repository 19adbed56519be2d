// Reduction of small windows, for a GPU. A work-item folds the p.units lines of one output into one Part.
// Its neighbours use the rest of the memory that it touches.
//
// Macros: those of reduce.h, and
//   WIDTH  elements in a line

#define OWN_PARAMS idx line_stride, line_position_stride;
#include "reduce/reduce.h"

KERNEL reduce_windows(PARAMS, TABLE(Axis) kept, OPERAND(in), OPERAND(out) FUSED_ARGUMENTS)
{
    OPEN_FUSED(in, out)
    if (get_global_id(0) >= p.outputs) return;
    const Point output = locate(kept, get_global_id(0)), corner = locate(next_space(kept), 0);
    global const IN *first = FIRST(IN, in) + output.at[AT_IN] + corner.at[AT_IN];

    const IN head = READ_RUN(1, first);
    Part1 part = begin1(LOAD(head, 1), corner.at[AT_POSITION]);
#pragma unroll 2
    for (idx line = 0; line < p.units; line++) {
        const idx position = corner.at[AT_POSITION] + line * p.line_position_stride;
        UNROLL for (int k = 0; k < WIDTH; k++) {
            const IN x = READ_RUN(1, first + (line * p.line_stride + k * p.in_stride));
            part = absorb1(part, LOAD(x, 1), position + k * p.position_stride);
        }
    }
    const Total1 total = assured_lines(p, seal1(part, p.units * WIDTH), first, p.units, p.line_stride, WIDTH);
    PUT_ONE(FIRST(OUT, out) + output.at[AT_OUT], finish1(p, total));
}
