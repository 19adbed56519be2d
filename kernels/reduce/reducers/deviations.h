// The sum of squared deviations from the mean, in one pass. A chunk is measured from its own first
// element, so a large common offset costs no digits; chunks are merged by Chan's formula. The real
// and imaginary parts of complex data are treated apart, and FINISH adds them.

#include "reduce/reducers/wide.h"

typedef struct { VEC(WORK, N) pivot, sum, squares; } W(Deviations);
typedef struct { W(Wide) mean, squares; } W(Moments);

INLINE W(Deviations) W(deviations_from)(const VEC(WORK, N) pivot)
{
    return (W(Deviations)){pivot, (VEC(WORK, N))(0), (VEC(WORK, N))(0)};
}

INLINE W(Deviations) W(deviations_with)(const W(Deviations) part, const VEC(WORK, N) x)
{
    const VEC(WORK, N) deviation = x - part.pivot;
    return (W(Deviations)){part.pivot, part.sum + deviation, part.squares + deviation * deviation};
}

// Infinite data gives NaN.
INLINE W(Moments) W(moments_of)(const W(Deviations) part, const idx count)
{
    const VEC(WORK, N) shift = part.sum * (1 / (DIVISOR)count), excess = part.sum * shift;
    const VEC(WORK, N) squares = part.squares - excess;
    return (W(Moments)){W(add_wide)(W(widen)(part.pivot), W(widen)(shift)),
                        W(widen)(squares < 0 ? (VEC(WORK, N))(0) : squares)};
}

INLINE W(Moments) W(no_moments)(void)
{
    const W(Wide) zero = W(widen)((VEC(WORK, N))(0));
    return (W(Moments)){zero, zero};
}

// Of `m` and `n` elements, at least one each.
INLINE W(Moments) W(merge_moments)(const W(Moments) a, const idx m, const W(Moments) b, const idx n)
{
    const VEC(WORK, N) gap = (b.mean.hi - a.mean.hi) + (b.mean.lo - a.mean.lo);
    const VEC(WORK, N) shift = gap * ((DIVISOR)n / (DIVISOR)(m + n));
    const VEC(WORK, N) squares = b.squares.hi + gap * shift * (DIVISOR)m;
    return (W(Moments)){W(add_wide)(a.mean, W(widen)(shift)), W(add_wide)(a.squares, W(widen)(squares))};
}

INLINE Moments1 W(moments_lane)(const W(Moments) moments, const int lane)
{
    return (Moments1){W(wide_lane)(moments.mean, lane), W(wide_lane)(moments.squares, lane)};
}
