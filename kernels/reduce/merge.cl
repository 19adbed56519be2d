// The second stage of a split reduction. A team merges the p.units partial Totals of one output,
// which lie p.in_stride apart, and writes the result.
//
// Macros: those of reduce.h

#include "reduce/reduce.h"
#include "reduce/team.h"

KERNEL reduce_merge(PARAMS, TABLE(Axis) kept, OPERAND(partials), OPERAND(out) FUSED_ARGUMENTS)
{
    local Total1 shared[GROUP];
    OPEN_FUSED(partials, out)
    FOR_EACH_TASK(task, p) {
        const Seat seat = seat_of(p, task);
        const Point output = locate(kept, seat.active ? seat.output : 0);
        global const Partial *partials = FIRST(Partial, partials) + output.at[AT_IN];
        Total1 total = nothing1();
        if (seat.active) {
#pragma unroll 4
            for (idx k = seat.member; k < p.units; k += p.team)
                total = merge1(total, partials[k * p.in_stride].total);
        }
        total = merge_team(p, shared, seat, total);
        if (seat.active && seat.member == 0) PUT_ONE(FIRST(OUT, out) + output.at[AT_OUT], finish1(p, total));
    }
}
