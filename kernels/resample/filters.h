// Resize's own methods along one axis: where an output lies, which inputs it has, and their weights.
//
// Positions are exact, so they alone decide which inputs count; only the weights are rounded. Nothing here
// needs float64 unless REAL is double. It follows common.h.
//
// Macros
//   REAL   the type of the weights
//   REALS  if defined, a vector of it, which `filter_at` then takes

#include "borders.h"

#ifndef REALS
#define REALS REAL
#endif

#define RENORMALIZE 5  // a mode, after those of borders.h

// As primitives/resample/filters.py numbers them.
#define METHOD_NEAREST 0
#define METHOD_BINOMIAL 1
#define METHOD_BLUR 2
#define METHOD_AREA 3
#define METHOD_ADAPTIVE 4
#define METHOD_BOX 5
#define METHOD_LINEAR 6
#define METHOD_HAMMING 7
#define METHOD_GAUSSIAN 8
#define METHOD_CUBIC 9
#define METHOD_MITCHELL 10
#define METHOD_LANCZOS 11
#define METHOD_SPLINE 12

// As arguments/methods.py lists them.
#define COORDS_HALF_PIXEL 0
#define COORDS_ASYMMETRIC 1
#define COORDS_ALIGN_CORNERS 2
#define NEAREST_FLOOR 0
#define NEAREST_CEIL 1
#define NEAREST_HALF_UP 2
#define NEAREST_HALF_DOWN 3

// whole + part / 2^64.
typedef struct { ulong part; long whole; } Exact;

INLINE Exact exact(const long whole) { return (Exact){0, whole}; }
INLINE Exact exact_sum(const Exact a, const Exact b)
{
    const ulong part = a.part + b.part;
    return (Exact){part, a.whole + b.whole + (part < a.part)};
}
INLINE Exact exact_difference(const Exact a, const Exact b)
{
    return (Exact){a.part - b.part, a.whole - b.whole - (a.part < b.part)};
}
INLINE Exact exact_times(const Exact a, const ulong k)
{
    return (Exact){a.part * k, a.whole * (long)k + (a.part ? (long)mul_hi(a.part, k) : 0)};
}
// By `abs`, since Oclgrind cannot run what LLVM makes of a difference here.
INLINE Exact exact_abs(const Exact a) { return (Exact){a.whole < 0 ? -a.part : a.part, abs(a.whole) - (a.whole < 0 && a.part)}; }
INLINE bool exact_less(const Exact a, const Exact b) { return exact_difference(a, b).whole < 0; }

// The greatest that is less.
INLINE Exact just_below(const Exact a) { return exact_difference(a, (Exact){1, 0}); }

// With a small relative error, however close to 0 it is.
INLINE REAL real_of(const Exact a) { return (REAL)(a.whole + (long)(a.part >> 63)) + (REAL)(long)a.part * 0x1p-64f; }

// digits * 2^exponent, of less than 2^62. Bits below 2^-64 are dropped.
INLINE Exact exact_scaled(const bool negative, const ulong digits, const int exponent)
{
    const Exact size = exponent >= 0      ? (Exact){0, digits << exponent}
                       : exponent > -64   ? (Exact){digits << (64 + exponent), digits >> -exponent}
                       : exponent > -128  ? (Exact){digits >> (-64 - exponent), 0}
                                          : exact(0);
    return negative ? exact_difference(exact(0), size) : size;
}
INLINE Exact exact_of_float(const float x)
{
    const uint bits = as_uint(x);
    return exact_scaled(bits >> 31, (bits & 0x7fffff) | 0x800000, (int)(bits >> 23 & 0xff) - 150);
}
INLINE Exact exact_of_double(const ulong bits)
{
    return exact_scaled(bits >> 63, (bits & 0xfffffffffffffUL) | 1UL << 52, (int)(bits >> 52 & 0x7ff) - 1075);
}

// Output i lies at (first + 2 * i * half_step) / (2 * half_unit). Lengths below count in those units.
typedef struct { Exact first, half_step; long half_unit; } Grid;

// For m outputs between the pixel edges lo and hi. m times either must be less than 2^60.
INLINE Grid grid_of(const Exact lo, const Exact hi, const long m, const int coords)
{
    const int corners = coords == COORDS_ALIGN_CORNERS;
    const long half_unit = max(m - corners, 1L);
    const Exact span = m > corners ? exact_difference(hi, exact_sum(lo, exact(corners))) : exact(0);
    const Exact shift = coords == COORDS_HALF_PIXEL ? exact_difference(span, exact(half_unit)) : exact(0);
    return (Grid){exact_sum(exact_times(lo, 2 * half_unit), shift), span, half_unit};
}

typedef struct {
    int method;
    int diameter;    // in inputs, before antialiasing; 2 * radius + 1 for the first three methods
    int antialias;
    int nearest;     // how those three round a position
    REAL parameter;  // the cubic's a, or 1 / sigma
} Filter;

INLINE Exact half_stretch_of(const Filter f, const Grid g)
{
    return f.antialias && g.half_step.whole >= g.half_unit ? g.half_step : exact(g.half_unit);
}

// An output's interval meets the inputs that lie within half of its own length and half of theirs.
INLINE Exact reach_of(const Filter f, const Grid g)
{
    if (f.method == METHOD_AREA || f.method == METHOD_ADAPTIVE) return exact_sum(g.half_step, exact(g.half_unit));
    return exact_times(half_stretch_of(f, g), f.diameter);
}

INLINE long floor_of(const Exact x, const Grid g)
{
    const long below = x.whole >> 63;
    return (long)((ulong)(x.whole ^ below) / (ulong)(2 * g.half_unit)) ^ below;
}

INLINE Exact position_of(const Grid g, const long i) { return exact_sum(g.first, exact_times(g.half_step, 2 * i)); }

// Moved onto an axis of n inputs. Under RENORMALIZE, what is left of a filter further out may add up to 0.
INLINE Exact position_within(const Exact x, const Grid g, const long n)
{
    const long end = (2 * n - 1) * g.half_unit;
    return x.whole < -g.half_unit ? exact(-g.half_unit) : x.whole >= end ? exact(end) : x;
}

// The `count` inputs from `first` on, which may lie outside the axis. The first is `offset` from the output.
typedef struct { long first; idx count; Exact offset; } Footprint;

INLINE Footprint footprint_at(const Filter f, const Grid g, const Exact x)
{
    if (f.method <= METHOD_BLUR) {
        const long nudge = f.nearest == NEAREST_FLOOR ? 0 : f.nearest == NEAREST_CEIL ? 2 * g.half_unit : g.half_unit;
        const Exact nudged = exact_sum(x, exact(nudge));
        const bool down = f.nearest == NEAREST_CEIL || f.nearest == NEAREST_HALF_DOWN;
        return (Footprint){floor_of(down ? just_below(nudged) : nudged, g) - f.diameter / 2, f.diameter, exact(0)};
    }
    const Exact reach = reach_of(f, g), end = exact_sum(x, reach);
    const long first = floor_of(exact_difference(x, reach), g) + 1;
    const long last = floor_of(f.method == METHOD_BOX ? end : just_below(end), g);
    return (Footprint){first, last - first + 1, exact_difference(exact(first * 2 * g.half_unit), x)};
}

#define PI_SQUARED ((REAL)0x1.3bd3ccp3f + (REAL)0x1.37c8bcp-22f + (REAL)-0x1.a5b524p-49f)

// sin(pi x) / (pi x) up to |x| = 1/2, by Taylor's series.
INLINE REALS small_sinc(const REALS x)
{
    const REALS z = x * x * PI_SQUARED;
    REALS sum = 1;
    UNROLL for (int k = sizeof(REAL) == 4 ? 6 : 10; k > 0; k--) sum = 1 - z * ((REAL)1 / (2 * k * (2 * k + 1))) * sum;
    return sum;
}

// The same at u, which is `rest` from the nearest integer, up to 5.
INLINE REALS sinc_at(const REALS u, const REALS whole, const REALS rest)
{
    const REALS ratio = ((whole == 2) | (whole == 4) ? rest : -rest) / u;
    return small_sinc(rest) * (whole == 0 ? (REALS)(1) : ratio);
}

// A filter at the distance whole + rest. Each zero is a factor of its own, so that it is met exactly.
INLINE REALS filter_at(const Filter f, const REALS whole, const REALS rest)
{
#pragma OPENCL FP_CONTRACT OFF
    const REALS u = whole + rest, past_one = (whole - 1) + rest, past_two = (whole - 2) + rest;
    if (f.method == METHOD_LINEAR) return -past_one;
    if (f.method == METHOD_GAUSSIAN) return exp(-2 * u * u);
    if (f.method == METHOD_CUBIC)
        return past_one * (past_one < 0 ? f.parameter * u * u + (2 * u + 1) * past_one : f.parameter * past_two * past_two);
    if (f.method == METHOD_MITCHELL)
        return past_one < 0 ? (21 * u - 36) * u * u + 16 : past_two * past_two * ((8 - 7 * whole) - 7 * rest);
    if (f.method == METHOD_HAMMING) {
        const REALS cosine = small_sinc(past_one / 2) * past_one;  // of half the angle, times -2 / pi
        return sinc_at(u, whole, rest) * (1 + 2.875f * PI_SQUARED * cosine * cosine);
    }
    if (f.method == METHOD_LANCZOS) {
        const REAL lobes = f.diameter / 2, part = 1 / lobes;
        const REALS far = 2 * u > lobes ? (REALS)(1) : (REALS)(0);
        return sinc_at(u, whole, rest) * sinc_at(u * part, far, ((whole - far * lobes) + rest) * part);
    }
    REALS sum = 0;
    REAL binomial = 1;
    for (int k = 0; 2 * k < f.diameter; k++) {
        const REALS inward = fmax(((REAL)f.diameter / 2 - k - whole) - rest, (REALS)(0));
        REALS power = binomial;
        for (int order = 1; order < f.diameter; order++) power *= inward;
        sum += power;
        binomial = binomial * (k - f.diameter) / (k + 1);
    }
    return sum;
}

// From the output to input `first + k`.
INLINE Exact distance_of(const Grid g, const Footprint taps, const idx k)
{
    return exact_abs(exact_sum(taps.offset, exact(2 * g.half_unit * k)));
}

// The same as `filter_at` takes it.
INLINE void split_distance(const Filter f, const Grid g, const Exact distance, REAL *whole, REAL *rest)
{
    const Exact stretch = exact_times(half_stretch_of(f, g), 2);
    const REAL scale = real_of(stretch);
    const int nearest = (int)(real_of(distance) * (1 / scale) + 0.5f);
    *whole = nearest;
    *rest = real_of(exact_difference(distance, exact_times(stretch, nearest))) / scale;
}

// Of input `first + k`, for k below `count`, up to a factor that all of an axis share.
INLINE REAL weight_of(const Filter f, const Grid g, const Footprint taps, const idx k)
{
    if (f.method == METHOD_BINOMIAL) return k == 2 ? 6 : k & 1 ? 4 : 1;
    if (f.method == METHOD_BLUR) {
        const REAL sigmas = (k - f.diameter / 2) * f.parameter;
        return exp(sigmas * sigmas / -2);
    }
    if (f.method == METHOD_NEAREST || f.method == METHOD_ADAPTIVE || f.method == METHOD_BOX) return 1;
    const Exact distance = distance_of(g, taps, k);
    if (f.method == METHOD_AREA) {
        const REAL most = 2 * fmin(real_of(g.half_step), (REAL)g.half_unit);
        return fmin(real_of(exact_difference(reach_of(f, g), distance)) / most, (REAL)1);
    }
    REAL whole, rest;
    split_distance(f, g, distance, &whole, &rest);
    REALS weights = filter_at(f, whole, rest);
    return *(REAL *)&weights;
}

// The input, of n, that is seen at a place however far outside; -1 for none.
INLINE idx input_at(const long place, const idx n, const int mode)
{
    if ((ulong)place < (ulong)n) return place;
    if (mode == CONSTANT || mode == RENORMALIZE) return -1;
    if (mode == EDGE || n == 1) return place < 0 ? 0 : n - 1;
    return seen_at(place == (idx)place ? place : place % period_of(n, mode), n, mode);
}

// Where min(count, n) neighbouring inputs begin that include all those seen at `count` places from `first` on.
// Under WRAP they may go round the end.
INLINE idx folded_start(const long first, const long count, const idx n, const int mode)
{
    if (count >= n) return 0;
    if (mode == WRAP) return input_at(first, n, mode);
    long start = first;
    if (mode == SYMMETRIC || mode == REFLECT) {
        const idx phase = input_at(first, period_of(n, mode), WRAP);
        start = phase < n ? phase : input_at(phase, n, mode) - count + 1;
    }
    return clamp(start, 0L, n - count);
}
