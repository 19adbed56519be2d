// argmax and argmin: the position of the first NaN, or else of the first extreme.
//
// Macros: those of order.h, and
//   START      a value that beats nothing
//   IN_ORDER   whether positions rise within a chunk, so that a tie there never wins
//   FURTHER    for real numbers, the function that gives the more extreme of two, and passes over a NaN
//   LOSER      with SKIPS_NAN, the infinity that beats no number. Nothing but NaNs gives the position -1
//   WORK_MASK  the integer type that chooses between two values of WORK

#include "reduce/reducers/order.h"
#define JOINS
#define BEST_OF(total) (total).best.value
#define NOWHERE ((idx)((uidx)-1 / 2))

typedef struct { VEC(WORK, N) value; VEC(INDEX, N) position; } W(Part);
typedef struct { W(Part) best; idx count; } W(Total);

INLINE W(Part) W(begin)(const VEC(WORK, N) x, const idx position)
{
    return (W(Part)){x, (VEC(INDEX, N))(position)};
}

// `wins` has the width of a position, and is not zero in the lanes to take from b.
INLINE W(Part) W(pick)(const W(Part) a, const W(Part) b, const VEC(INDEX, N) wins)
{
    return (W(Part)){TO(WORK_MASK, N, wins) ? b.value : a.value, wins ? b.position : a.position};
}

INLINE W(Part) W(join)(const W(Part) a, const W(Part) b)
{
    const VEC(INDEX, N) ahead = TO(INDEX, N, BEATS(b.value, a.value));
    const VEC(INDEX, N) level = TO(INDEX, N, !BEATS(a.value, b.value));
    return W(pick)(a, b, ahead | (level & TO(INDEX, N, b.position < a.position)));
}

INLINE W(Part) W(absorb)(const W(Part) part, const VEC(WORK, N) x, const idx position)
{
    if (PLAINLY_LOSES(x, part.value)) return part;
    const W(Part) next = W(begin)(x, position);
    return IN_ORDER ? W(pick)(part, next, TO(INDEX, N, BEATS(x, part.value))) : W(join)(part, next);
}

// `absorb`, in order and where there is no NaN.
#if !COMPLEX
#define ABSORBS_NUMBERS
INLINE W(Part) W(absorb_number)(const W(Part) part, const VEC(WORK, N) x, const idx position)
{
    return W(pick)(part, W(begin)(x, position), TO(INDEX, N, !(x NO_FURTHER part.value)));
}
#endif

INLINE W(Total) W(seal)(const W(Part) part, const idx count) { return (W(Total)){part, count}; }
INLINE W(Total) W(nothing)(void) { return W(seal)(W(begin)((VEC(WORK, N))(START), NOWHERE), 0); }

INLINE VEC(INDEX, N) W(result)(const W(Total) total)
{
#ifdef SKIPS_NAN
    // NumPy puts LOSER in the place of each NaN. If nothing beats that, the first element wins.
    const VEC(WORK, N) best = total.best.value;
    const VEC(INDEX, N) first = 0, position = TO(INDEX, N, best == (WORK)LOSER) ? first : total.best.position;
    return TO(INDEX, N, best != best) ? first - 1 : position;
#else
    return total.best.position;
#endif
}

INLINE W(Total) W(merge)(const W(Total) a, const W(Total) b)
{
    return W(seal)(W(join)(a.best, b.best), a.count + b.count);
}

INLINE Total1 W(lane)(W(Total) total, const int lane, const idx shift)
{
    const idx position = LANE(idx, total.best.position, lane) + (total.count ? shift : 0);
    return (Total1){{LANE(WORK, total.best.value, lane), position}, total.count};
}

// All lanes as one, where each lies `step` after the one before. Scalar joins would be a CPU's branches,
// which it cannot predict.
#if N > 1 && GROUP == 1
#define MERGES_LANES
#define TWICE(type, v, which) (VEC(type, N))((v).which, (v).which)
INLINE Total1 W(merged_lanes)(const W(Total) total, const idx step)
{
    W(Part) best = total.best;
    UNROLL for (int lane = 0; lane < N; lane++)
        LANE(idx, best.position, lane) += total.count ? lane * step : 0;
    UNROLL for (int left = N; left > 1; left /= 2)
        best = W(join)((W(Part)){TWICE(WORK, best.value, even), TWICE(INDEX, best.position, even)},
                       (W(Part)){TWICE(WORK, best.value, odd), TWICE(INDEX, best.position, odd)});
    return (Total1){{best.value.s0, best.position.s0}, total.count * N};
}
#endif
