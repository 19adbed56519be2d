// A sum of squares, for a root that may be in range when they are not. FINISH takes the scale out.
//
// Macros: those of scale.h

#include "reduce/reducers/wide.h"
#include "reduce/reducers/scale.h"

typedef struct { VEC(WORK, N) squares, scale; } CAREFUL(Part);
typedef struct { W(Wide) squares; W(Scale) scale; idx count; } W(Total);

// An infinity gets the least scale there is, so that it is never multiplied by 0.
INLINE W(Scale) W(positive_scale_with)(const W(Scale) scale, const VEC(WORK, N) x)
{
    const W(Scale) wanted = W(scale_with)(scale, x), least = SCALE_LIMIT(MIN);
    return wanted > least ? wanted : least;
}

INLINE CAREFUL(Part) CAREFUL(begin)(const VEC(WORK, N) x, const idx position)
{
    return (CAREFUL(Part)){(VEC(WORK, N))(0), W(positive_scale_with)(FIRST_SCALE, x)};
}

INLINE CAREFUL(Part) CAREFUL(absorb)(CAREFUL(Part) part, const VEC(WORK, N) x, const idx position)
{
    if (W(may_outgrow)(part.scale, x)) {
        const W(Scale) scale = W(positive_scale_with)(part.scale, x), by = W(rescaling)(part.scale, scale);
        part = (CAREFUL(Part)){part.squares * (by * by), scale};
    }
    const VEC(WORK, N) scaled = x * part.scale;
    return (CAREFUL(Part)){part.squares + scaled * scaled, part.scale};
}

INLINE W(Total) CAREFUL(seal)(const CAREFUL(Part) part, const idx count)
{
    return (W(Total)){W(widen)(part.squares), part.scale, count};
}

#ifdef HOPEFUL_PARTS
typedef struct { VEC(WORK, N) squares; W(ScaleBits) seen; } W(Part);

INLINE W(Part) W(begin)(const VEC(WORK, N) x, const idx position)
{
    return (W(Part)){(VEC(WORK, N))(0), SCALE_BITS(0)};
}

INLINE W(Part) W(absorb)(const W(Part) part, const VEC(WORK, N) x, const idx position)
{
    return (W(Part)){part.squares + x * x, part.seen | SCALE_BITS(x)};
}

INLINE W(Total) W(seal)(const W(Part) part, const idx count)
{
    const W(ScaleBits) is_in_range = part.squares >= LEAST_UNSCALED && part.squares <= MOST_UNSCALED;
    return (W(Total)){W(widen)(part.squares), W(hoped_scale)(is_in_range, part.seen), count};
}
#endif

INLINE W(Total) W(nothing)(void) { return (W(Total)){W(widen)((VEC(WORK, N))(0)), FIRST_SCALE, 0}; }

INLINE W(Wide) W(squares_at)(const W(Total) total, const W(Scale) scale)
{
    const W(Scale) by = W(rescaling)(total.scale, scale);
    return W(times_power)(W(times_power)(total.squares, by), by);
}

INLINE W(Total) W(merge)(W(Total) a, W(Total) b)
{
    const W(Scale) scale = W(common_scale)(a.scale, b.scale);
    if (W(may_differ)(a.scale, b.scale)) {
        a.squares = W(squares_at)(a, scale);
        b.squares = W(squares_at)(b, scale);
    }
    return (W(Total)){W(add_wide)(a.squares, b.squares), scale, a.count + b.count};
}

INLINE VEC(WORK, N) W(result)(const W(Total) total) { return total.squares.hi; }

INLINE Total1 W(lane)(W(Total) total, const int lane, const idx shift)
{
    return (Total1){W(wide_lane)(total.squares, lane), LANE(WORK, total.scale, lane), total.count};
}
