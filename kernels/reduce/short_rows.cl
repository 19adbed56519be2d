// Reduction of short rows that lie back to back, for a GPU. A work-group reads a tile of rows into
// local memory as whole vectors; then each work-item folds rows of its own.
//
// Macros: those of reduce.h, and
//   TILE  elements of local memory

#include "reduce/reduce.h"

KERNEL reduce_short_rows(PARAMS, TABLE(Axis) kept, OPERAND(in), OPERAND(out) FUSED_ARGUMENTS)
{
    local InLanes tile[TILE / LANES];
    OPEN_FUSED(in, out)
    idx line = get_group_id(0);
    const idx first = fast_divmod(&line, p.pieces) * p.piece_size;
    const idx rows = min(p.piece_size, p.columns - first);
    const Point outer = locate(kept, line);
    const Point segment = locate(next_space(kept), 0);

    global const IN *last = FIRST(IN, in) + p.last;
    global const IN *in = FIRST(IN, in) + outer.at[AT_IN] + segment.at[AT_IN] + first * p.slots;
    const idx vectors = (rows * p.slots + LANES - 1) / LANES;
    if (in + (vectors - 1) * LANES + FETCH_REACH <= last) {
#pragma unroll 4
        for (idx v = get_local_id(0); v < vectors; v += GROUP) tile[v] = READ_SLOT(in + v * LANES, 1);
    } else {
        for (idx k = get_local_id(0); k < rows * p.slots; k += GROUP) ((local IN *)tile)[k] = READ_RUN(1, in + k);
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    for (idx row = get_local_id(0); row < rows; row += GROUP) {
        const Total1 total = fold_local1(p, (local const IN *)tile + row * p.slots, 1, p.slots,
                                         segment.at[AT_POSITION], p.position_stride, 0, 0);
        PUT_ONE(FIRST(OUT, out) + (outer.at[AT_OUT] + (first + row) * p.column_out_stride), finish1(p, total));
    }
}
