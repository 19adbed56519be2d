// Resampling along one axis without a table: each weight is worked out where it is used. A work-item, or
// with TEAM a work-group, owns one output position in PACK lines.
//
// Macros: those of taps.h; IN, OUT, WORK, LOAD, STORE and FINITE of resample/resample.h; and
//   METHOD, DIAMETER  of resample/filters.h
//   PACK  lines that share the weights
//   TEAM  whether there are so many taps that a work-group shares them out

#define AT_IN 0
#define AT_OUT 1
#define AT_OUTPUT 2
#define AT_LINE 3

#define OWN_PARAMS                                                                        \
    Along along;                                                                          \
    Bits value, factor, term;                                                             \
    Bits shrink; /* a power of two for the weights, with which no sum overflows */        \
    idx roundings, in_stride;                                                             \
    idx lines, line_in_stride, line_out_stride, padding;

#include "taps/taps.h"
#include "resample/rounding.h"

#define FOR_EACH_LINE UNROLL for (int c = 0; c < PACK; c++)

#if TEAM
// Gives every work-item the group's total.
INLINE WORK joined(const WORK own, local WORK *parts)
{
    barrier(CLK_LOCAL_MEM_FENCE);
    parts[get_local_id(0)] = own;
    barrier(CLK_LOCAL_MEM_FENCE);
    WORK sum = 0, lost = 0;
    for (int k = 0; k < GROUP; k++) ADD_CAREFULLY(WORK, sum, lost, parts[k]);
    return sum;
}
#define FOR_EACH_OUTPUT FOR_EACH_TASK
#else
#define FOR_EACH_OUTPUT FOR_EACH_OWN_TASK
#endif

KERNEL taps_apply(const Params p, TABLE(Axis) space, OPERAND(in), OPERAND(out))
{
#if TEAM
    local WORK parts[GROUP];
#endif
    const Along a = p.along;
    const Filter f = {METHOD, DIAMETER, a.antialias, a.nearest, DOUBLE_AS(REAL, a.parameter)};
    const idx width = min(a.width, a.n), member = TEAM ? get_local_id(0) : 0;
    FOR_EACH_OUTPUT(task, p) {
        const Point point = locate(space, task);
        const Footprint taps = footprint_of(a, f, point.at[AT_OUTPUT]);
        const bool inside = is_inside(a, taps);
        const idx start = inside ? taps.first : folded_start(taps.first, a.width, a.n, a.mode);
        const idx lines = min((idx)PACK, p.lines - point.at[AT_LINE]);
        global const IN *in = FIRST(IN, in) + point.at[AT_IN];

        WORK sums[PACK], lost[PACK], total = 0, total_lost = 0;
        FOR_EACH_LINE sums[c] = lost[c] = 0;
#pragma unroll 1
        for (idx k = member - (!inside && a.mode == CONSTANT); k < (inside ? taps.count : width); k += TEAM ? GROUP : 1) {
            const idx input = k < 0 ? -1 : start + k - (start + k >= a.n ? a.n : 0);
            const REAL weight = VALUE(REAL, p.shrink)
                                * (inside ? weight_of(f, a.grid, taps, k) : folded_weight(a, f, taps, input));
            if (weight == 0) continue;
            ADD_CAREFULLY(WORK, total, total_lost, (WORK)(weight));
            FOR_EACH_LINE {
                const IN x = in[max(input, (idx)0) * p.in_stride + min((idx)c, lines - 1) * p.line_in_stride];
                ADD_CAREFULLY(WORK, sums[c], lost[c], weight * (k < 0 ? VALUE(WORK, p.value) : LOAD(x, 1)));
            }
        }
#if TEAM
        total = joined(total, parts);
        FOR_EACH_LINE sums[c] = joined(sums[c], parts);
#endif
        const REAL divisor = LANE(REAL, total, 0);
        FOR_EACH_LINE if (c < lines && member == 0) {
            WORK sum = sums[c] / divisor;
            if (divisor == 0) {
                const IN edge = in[(taps.first < 0 ? 0 : (idx)a.n - 1) * p.in_stride + c * p.line_in_stride];
                sum = LOAD(edge, 1);
            }
            FIRST(OUT, out)[point.at[AT_OUT] + c * p.line_out_stride] = STORE(sum, 1);
        }
    }
}
