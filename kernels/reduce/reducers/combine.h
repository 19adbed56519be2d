// Any operation that is exact in every order: integer sums and products, minima and maxima.
// A Part may be narrower than a Total, where a chunk cannot overflow it.
//
// Macros
//   COMBINE(a, b)  the operation
//   START          its identity
//   BEYOND         for `furthest`: > for a maximum, < for a minimum; WORK_MASK is the integer of that size
//   PROMOTED       TOTAL, or int if that is wider: Oclgrind fails on the padding after a small scalar

#include "reduce/reducers/order.h"
#define ACCEPTS_INITIAL
#define JOINS
#define QUIET_NAN (sizeof(WORK) == 4 ? 0x7fc00000L : 0x7ff8000000000000L)  // NumPy's
#define BEST_OF(total) (total).value

typedef VEC(WORK, N) W(Part);
#if N == 1
typedef struct { PROMOTED value; idx count; } Total1;
#else
typedef struct { idx count; VEC(TOTAL, N) value; } W(Total);  // Oclgrind needs this order
#endif

#ifdef BEYOND
// The more extreme of two real floats, where -0 is below +0, so that no order of the elements shows. On a
// tie or a NaN the two choices differ. Their bits together are still a NaN, and the signs settle a tie.
INLINE W(Part) W(furthest)(const W(Part) a, const W(Part) b)
{
#ifdef SKIPS_NAN
    const W(Part) one = BEATS(a, b) ? a : b, other = BEATS(b, a) ? b : a;
#else
    const W(Part) one = a BEYOND b ? a : b, other = b BEYOND a ? b : a;
#endif
    const VEC(WORK_MASK, N) x = AS(WORK_MASK, N, one), y = AS(WORK_MASK, N, other);
    const WORK_MASK sign = 1 BEYOND 0 ? AS(WORK_MASK, 1, (WORK)-0.0f) : 0;
    return AS(WORK, N, (x | y) ^ ((x ^ y) & sign));
}
#endif

INLINE W(Part) W(begin)(const W(Part) x, const idx position) { return (W(Part))(START); }
INLINE W(Total) W(only)(const VEC(TOTAL, N) x, const idx n) { return (W(Total)){.value = x, .count = n}; }
INLINE W(Total) W(nothing)(void) { return W(only)((VEC(TOTAL, N))(START), 0); }

INLINE VEC(TOTAL, N) W(result)(const W(Total) total)
{
#ifdef BEYOND
    return total.value == total.value ? total.value : (VEC(TOTAL, N))(AS(WORK, 1, (WORK_MASK)QUIET_NAN));
#else
    return total.value;
#endif
}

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
