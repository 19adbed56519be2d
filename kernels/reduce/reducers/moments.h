// The sum of squared deviations from the mean, in one pass. A chunk is measured from its own first
// element, so a large common offset costs no digits; chunks are merged by Chan's formula. The real
// and imaginary parts of complex data are treated apart, and FINISH adds them.

#include "reduce/reducers/wide.h"

typedef struct { VEC(WORK, N) pivot, sum, squares; } W(Part);
typedef struct { W(Wide) mean, squares; idx count; } W(Total);

INLINE W(Part) W(begin)(const VEC(WORK, N) x, const idx position)
{
    return (W(Part)){x, (VEC(WORK, N))(0), (VEC(WORK, N))(0)};
}

INLINE W(Part) W(absorb)(const W(Part) part, const VEC(WORK, N) x, const idx position)
{
    const VEC(WORK, N) deviation = x - part.pivot;
    return (W(Part)){part.pivot, part.sum + deviation, part.squares + deviation * deviation};
}

INLINE W(Total) W(seal)(const W(Part) part, const idx count)
{
    const VEC(WORK, N) shift = part.sum * (1 / (DIVISOR)count);
    // Squares that overflow give infinity. Infinite data, or deviations that overflow, give NaN.
    const VEC(WORK, N) excess =
        isinf(part.squares) && isfinite(part.sum) ? (VEC(WORK, N))(0) : part.sum * shift;
    const VEC(WORK, N) squares = part.squares - excess;
    return (W(Total)){W(add_wide)(W(widen)(part.pivot), W(widen)(shift)),
                      W(widen)(squares < 0 ? (VEC(WORK, N))(0) : squares), count};
}

INLINE W(Total) W(nothing)(void)
{
    const W(Wide) zero = W(widen)((VEC(WORK, N))(0));
    return (W(Total)){zero, zero, 0};
}

INLINE W(Total) W(merge)(const W(Total) a, const W(Total) b)
{
    if (a.count == 0) return b;
    if (b.count == 0) return a;
    const VEC(WORK, N) gap = (b.mean.hi - a.mean.hi) + (b.mean.lo - a.mean.lo);
    const VEC(WORK, N) shift = gap * ((DIVISOR)b.count / (DIVISOR)(a.count + b.count));
    const VEC(WORK, N) squares = b.squares.hi + gap * shift * (DIVISOR)a.count;
    return (W(Total)){W(add_wide)(a.mean, W(widen)(shift)),
                      W(add_wide)(a.squares, W(widen)(squares)), a.count + b.count};
}

INLINE VEC(WORK, N) W(result)(const W(Total) total) { return total.squares.hi; }

INLINE Total1 W(lane)(const W(Total) total, const int lane, const idx shift)
{
    return (Total1){W(wide_lane)(total.mean, lane), W(wide_lane)(total.squares, lane), total.count};
}
