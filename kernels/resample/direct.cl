// Resampling straight from global memory. A work-item owns one output position and p.pack_steps
// vectors of its channels, and visits every tap of both axes. With one lane it takes any layout,
// which makes it the general resampler. The last vector is moved back to overlap the one before it.
//
// Macros: those of resample.h, and
//   LONG  whether there are so many taps that the sums must be compensated; then x has none

#define AT_Y 2
#define AT_X 3

#include "resample/resample.h"

#if LONG
// Kahan's step, which leaves an infinite sum alone.
INLINE void add_carefully(WorkLanes *sum, WorkLanes *lost, const REAL weight, const WorkLanes x)
{
    if (weight == 0) return;
    const WorkLanes term = weight * x - *lost, next = *sum + term;
    *lost = isfinite(next) ? (next - *sum) - term : (WorkLanes)(0);
    *sum = next;
}

INLINE WorkLanes blend(const Params p, global const IN *corner, const Taps y, const Taps x,
                       global const IN *last)
{
    WorkLanes sum = (WorkLanes)(y.bias), lost = (WorkLanes)(0), total = lost, total_lost = lost;
    for (idx k = 0; k < Y_COUNT(p); k++) {
        const bool outside = Y_OUTSIDE >= CONSTANT && (uidx)(y.start + k) >= p.y_period.value;
        if (Y_OUTSIDE == RENORMALIZE && outside) continue;
        global const IN *at = corner + Y_OFFSET(p, y, k);
        const InLanes raw = ACCESS == SHIFTED ? fetch_up_to(at, last) : fetch(at, 1);
        add_carefully(&sum, &lost, y.weights[k], outside ? (WorkLanes)(VALUE(WORK, p.value)) : LOAD(raw, LANES));
        if (Y_OUTSIDE == RENORMALIZE) add_carefully(&total, &total_lost, y.weights[k], (WorkLanes)(1));
    }
    return Y_OUTSIDE == RENORMALIZE ? sum / total : sum;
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
