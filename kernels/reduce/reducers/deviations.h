// The sum of squared deviations from the mean, in one pass. A chunk is measured from its own first
// element, so a large common offset costs no digits; chunks are merged by Chan's formula. The real
// and imaginary parts of complex data are treated apart, and FINISH adds them.

#include "reduce/reducers/wide.h"
#include "reduce/reducers/counts.h"

typedef struct { VEC(WORK, N) pivot, sum, squares; TALLY } W(Deviations);
typedef struct { W(Wide) mean, squares; } W(Moments);

INLINE W(Deviations) W(deviations_from)(const VEC(WORK, N) pivot)
{
    return (W(Deviations)){pivot, (VEC(WORK, N))(0), (VEC(WORK, N))(0)};
}

// `x` is the element at the Part's scale.
INLINE W(Deviations) W(deviations_with)(W(Deviations) part, const VEC(WORK, N) element, const VEC(WORK, N) x)
{
#ifdef SKIPS_NAN
    part.pivot = part.numbers == 0 ? UNLESS_SKIPPED(element, x) : part.pivot;
#endif
    const VEC(WORK, N) deviation = UNLESS_SKIPPED(element, x - part.pivot);
    part.sum += deviation;
    part.squares += deviation * deviation;
    TALLY_UP(part, element);
    return part;
}

// Infinite data gives NaN.
INLINE W(Moments) W(moments_of)(const W(Deviations) part, const idx count)
{
    const W(RealCount) divisor = REAL_COUNT(max(TAKEN(part, count), (W(Count))(1)));
    const VEC(WORK, N) shift = part.sum * (1 / divisor), excess = part.sum * shift;
    const VEC(WORK, N) squares = part.squares - excess;
    return (W(Moments)){W(add_wide)(W(widen)(part.pivot), W(widen)(shift)),
                        W(widen)(squares < 0 ? (VEC(WORK, N))(0) : squares)};
}

INLINE W(Moments) W(no_moments)(void)
{
    const W(Wide) zero = W(widen)((VEC(WORK, N))(0));
    return (W(Moments)){zero, zero};
}

// Of `m` and `n` elements: at least one each, except in lanes that skip NaNs.
INLINE W(Moments) W(merge_moments)(const W(Moments) a, const W(Count) m, const W(Moments) b, const W(Count) n)
{
    const VEC(WORK, N) gap = (b.mean.hi - a.mean.hi) + (b.mean.lo - a.mean.lo);
    const VEC(WORK, N) shift = gap * (REAL_COUNT(n) / REAL_COUNT(max(m + n, (W(Count))(1))));
    const VEC(WORK, N) squares = b.squares.hi + gap * shift * REAL_COUNT(m);
    W(Wide) mean = W(add_wide)(a.mean, W(widen)(shift));
#if defined(SKIPS_NAN) && N > 1
    mean = (W(Wide)){REAL_COUNT(m) == 0 ? b.mean.hi : mean.hi, REAL_COUNT(m) == 0 ? b.mean.lo : mean.lo};
#endif
    return (W(Moments)){mean, W(add_wide)(a.squares, W(widen)(squares))};
}

INLINE Moments1 W(moments_lane)(const W(Moments) moments, const int lane)
{
    return (Moments1){W(wide_lane)(moments.mean, lane), W(wide_lane)(moments.squares, lane)};
}
