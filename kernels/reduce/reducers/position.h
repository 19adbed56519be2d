// argmax and argmin: the position of the first NaN, or else of the first extreme.
//
// Macros: those of order.h, and
//   START      a value that beats nothing
//   IN_ORDER   whether positions rise within a chunk, so that a tie there never wins
//   WORK_MASK  the integer type that chooses between two values of WORK

#include "reduce/reducers/order.h"
#define JOINS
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
INLINE VEC(INDEX, N) W(result)(const W(Total) total) { return total.best.position; }

INLINE W(Total) W(merge)(const W(Total) a, const W(Total) b)
{
    return W(seal)(W(join)(a.best, b.best), a.count + b.count);
}

INLINE Total1 W(lane)(W(Total) total, const int lane, const idx shift)
{
    const idx position = LANE(idx, total.best.position, lane) + (total.count ? shift : 0);
    return (Total1){{LANE(WORK, total.best.value, lane), position}, total.count};
}
