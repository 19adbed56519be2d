// The sums of W points wherever they lie.
//
// Macros
//   EXACT  if defined, the input and the result have 64-bit integers

#ifdef EXACT
#define ROUNDED(type, x) rint(x)
#include "warp/differences.h"
#endif

#if TAP_ROWS <= 2
#define UNROLL_ROWS _Pragma("unroll")
#else
#define UNROLL_ROWS _Pragma("unroll 1")
#endif

// The elements that the taps see, or -1 for the constant; and the points that see nothing else.
typedef struct { Ints seen[RANK][TAPS], filled; } Taps;

// `seen_at` for each lane. Few places lie beyond the first image of an axis.
INLINE Ints all_seen_at(const Ints places, const int n, const int mode)
{
    if (mode == CONSTANT) return places | BEYOND(places, 0, n - 1) >> 31;
    if (mode == EDGE) return clamp(places, (Ints)0, (Ints)(n - 1));
    const int shift = mode == SYMMETRIC;
    const Ints before = mode == WRAP ? places + n : -shift - places, after = mode == WRAP ? places - n : 2 * n - 2 + shift - places;
    Ints seen = places < 0 ? before : places >= n ? after : places;
    if (any(BEYOND(seen, 0, n - 1))) EVERY_LANE LANE(int, seen, lane) = seen_at(LANE(int, places, lane), n, mode);
    return seen;
}

// -1 for the points that see nothing but the constant.
INLINE Ints filled_points(const Params p, const Footing *footing)
{
    Ints beyond = 0;
    EVERY_AXIS {
        const int low = p.mode == CONSTANT ? BEFORE - TAPS : -FARTHEST;
        const int high = p.mode == CONSTANT ? LENGTH(k) + BEFORE : FARTHEST;
        beyond |= BEYOND(footing->cell[k], low + 1, high - 1);
    }
    return beyond >> 31;
}

// False if all points are such.
INLINE bool find_taps(Taps *taps, Weights *weights, const Params p, const Footing *footing)
{
    taps->filled = filled_points(p, footing);
    if (all(taps->filled)) return false;
    weigh(weights, footing);
    EVERY_AXIS {
        const Ints first = taps->filled ? (Ints)0 : footing->cell[k] - BEFORE;
        EVERY_TAP taps->seen[k][tap] = all_seen_at(first + tap, LENGTH(k), p.mode);
#if TAPS == 4  // Fewer taps give the edge by themselves. So does a point that has no weight inside.
        if (p.renormalize) {
            Reals kept[TAPS], total = 0;
            EVERY_TAP total += kept[tap] = TO(REAL, W, taps->seen[k][tap] - first - tap) == 0 ? weights->of[k][tap] : (Reals)0;
            EVERY_TAP weights->of[k][tap] = total > 0 ? kept[tap] / total : weights->of[k][tap];
        }
#endif
    }
    return true;
}

#ifdef EXACT
// The nearest element, made even for the sake of ties; or 0 if a double holds it with digits to spare.
INLINE VEC(IN, W) bases_of(const Params p, global const IN *in, const Taps *taps, const Footing *footing)
{
    Offsets offsets = 0;
    Ints missing = 0;
    EVERY_AXIS {
        const Ints seen = TO(float, W, footing->t[k]) < 0.5f ? taps->seen[k][BEFORE] : taps->seen[k][BEFORE + 1];
        offsets += TO(INDEX, W, max(seen, (Ints)0)) * STRIDE(k), missing |= seen;
    }
    const VEC(IN, W) x = gather(p, in, offsets, 0);
    return (abs(x) >> 40 != 0 ? x : (IN)0) & ~(TO(IN, W, missing >> 31) | 1);
}
#endif

// One channel, whose constant is `cval` as a sum's term and `fill` as a result.
INLINE Results blend_anywhere(const Params p, global const IN *in, const Taps *taps, const Footing *footing,
                              const Weights *weights, const WORK cval, const OUT fill)
{
    Sums sum = 0, layer = 0, constant_ = cval;
#ifdef EXACT
    const VEC(IN, W) bases = bases_of(p, in, taps, footing);
    constant_ -= TO(double, W, bases);
#endif
    UNROLL_ROWS for (int row = 0; row < TAP_ROWS; row++) {
        const int y = row % TAPS, z = row / TAPS;
        Ints rows = taps->seen[1][0], layers = RANK == 3 ? taps->seen[RANK - 1][0] : 0;
        Reals y_weight = weights->of[1][0], z_weight = weights->of[RANK - 1][0];
        UNROLL for (int tap = 1; tap < TAPS; tap++) {  // no index that would send a GPU's registers to memory
            if (tap == y) rows = taps->seen[1][tap], y_weight = weights->of[1][tap];
            if (RANK == 3) if (tap == z) layers = taps->seen[RANK - 1][tap], z_weight = weights->of[RANK - 1][tap];
        }
        const Offsets start = TO(INDEX, W, max(rows, (Ints)0)) * p.y_in + TO(INDEX, W, max(layers, (Ints)0)) * p.z_in;
        Sums line = 0;
        EVERY_TAP {
            const Ints columns = taps->seen[0][tap];
            const VEC(IN, W) read = gather(p, in, start + TO(INDEX, W, max(columns, (Ints)0)) * STRIDE(0), 0);
            Sums x = LOAD(read, W);
#ifdef EXACT
            EVERY_LANE LANE(double, x, lane) = DIFFERENCE(LANE(IN, read, lane), LANE(IN, bases, lane));
#endif
#if TAPS > 1
            x = TO(REAL, W, rows | layers | columns) < 0 ? constant_ : x;
#endif
            line = plus_term(line, tap == 0, weights->of[0][tap], x, false);
        }
        layer = plus_term(layer, y == 0, y_weight, line, false);
        if (y == TAPS - 1) sum = RANK == 2 ? layer : plus_term(sum, z == 0, z_weight, layer, false);
    }
    Results results = STORE(sum, W);
#ifdef EXACT
    EVERY_LANE {
        const double by = LANE(double, sum, lane);
        if (!isnan(by)) LANE(OUT, results, lane) = moved(LANE(IN, bases, lane), by);
    }
#endif
    return select(results, (Results)(fill), TO(OUT_MASK, W, taps->filled));
}
