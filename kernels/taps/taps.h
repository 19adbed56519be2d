// What the kernels that work out the weights of a resampling share.
//
// Macros
//   REAL    the type of the weights
//   LANES   weights that are worked out at once: 1 or 8

// So that every build gives a weight the same bits.
#pragma OPENCL FP_CONTRACT OFF

#define REALS VEC(REAL, LANES)

#include "common.h"
#include "elements.h"
#include "doubles.h"
#include "resample/filters.h"

// One axis, as Footprints.record of primitives/resample/filters.py packs it.
typedef struct {
    Grid grid;
    long low, high;  // between which the positions are kept
    long n;          // inputs
    long width;      // the most that an output has, before the border is folded in
    long method, diameter, antialias, nearest, mode;
    ulong parameter;  // a double
} Along;

// How an axis's weights lie in a table. After an entry's `taps`, which may end in zeros, comes the constant's share.
typedef struct { long taps, pitch, flipped; } Placing;

typedef struct {
    OWN_PARAMS  // whose size is a multiple of 8
    idx tasks, tasks_per_group;
} Params;

INLINE Filter filter_of(const Along a)
{
    return (Filter){a.method, a.diameter, a.antialias, a.nearest, DOUBLE_AS(REAL, a.parameter)};
}

INLINE Footprint footprint_of(const Along a, const Filter f, const long output)
{
    const Exact x = position_of(a.grid, output);
    return footprint_at(f, a.grid, x.whole < a.low ? exact(a.low) : x.whole >= a.high ? exact(a.high) : x);
}

INLINE bool is_inside(const Along a, const Footprint taps) { return taps.first >= 0 && taps.first + a.width <= a.n; }

// Kahan's step, which leaves an infinite sum alone.
#define ADD_CAREFULLY(type, sum, lost, x)                              \
    do {                                                               \
        const type term_ = (x) - (lost), next_ = (sum) + term_;        \
        lost = isfinite(next_) ? (next_ - (sum)) - term_ : (type)(0);  \
        sum = next_;                                                   \
    } while (0)

// Of all the taps that see one input, or for -1 the constant. They lie in at most two evenly spaced runs.
INLINE REAL folded_weight(const Along a, const Filter f, const Footprint taps, const idx input)
{
    const bool repeats = a.mode >= WRAP && a.mode <= REFLECT, is_lone = repeats && a.n == 1;
    const long own = input - taps.first, period = period_of(a.n, a.mode);
    long2 from = (long2)(own, 0), to = (long2)(own + 1, 0);
    long step = 1;
    if (input < 0) {
        from = (long2)(0, a.n - taps.first), to = (long2)(-taps.first, taps.count);
    } else if (a.mode == EDGE || is_lone) {
        from.s0 = input == 0 ? 0 : own, to.s0 = input == a.n - 1 ? taps.count : own + 1;
    } else if (repeats) {
        const long mirrored = period - (a.mode == SYMMETRIC) - input;
        from = (long2)(input_at(own, period, WRAP), input_at(mirrored - taps.first, period, WRAP));
        to = (long2)(taps.count, a.mode == WRAP || from.s0 == from.s1 ? 0 : taps.count), step = period;
    }
    REAL sum = 0, lost = 0;
#pragma unroll 1
    for (int run = 0; run < 2; run++, from = from.s10, to = to.s10)
#pragma unroll 1
        for (long k = max(from.s0, 0L); k < min(to.s0, (long)taps.count); k += step)
            ADD_CAREFULLY(REAL, sum, lost, weight_of(f, a.grid, taps, k));
    return sum;
}

// `weight_of` the `count` taps from k on, which are at most LANES, of a method that `filter_at` has.
INLINE void write_lanes(const Along a, const Filter f, const Footprint taps, const idx k, const int count,
                        global REAL *first, const idx step)
{
    REAL wholes[LANES] = {0}, rests[LANES] = {0}, weights[LANES];
#pragma unroll 1
    for (int lane = 0; lane < count; lane++)
        split_distance(f, a.grid, distance_of(a.grid, taps, k + lane), wholes + lane, rests + lane);
    VSTORE(LANES)(filter_at(f, VLOAD(LANES)(0, wholes), VLOAD(LANES)(0, rests)), 0, weights);
#pragma unroll 1
    for (int lane = 0; lane < count; lane++) first[(k + lane) * step] = weights[lane];
}

INLINE void write_weights(const Along a, const Placing to, const Filter f, const Footprint taps, global REAL *entry)
{
    const idx width = min(a.width, a.n), step = to.flipped ? -to.pitch : to.pitch;
    global REAL *first = entry + (to.flipped ? (width - 1) * to.pitch : 0);
    REAL share = 0, total = 0, lost = 0;
    if (is_inside(a, taps)) {
        const idx in_lanes = LANES > 1 && f.method > METHOD_LINEAR ? taps.count : 0;
#pragma unroll 1
        for (idx k = 0; k < in_lanes; k += LANES) write_lanes(a, f, taps, k, min(in_lanes - k, (idx)LANES), first, step);
#pragma unroll 1
        for (idx k = in_lanes; k < width; k++) first[k * step] = k < taps.count ? weight_of(f, a.grid, taps, k) : 0;
    } else {
        const idx start = folded_start(taps.first, a.width, a.n, a.mode);
#pragma unroll 1
        for (idx k = -(a.mode == CONSTANT); k < width; k++) {
            const REAL weight = folded_weight(a, f, taps, k < 0 ? -1 : start + k);
            if (k < 0) share = total = weight;
            else first[k * step] = weight;
        }
    }
#pragma unroll 1
    for (idx k = 0; k < width; k++) ADD_CAREFULLY(REAL, total, lost, first[k * step]);
    if (total == 0) first[taps.first < 0 ? 0 : (width - 1) * step] += total = 1;
#pragma unroll 1
    for (idx k = 0; k < to.taps; k++) entry[k * to.pitch] = k < width ? entry[k * to.pitch] / total : 0;
    if (a.mode == CONSTANT) entry[to.taps * to.pitch] = share / total;
}
