// The sum of float_sum.h, for a mean that may be in range when it is not. A chunk with a large element is
// shrunken. FINISH takes the scale out.
//
// Macros: those of scale.h and counts.h

#include "reduce/reducers/wide.h"
#include "reduce/reducers/scale.h"
#include "reduce/reducers/counts.h"
#define SHRINKING ((W(Scale))(MOST_UNSCALED / SCALE_LIMIT(MAX)))

typedef struct { VEC(WORK, N) sum, scale; TALLY } CAREFUL(Part);
typedef struct { W(Wide) sum; W(Scale) scale; W(Count) count; } W(Total);

INLINE CAREFUL(Part) CAREFUL(begin)(const VEC(WORK, N) x, const idx position)
{
    return (CAREFUL(Part)){(VEC(WORK, N))(0), (W(Scale))(1)};
}

INLINE CAREFUL(Part) CAREFUL(absorb)(CAREFUL(Part) part, const VEC(WORK, N) element, const idx position)
{
    const VEC(WORK, N) x = UNLESS_SKIPPED(element, element);
    if (N > 1 || ANY_PART(fabs(x) > MOST_UNSCALED)) {
        const W(Scale) scale = fabs(x) > MOST_UNSCALED ? SHRINKING : part.scale;
        part.sum *= W(rescaling)(part.scale, scale);
        part.scale = scale;
    }
    part.sum += x * part.scale;
    TALLY_UP(part, element);
    return part;
}

INLINE W(Total) CAREFUL(seal)(const CAREFUL(Part) part, const idx count)
{
    return (W(Total)){W(widen)(part.sum), part.scale, TAKEN(part, count)};
}

#ifdef HOPEFUL_PARTS
#define JOINS_ROUNDED
typedef struct { VEC(WORK, N) sum; TALLY } W(Part);

INLINE W(Part) W(begin)(const VEC(WORK, N) x, const idx position) { return (W(Part)){(VEC(WORK, N))(0)}; }

INLINE W(Part) W(absorb)(W(Part) part, const VEC(WORK, N) x, const idx position)
{
    part.sum += UNLESS_SKIPPED(x, x);
    TALLY_UP(part, x);
    return part;
}

INLINE W(Part) W(join)(W(Part) a, const W(Part) b)
{
    a.sum += b.sum;
#ifdef SKIPS_NAN
    a.numbers += b.numbers;
#endif
    return a;
}

INLINE W(Total) W(seal)(const W(Part) part, const idx count)
{
    const W(Scale) scale = fabs(part.sum) <= MOST_UNSCALED ? (W(Scale))(1) : (W(Scale))(0);
    return (W(Total)){W(widen)(part.sum), scale, TAKEN(part, count)};
}
#endif

INLINE W(Total) W(nothing)(void)
{
    return (W(Total)){W(widen)((VEC(WORK, N))(0)), (W(Scale))(1), (W(Count))(0)};
}

INLINE W(Total) W(merge)(W(Total) a, W(Total) b)
{
    const W(Scale) scale = W(common_scale)(a.scale, b.scale);
    if (W(may_differ)(a.scale, b.scale)) {
        a.sum = W(times_power)(a.sum, W(rescaling)(a.scale, scale));
        b.sum = W(times_power)(b.sum, W(rescaling)(b.scale, scale));
    }
    return (W(Total)){W(add_wide)(a.sum, b.sum), scale, a.count + b.count};
}

INLINE VEC(WORK, N) W(result)(const W(Total) total) { return total.sum.hi; }

INLINE Total1 W(lane)(W(Total) total, const int lane, const idx shift)
{
    return (Total1){W(wide_lane)(total.sum, lane), LANE(WORK, total.scale, lane), COUNT_OF(total, lane)};
}
