// Linear interpolation between knots. A point's interval is found by bisection: among the knots of its bucket if
// there is a guide, or else among all. A CPU first tries the interval of the point before, for whole vectors.
//
// Macros: those of signal.h and knots.h, and
//   IN, LOAD_IN(x, n)        a point in memory, and as a double
//   LEVEL, LOAD_LEVEL(x, n)  a knot's value in memory, and as an OUT
//   OUT, COMPLEX             double, or cdouble

#pragma OPENCL FP_CONTRACT OFF

#define OWN_PARAMS idx knots, knot_stride, buckets, level_stride, has_left, has_right;
#include "signal/signal.h"
#include "signal/knots.h"

#define LEVEL_AT(k) LOAD_LEVEL(levels[(k) * p.level_stride], 1)

typedef struct { double low, high; OUT from, to, slope; } Interval;

// The last knot that is not beyond x, which is within the range.
INLINE idx knot_before(const Params p, global const KNOT *knots, global const int *guide, const Range range, double x)
{
    idx place = 0, left = p.knots;
    if (p.buckets && range.density > 0 && range.density < INFINITY) {
        const idx bucket = bucket_of(p, range, x);
        place = max(guide[bucket] - 1, 0);
        left = max(guide[bucket + 1] - place, (idx)1);
    }
    do {
        const idx step = left >> 1;
        place += step & -(idx)(KNOT_AT(place + step) <= x);
        left -= step;
    } while (left > 1);
    return place;
}

INLINE Interval interval_from(const Params p, global const KNOT *knots, global const LEVEL *levels, const idx k)
{
    const idx next = min(k + 1, p.knots - 1);
    Interval in = {KNOT_AT(k), KNOT_AT(next), LEVEL_AT(k), LEVEL_AT(next), (OUT)0};
    in.slope = COMPLEX ? (in.to - in.from) * (1 / (in.high - in.low)) : (in.to - in.from) / (in.high - in.low);
    return in;
}

// An infinite end makes NaN of the line from itself, so the other end is tried too.
INLINE OUT value_in(const Interval in, const double x)
{
    if (x == in.low) return in.from;
    const OUT forward = in.slope * (x - in.low) + in.from;
#if !COMPLEX
    if (forward == forward) return forward;
#endif
    const OUT backward = in.slope * (x - in.high) + in.to;
    return forward == forward ? forward : backward != backward && in.from == in.to ? in.from : backward;
}

#if COMPLEX
#define AS_OUT(x) (OUT)(x, 0)
#else
#define AS_OUT(x) (x)
#endif

// Sets y to the value at x, and keeps the interval. Two comparisons would be two branches, which scattered points
// would take at random.
#define INTERPOLATE(y, x)                                                                     \
    if (GROUP == 1 && (x - in.low) * (in.high - x) > 0) {                                     \
        y = value_in(in, x);                                                                  \
    } else if (x > range.last) {                                                              \
        y = p.has_right ? *FIRST(OUT, right) : LEVEL_AT(p.knots - 1);                         \
    } else if (x < range.first) {                                                             \
        y = p.has_left ? *FIRST(OUT, left) : LEVEL_AT(0);                                     \
    } else if (x != x || p.knots == 1) {                                                      \
        y = p.knots == 1 ? LEVEL_AT(0) : AS_OUT(x);                                           \
    } else {                                                                                  \
        in = interval_from(p, knots, levels, knot_before(p, knots, guide, range, x));         \
        y = value_in(in, x);                                                                  \
    }

KERNEL signal_interp(const Params p, OPERAND(points), OPERAND(knots), OPERAND(levels), OPERAND(left), OPERAND(right),
                     OPERAND(guide), OPERAND(out))
{
    global const IN *points = FIRST(IN, points);
    global const KNOT *knots = FIRST(KNOT, knots);
    global const LEVEL *levels = FIRST(LEVEL, levels);
    global const int *guide = FIRST(int, guide);
    global OUT *out = FIRST(OUT, out);
    const Range range = range_of(p, knots);
    Interval in = {0, 0, (OUT)0, (OUT)0, (OUT)0};

    FOR_EACH_TASK(task, p) {
        const idx start = OWN_START(task);
#if GROUP == 1
        const idx end = min(start + VECTORS * LANES, p.count);
        for (idx at = start; at < end;) {
#if LANES > 1
            for (; at + LANES <= end; at += LANES) {
                const VEC(double, LANES) x = LOAD_IN(VLOAD(LANES)(0, points + at), LANES);
                const VEC(double, LANES) y = in.slope * (x - in.low) + in.from;
                if (!all((x > in.low) & (x < in.high) & (y == y))) break;
                VSTORE(LANES)(y, 0, out + at);
            }
#endif
            for (const idx stop = min(at + LANES, end); at < stop; at++) {
                const double x = LOAD_IN(points[at], 1);
                INTERPOLATE(out[at], x)
            }
        }
#else
        double x[VECTORS];
        FOR_EACH_VECTOR(k) x[k] = LOAD_IN(points[min(start + k * SPACING, p.count - 1)], 1);
        FOR_EACH_VECTOR(k) {
            if (start + k * SPACING >= p.count) continue;
            INTERPOLATE(out[start + k * SPACING], x[k])
        }
#endif
    }
}
