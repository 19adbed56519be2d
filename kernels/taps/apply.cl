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

typedef VEC(WORK, LANES) WorkLanes;
#if LANES == 1
#define COUNTING 0
#define ANY_LANE(truth) (truth)
#else
#define COUNTING (REALS)(0, 1, 2, 3, 4, 5, 6, 7)
#define ANY_LANE any
#endif

#if TEAM
#define FOR_EACH_OUTPUT FOR_EACH_TASK
#else
#define FOR_EACH_OUTPUT FOR_EACH_OWN_TASK
#endif

// Of all lanes, and with TEAM of all work-items.
INLINE WORK total_of(WorkLanes own, local WORK *parts)
{
    UNROLL for (int apart = LANES / 2; apart; apart /= 2)
        UNROLL for (int lane = 0; lane < apart; lane++) LANE(WORK, own, lane) += LANE(WORK, own, lane + apart);
    WORK sum = LANE(WORK, own, 0), lost = 0;
#if TEAM
    barrier(CLK_LOCAL_MEM_FENCE);
    parts[get_local_id(0)] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    sum = 0;
    for (int k = 0; k < GROUP; k++) ADD_CAREFULLY(WORK, sum, lost, parts[k]);
#endif
    return sum;
}

// Of the `count` inputs from `start` + k on; 0 for any more. Rounded distances serve but near a filter's zeros.
INLINE REALS weights_at(const Along a, const Filter f, const Footprint taps, const idx start, const idx k,
                        const idx count)
{
    const REALS lanes = COUNTING;
    REALS weights = 0;
    if (METHOD > METHOD_BOX && is_inside(a, taps)) {
        const long unit = 2 * a.grid.half_unit;
        const REAL scale = 0.5f / real_of(half_stretch_of(f, a.grid)), middle = real_of(exact_sum(taps.offset, exact(taps.count / 2 * unit)));
        const REALS u = fabs((lanes + (REAL)(k - taps.count / 2)) * (unit * scale) + middle * scale);
        const REALS whole = floor(u + 0.5f), rest = u - whole;
        weights = lanes < (REAL)count ? filter_at(f, whole, rest) : weights;
        const REALS nearness = (lanes < (REAL)count) & (whole > 0) ? fabs(rest) - 0x1p-18f : (REALS)(0);
        if (!ANY_LANE(nearness < 0)) return weights;
    }
    REAL own[LANES];
#pragma unroll 1
    for (int lane = 0; lane < LANES; lane++)
        own[lane] = lane >= count        ? 0
                    : is_inside(a, taps) ? weight_of(f, a.grid, taps, k + lane)
                                         : folded_weight(a, f, taps, start + k + lane);
    return VLOAD(LANES)(0, own);
}

// Under WRAP they may go round the end.
INLINE WorkLanes inputs_at(const Params p, global const IN *line, const idx first)
{
    VEC(IN, LANES) x;
    const idx n = p.along.n;
    if (p.in_stride == 1 && first + LANES <= n)
        x = VLOAD(LANES)(0, line + first);
    else
        UNROLL for (int lane = 0; lane < LANES; lane++)
            LANE(IN, x, lane) = line[min(first + lane - (first + lane >= n ? n : 0), n - 1) * p.in_stride];
    return LOAD(x, LANES);
}

KERNEL taps_apply(const Params p, TABLE(Axis) space, OPERAND(in), OPERAND(out))
{
    local WORK parts[GROUP];
    const Along a = p.along;
    const Filter f = {METHOD, DIAMETER, a.antialias, a.nearest, DOUBLE_AS(REAL, a.parameter)};
    const idx member = TEAM ? get_local_id(0) : 0;
    FOR_EACH_OUTPUT(task, p) {
        const Point point = locate(space, task);
        const Footprint taps = footprint_of(a, f, point.at[AT_OUTPUT]);
        const bool inside = is_inside(a, taps);
        const idx start = inside ? taps.first : folded_start(taps.first, a.width, a.n, a.mode);
        const idx count = inside ? taps.count : min(a.width, a.n), lines = min((idx)PACK, p.lines - point.at[AT_LINE]);
        global const IN *in = FIRST(IN, in) + point.at[AT_IN];

        WorkLanes sums[PACK], lost[PACK], total = 0, total_lost = 0;
        FOR_EACH_LINE sums[c] = lost[c] = 0;
#pragma unroll 1
        for (idx k = member; k < count; k += TEAM ? GROUP : LANES) {
            const REALS weights = VALUE(REAL, p.shrink) * weights_at(a, f, taps, start, k, count - k);
            ADD_CAREFULLY(WorkLanes, total, total_lost, (WorkLanes)(weights));
            FOR_EACH_LINE {
                const WorkLanes x = inputs_at(p, in + min((idx)c, lines - 1) * p.line_in_stride, start + k);
                ADD_CAREFULLY(WorkLanes, sums[c], lost[c], weights != 0 ? weights * x : (WorkLanes)(0));
            }
        }
        const REAL share = inside || a.mode != CONSTANT ? 0 : VALUE(REAL, p.shrink) * folded_weight(a, f, taps, -1);
        WORK divisor = total_of(total, parts) + share;
        FOR_EACH_LINE {
            WORK sum = (total_of(sums[c], parts) + (share != 0 ? share * VALUE(WORK, p.value) : (WORK)(0))) / divisor;
            if (c >= lines || member) continue;
            if (LANE(REAL, divisor, 0) == 0) {
                const IN edge = in[(taps.first < 0 ? 0 : (idx)a.n - 1) * p.in_stride + c * p.line_in_stride];
                sum = LOAD(edge, 1);
            }
            FIRST(OUT, out)[point.at[AT_OUT] + c * p.line_out_stride] = STORE(sum, 1);
        }
    }
}
