// The squared deviations of elements that WORK has ample range for: integers, and narrower floats.

#include "reduce/reducers/deviations.h"

typedef W(Deviations) W(Part);
typedef struct { W(Moments) moments; W(Count) count; } W(Total);

INLINE W(Part) W(begin)(const VEC(WORK, N) x, const idx position) { return W(deviations_from)(x); }
INLINE W(Total) W(nothing)(void) { return (W(Total)){W(no_moments)(), (W(Count))(0)}; }
INLINE VEC(WORK, N) W(result)(const W(Total) total) { return total.moments.squares.hi; }

INLINE W(Part) W(absorb)(const W(Part) part, const VEC(WORK, N) x, const idx position)
{
    return W(deviations_with)(part, x, x);
}

INLINE W(Total) W(seal)(const W(Part) part, const idx count)
{
    return (W(Total)){W(moments_of)(part, count), TAKEN(part, count)};
}

INLINE W(Total) W(merge)(const W(Total) a, const W(Total) b)
{
    if (IS_EMPTY(a)) return b;
    if (IS_EMPTY(b)) return a;
    return (W(Total)){W(merge_moments)(a.moments, a.count, b.moments, b.count), a.count + b.count};
}

INLINE Total1 W(lane)(W(Total) total, const int lane, const idx shift)
{
    return (Total1){W(moments_lane)(total.moments, lane), COUNT_OF(total, lane)};
}
