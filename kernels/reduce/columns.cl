// Reduction over a slow axis, for a GPU. A work-item folds its share of the chunks of LANES
// neighbouring outputs, so that a work-group reads whole lines of memory.
//
// Macros: those of reduce.h, and
//   BATCH  if defined, how many rows of a short column are read at a time

#include "reduce/reduce.h"
#include "reduce/lanes.h"
#include "reduce/team.h"
#include "reduce/across.h"

KERNEL reduce_columns(PARAMS, TABLE(Axis) kept, OPERAND(in), OPERAND(out) FUSED_ARGUMENTS)
{
    local Total1 shared[GROUP];
    OPEN_FUSED(in, out)
    const Seat seat = seat_of(p, get_group_id(0));
    idx line = seat.active ? seat.output : 0;
    const idx vector = fast_divmod(&line, p.pieces);
    const Point outer = locate(kept, line);

    L(Total) lanes = L(nothing)();
    bool is_first = true;
    if (seat.active) FOR_EACH_UNIT(unit, p, seat.split, seat.member) {
        const Chunk chunk = chunk_at(p, next_space(kept), unit, 1);
        if (chunk.count <= 0) continue;
        const L(Total) more = fold_columns(p, FIRST(IN, in), outer, chunk, vector);
        lanes = is_first ? more : L(merge)(lanes, more);
        is_first = false;
    }

    global uchar *out = FIRST(uchar, out);
    if (p.team == 1 && seat.active) {
        if (is_whole(p, vector))
            emit_whole(p, out, outer, vector, lanes);
        else
            UNROLL_PUTS for (int lane = 0; lane < LANES; lane++)
                emit_column(p, out, outer, seat.split, vector, lane, column_total(p, lanes, vector, lane));
    }
    // Not unrolled: PoCL's compile time explodes with the number of barriers.
    const int shared_lanes = p.team > 1 ? LANES : 0;
#pragma unroll 1
    for (int lane = 0; lane < shared_lanes; lane++) {
        const Total1 total = merge_team(p, shared, seat, column_total(p, lanes, vector, lane));
        if (seat.active && seat.member == 0) emit_column(p, out, outer, seat.split, vector, lane, total);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}
