// Resampling straight from global memory. A work-item owns one output position and p.pack_steps
// vectors of its channels, and visits every tap of both axes. With one lane it takes any layout,
// which makes it the general resampler. The last vector is moved back to overlap the one before it.
//
// Macros: those of resample.h, and
//   LONG  whether there are so many taps that they need long_sums.h; then x has none

#define AT_Y 2
#define AT_X 3

#include "resample/resample.h"

#if LONG
#include "resample/long_sums.h"

INLINE WorkLanes values_at(const Params p, global const IN *at, global const IN *last, const bool at_end)
{
    const InLanes x = at_end ? READ_UP_TO(at, last) : READ_LANES(at);
    return LOAD(x, LANES);
}

INLINE WorkLanes blend(const Params p, global const IN *corner, const Taps y, const Taps x,
                       global const IN *last)
{
    LongSum sum = {(WorkLanes)(y.bias), (WorkLanes)(0)}, total = {(WorkLanes)(0), (WorkLanes)(0)};
    for (idx first = 0; first < Y_COUNT(p); first += BLOCK) {
        const int direction = first + BLOCK <= Y_COUNT(p) ? direction_of(p, y, first, BLOCK) : UNEVEN;
        global const IN *at = corner + Y_OFFSET(p, y, first);
        const bool at_end = ACCESS == SHIFTED && at + max(direction, 0) * (BLOCK - 1) * p.y_in_stride + FETCH_REACH > last;
        WorkLanes block = (WorkLanes)(0);
        REAL weights = 0;
        if (direction != UNEVEN && (direction || Y_OUTSIDE == EDGE) && !at_end) {
#pragma unroll 8
            for (int k = 0; k < BLOCK; k++, at += direction * p.y_in_stride) {
                const WorkLanes values = values_at(p, at, last, false);
                block = ADD_TAP(block, y.weights[first + k], values), weights += y.weights[first + k];
            }
        } else {
#pragma unroll 1
            for (idx k = first; k < min(first + BLOCK, (idx)Y_COUNT(p)); k++) {
                const REAL weight = Y_OUTSIDE == RENORMALIZE && IS_OUTSIDE(p, y, k) ? 0 : y.weights[k];
                const WorkLanes seen = values_at(p, corner + Y_OFFSET(p, y, k), last, ACCESS == SHIFTED);
                const WorkLanes values = IS_OUTSIDE(p, y, k) ? (WorkLanes)(VALUE(WORK, p.value)) : seen;
                block = ADD_TAP(block, weight, values), weights += weight;
            }
        }
        sum = with_block(sum, block), total = with_block(total, (WorkLanes)(weights));
    }
    return Y_OUTSIDE == RENORMALIZE ? sum.sum / total.sum : sum.sum;
}
#else
INLINE WorkLanes blend(const Params p, global const IN *corner, const Taps y, const Taps x,
                       global const IN *last)
{
    WorkLanes sum = (WorkLanes)(x.bias);
    for (idx j = 0; j < X_COUNT(p); j++) {
        global const IN *column = corner + X_OFFSET(p, x, j);
        const WorkLanes inner = ACCESS == SHIFTED ? blend_y_anywhere(p, column, y, last)
                                                  : blend_y(p, column, y, last, false);
        sum = X_TAPS == NONE ? inner : ADD_TAP(sum, x.weights[j * p.x_tap_pitch], inner);
    }
    return sum;
}
#endif

KERNEL resample_direct(PARAMS, TABLE(Axis) space, TABLE(idx) starts, TABLE(REAL) weights,
                       OPERAND(in), OPERAND(out) FUSED_ARGUMENTS)
{
    OPEN_FUSED(in, out)
    global const IN *in = FIRST(IN, in);
    FOR_EACH_TASK(task, p) {
        idx position = task * GROUP + (idx)get_local_id(0);
        if (position >= p.tasks) return;
        const idx first = fast_divmod(&position, p.packs) * p.pack_steps * LANES;
        const idx end = min(first + p.pack_steps * LANES, p.channels);
        const Point point = locate(space, position);
        const Taps y = y_taps_of(p, starts, weights, point.at[AT_Y]);
        const Taps x = x_taps_of(p, starts, weights, point.at[AT_X]);
        global const IN *corner =
            in + point.at[AT_IN] + y.start * p.y_in_stride + x.start * p.x_in_stride;
        global OUT *out = FIRST(OUT, out) + point.at[AT_OUT];

        for (idx channel = first; channel < end; channel += LANES) {
            const idx from = min(channel, p.channels - LANES);
            const WorkLanes sum = blend(p, corner + from, y, x, in + p.last);
            VEC(OUT, LANES) result = STORE(sum, LANES);
            if (from == channel && p.channel_out_stride == 1)
                PUT(LANES, out + from, result);
            else
                UNROLL for (int lane = 0; lane < LANES; lane++)
                    if (from + lane >= channel)
                        PUT(1, out + (from + lane) * p.channel_out_stride, LANE(OUT, result, lane));
        }
    }
}
