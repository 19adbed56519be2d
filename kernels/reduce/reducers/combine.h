// Any operation that is exact in every order: integer sums and products, minima and maxima.
// A Part may be narrower than a Total, where a chunk cannot overflow it.
//
// Macros
//   COMBINE(a, b)  the operation
//   START          its identity
//   PROMOTED       TOTAL, or int if that is wider: Oclgrind fails on the padding after a small scalar

#include "reduce/reducers/order.h"
#define ACCEPTS_INITIAL
#define JOINS
#define BEST_OF(total) (total).value

typedef VEC(WORK, N) W(Part);
#if N == 1
typedef struct { PROMOTED value; idx count; } Total1;
#else
typedef struct { idx count; VEC(TOTAL, N) value; } W(Total);  // Oclgrind needs this order
#endif

INLINE W(Part) W(begin)(const W(Part) x, const idx position) { return (W(Part))(START); }
INLINE W(Total) W(only)(const VEC(TOTAL, N) x, const idx n) { return (W(Total)){.value = x, .count = n}; }
INLINE W(Total) W(nothing)(void) { return W(only)((VEC(TOTAL, N))(START), 0); }
INLINE VEC(TOTAL, N) W(result)(const W(Total) total) { return total.value; }

INLINE W(Part) W(absorb)(const W(Part) part, const W(Part) x, const idx position)
{
    if (PLAINLY_LOSES(x, part)) return part;
    return COMBINE(part, x);
}

INLINE W(Part) W(join)(const W(Part) a, const W(Part) b) { return COMBINE(a, b); }

INLINE W(Total) W(seal)(const W(Part) part, const idx count)
{
    return W(only)(TO(TOTAL, N, part), count);
}

INLINE W(Total) W(merge)(const W(Total) a, const W(Total) b)
{
    return W(only)(COMBINE(a.value, b.value), a.count + b.count);
}

INLINE Total1 W(lane)(W(Total) total, const int lane, const idx shift)
{
    return (Total1){LANE(TOTAL, total.value, lane), total.count};
}
