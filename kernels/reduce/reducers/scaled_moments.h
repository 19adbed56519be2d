// The squared deviations of elements that have the whole range of WORK. Their scale is that of the largest
// element, since any other is equal to it or at least half an ulp away. FINISH takes the scale out.
//
// Macros: those of scale.h and counts.h

#include "reduce/reducers/deviations.h"
#include "reduce/reducers/scale.h"

typedef struct { W(Deviations) deviations; W(Scale) scale; } CAREFUL(Part);
typedef struct { W(Moments) moments; W(Scale) scale; W(Count) count; } W(Total);

INLINE CAREFUL(Part) CAREFUL(begin)(const VEC(WORK, N) x, const idx position)
{
    const W(Scale) scale = W(scale_with)(FIRST_SCALE, UNLESS_SKIPPED(x, x));
    return (CAREFUL(Part)){W(deviations_from)(x * scale), scale};
}

INLINE CAREFUL(Part) CAREFUL(absorb)(CAREFUL(Part) part, const VEC(WORK, N) element, const idx position)
{
    const VEC(WORK, N) x = UNLESS_SKIPPED(element, element);
    if (W(may_outgrow)(part.scale, x)) {
        const W(Scale) scale = W(scale_with)(part.scale, x), by = W(rescaling)(part.scale, scale);
        part.deviations.pivot *= by;
        part.deviations.sum *= by;
        part.deviations.squares *= by * by;
        part.scale = scale;
    }
    return (CAREFUL(Part)){W(deviations_with)(part.deviations, element, x * part.scale), part.scale};
}

INLINE W(Total) CAREFUL(seal)(const CAREFUL(Part) part, const idx count)
{
    return (W(Total)){W(moments_of)(part.deviations, count), part.scale, TAKEN(part.deviations, count)};
}

#ifdef HOPEFUL_PARTS
typedef struct { W(Deviations) deviations; W(ScaleBits) seen; } W(Part);

INLINE W(Part) W(begin)(const VEC(WORK, N) x, const idx position)
{
    return (W(Part)){W(deviations_from)(x), SCALE_BITS(0)};
}

INLINE W(Part) W(absorb)(const W(Part) part, const VEC(WORK, N) x, const idx position)
{
    return (W(Part)){W(deviations_with)(part.deviations, x, x), part.seen | SCALE_BITS(UNLESS_SKIPPED(x, x))};
}

// The pivot counts too, for the gap between this chunk's mean and another's.
INLINE W(Total) W(seal)(const W(Part) part, const idx count)
{
    const VEC(WORK, N) squares = part.deviations.squares;
    const VEC(WORK, N) offset = part.deviations.pivot * part.deviations.pivot;
    const SCALE_REAL least_offset = LEAST_UNSCALED * 16 / (SCALE_LIMIT(EPSILON) * SCALE_LIMIT(EPSILON));
    const W(ScaleBits) is_in_range =
        (squares >= LEAST_UNSCALED || offset >= least_offset) && squares + offset <= MOST_UNSCALED / 16;
    const W(Scale) scale = W(hoped_scale)(is_in_range, part.seen);
    return (W(Total)){W(moments_of)(part.deviations, count), scale, TAKEN(part.deviations, count)};
}
#endif

INLINE W(Total) W(nothing)(void) { return (W(Total)){W(no_moments)(), FIRST_SCALE, (W(Count))(0)}; }

INLINE W(Moments) W(moments_at)(const W(Total) total, const W(Scale) scale)
{
    const W(Scale) by = W(rescaling)(total.scale, scale);
    return (W(Moments)){W(times_power)(total.moments.mean, by),
                        W(times_power)(W(times_power)(total.moments.squares, by), by)};
}

INLINE W(Total) W(merge)(W(Total) a, W(Total) b)
{
    if (IS_EMPTY(a)) return b;
    if (IS_EMPTY(b)) return a;
    const W(Scale) scale = W(common_scale)(a.scale, b.scale);
    if (W(may_differ)(a.scale, b.scale)) {
        a.moments = W(moments_at)(a, scale);
        b.moments = W(moments_at)(b, scale);
    }
    return (W(Total)){W(merge_moments)(a.moments, a.count, b.moments, b.count), scale, a.count + b.count};
}

INLINE VEC(WORK, N) W(result)(const W(Total) total) { return total.moments.squares.hi; }

INLINE Total1 W(lane)(W(Total) total, const int lane, const idx shift)
{
    const Scale1 scale = LANE(WORK, total.scale, lane);
    return (Total1){W(moments_lane)(total.moments, lane), scale, COUNT_OF(total, lane)};
}
