// The weights of a blur. A work-item owns one axis of one sigma, and writes a row: the radius, or -1 for a sigma that
// is negative or NaN, and then the weights, which add up to 1. A radius beyond the axis is folded into it.
//
// Macros: those of crop.h, and
//   SIGMA, LOAD_SIGMA(x)  the type of the sigmas in memory, and the conversion to a float; without it they are doubles
//   LARGEST_RADIUS        where a wider bell is cut off
//   DOUBLES               whether the device has them

#define OWN_PARAMS Bits truncate; idx sigma_stride;

#include "crop/crop.h"

#if DOUBLES
typedef double Precise;
#define PRECISE(bits) as_double(bits)
#define ROUGH(x) (x)

INLINE idx radius_of(const Precise sigma, const Precise truncate)
{
    #pragma OPENCL FP_CONTRACT OFF
    const double reach = sigma * truncate;
    return reach > 0 ? (idx)(fmin(reach, LARGEST_RADIUS) + 0.5) : 0;
}
#else
typedef float2 Precise;
#define PRECISE(bits) floats_of(bits)
#define ROUGH(x) (x).s0

// A product that misses a half only by the error of a pair of floats has reached it.
INLINE idx radius_of(const Precise sigma, const Precise truncate)
{
    const float reach = sigma.s0 * truncate.s0, whole = floor(reach);
    if (!(0 < reach && reach < LARGEST_RADIUS)) return reach > 0 ? LARGEST_RADIUS : 0;
    const float rest = fma(sigma.s0, truncate.s0, -reach) + (sigma.s0 * truncate.s1 + sigma.s1 * truncate.s0);
    return (idx)whole + (reach - whole - 0.5f + rest >= reach * -0x1p-45f);
}
#endif

// Of the bell at every `step`-th distance from `first` up to `last`, by Kahan's sum.
INLINE REAL sum_of(const REAL sigma, const idx first, const idx last, const idx step)
{
    REAL sum = 0, lost = 0;
#pragma unroll 1
    for (idx distance = first; distance <= last; distance += step) {
        const REAL t = distance ? distance / sigma : 0, term = exp(t * t / -2) - lost, next = sum + term;
        lost = (next - sum) - term;
        sum = next;
    }
    return sum;
}

KERNEL crop_gaussian(const Params p, OPERAND(sigmas), OPERAND(rows))
{
    FOR_EACH_OWN_TASK(task, p) {
        const SIGMA given = FIRST(SIGMA, sigmas)[task / 2 * p.sigma_stride];
#ifdef LOAD_SIGMA
        Precise precise = 0;
        ROUGH(precise) = LOAD_SIGMA(given);
#else
        const Precise precise = PRECISE(given);
#endif
        const REAL sigma = ROUGH(precise);
        const idx radius = radius_of(precise, PRECISE(upsample(p.truncate.word[1], p.truncate.word[0])));
        const idx n = task % 2 ? p.x_n : p.y_n, kept = min(radius, n), period = max(period_of(n, p.mode), (idx)1);
        global REAL *row = FIRST(REAL, rows) + (task / 2 * p.row_stride + task % 2 * p.x_row);
        row[0] = ROUGH(precise) >= 0 ? kept : -1;

        const REAL total = 1 + 2 * sum_of(sigma, 1, radius, 1);
        for (idx place = -kept; place <= kept; place++) {
            idx first = (idx)abs(place), last = first == kept ? radius : first, step = 1;
            if (radius > n && REPEATS(p.mode)) {
                first = place - (place + radius) / period * period;
                last = place + kept < period ? radius : first - 1;
                step = period;
            }
            row[1 + kept + place] = sum_of(sigma, first, last, step) / total;
        }
    }
}
