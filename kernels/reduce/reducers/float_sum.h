// Sum of real or complex floats: plain within a chunk, compensated between chunks.

#include "reduce/reducers/wide.h"
#define ACCEPTS_INITIAL
#define JOINS_ROUNDED
#ifndef EMPTY_SUM
#define EMPTY_SUM 0
#endif

typedef VEC(WORK, N) W(Part);
typedef struct { W(Wide) sum; idx count; } W(Total);

INLINE W(Part) W(begin)(const W(Part) x, const idx position) { return (W(Part))(EMPTY_SUM); }
INLINE W(Part) W(absorb)(const W(Part) part, const W(Part) x, const idx position) { return part + x; }
INLINE W(Part) W(join)(const W(Part) a, const W(Part) b) { return a + b; }
INLINE W(Total) W(only)(const W(Part) x, const idx count) { return (W(Total)){W(widen)(x), count}; }
INLINE W(Total) W(seal)(const W(Part) part, const idx count) { return W(only)(part, count); }
INLINE W(Total) W(nothing)(void) { return W(only)((W(Part))(EMPTY_SUM), 0); }
INLINE W(Part) W(result)(const W(Total) total) { return total.sum.hi; }

INLINE W(Total) W(merge)(const W(Total) a, const W(Total) b)
{
    return (W(Total)){W(add_wide)(a.sum, b.sum), a.count + b.count};
}

INLINE Total1 W(lane)(const W(Total) total, const int lane, const idx shift)
{
    return (Total1){W(wide_lane)(total.sum, lane), total.count};
}
