// Totals that are kept at a scale, a power of two that their elements were multiplied by. The product is
// exact, so it changes no result that was in range without it. Each lane has its own scale, and so have
// the two parts of a complex number.
//
// Macros
//   SCALE_REAL, SCALE_WORD  the real type of WORK, and the signed integer type of its size
//   SCALE_LIMIT(name)       FLT_name or DBL_name

#include "reduce/reducers/hopeful.h"

#if COMPLEX
#define SCALE_WIDTH 2
#else
#define SCALE_WIDTH N
#endif
#define SCALE_BITS(x) AS(SCALE_WORD, SCALE_WIDTH, (W(Scale))(x))
#define SCALE_FROM(bits) AS(SCALE_REAL, SCALE_WIDTH, bits)

#define FIRST_SCALE ((W(Scale))(1 / SCALE_LIMIT(MIN)))  // for zeros and subnormals
// Between these, a chunk's sum needs no scale: no term that counts has vanished, and 2^48 of them add up.
#define LEAST_UNSCALED (SCALE_LIMIT(MIN) * 8 / SCALE_LIMIT(EPSILON))
#define MOST_UNSCALED (SCALE_LIMIT(MAX) * 0x1p-48f)

typedef VEC(WORK, N) W(Scale);
typedef VEC(SCALE_WORD, SCALE_WIDTH) W(ScaleBits);

// A hopeful Part that was out of range is marked by the scale 0.
#define IS_DOUBTFUL(total) ANY_PART((total).scale == (W(Scale))(0))

// For squares, which may have vanished. `seen` has every bit that any of the elements had.
INLINE W(Scale) W(hoped_scale)(const W(ScaleBits) is_in_range, const W(ScaleBits) seen)
{
    const W(Scale) scale = is_in_range ? (W(Scale))(1) : (W(Scale))(0);
    return (seen & ~SCALE_BITS(-0.0f)) == 0 ? FIRST_SCALE : scale;
}

// The scale that serves both.
INLINE W(Scale) W(common_scale)(const W(Scale) a, const W(Scale) b) { return a < b ? a : b; }

// Whether to call scale_with. Vectors always do, which spares them a branch. A lone element may grow to
// HEADROOM first, and ordinary ones keep the scale 1, so that its branches are hardly ever taken.
#define HEADROOM 0x1p30f
INLINE bool W(may_outgrow)(const W(Scale) scale, const VEC(WORK, N) x)
{
    return N > 1 || ANY_PART(fabs(x * scale) > (W(Scale))(HEADROOM));
}

// A scale that serves x too. The complement of its exponent takes it to between 2 and 4, and is 0 for
// infinity and NaN.
INLINE W(Scale) W(scale_with)(const W(Scale) scale, const VEC(WORK, N) x)
{
    W(Scale) own = SCALE_FROM(~SCALE_BITS(x) & SCALE_BITS(INFINITY));
#if N == 1
    own = fabs(x) >= (W(Scale))(0x1p-20f) && fabs(x) <= (W(Scale))(HEADROOM) ? (W(Scale))(1) : own;
#endif
    return W(common_scale)(own, scale);
}

// to / from. It is 0 where it would be subnormal, which some processors are slow at.
INLINE W(Scale) W(rescaling)(const W(Scale) from, const W(Scale) to)
{
    const W(ScaleBits) bits = SCALE_BITS(to) - SCALE_BITS(from) + SCALE_BITS(1);
    return SCALE_FROM(bits > SCALE_BITS(0) ? bits : SCALE_BITS(0));
}

// Whether two Totals may need rescaling. Only for one lane is it quicker to ask than to rescale.
INLINE bool W(may_differ)(const W(Scale) a, const W(Scale) b)
{
    return N > 1 || ANY_PART(a != b);
}

INLINE W(Scale) W(unit_of)(const W(Scale) scale)
{
    return SCALE_FROM(SCALE_BITS(1) - SCALE_BITS(scale) + SCALE_BITS(1));
}

// What only its roundings take past the largest float is that float.
INLINE VEC(WORK, N) W(unscaled)(const VEC(WORK, N) x, const W(Scale) scale)
{
    const VEC(WORK, N) unit = W(unit_of)(scale), whole = x * unit, largest = SCALE_LIMIT(MAX);
    if (!ANY_PART(fabs(whole) > largest)) return whole;
    const VEC(WORK, N) nearly = x * (1 - 32 * SCALE_LIMIT(EPSILON)) * unit;
    return fabs(whole) > largest && fabs(nearly) <= largest ? copysign(largest, x) : whole;
}

// The root of a sum of squares of scaled elements.
INLINE VEC(SCALE_REAL, N) W(unscaled_root)(const VEC(WORK, N) squares, const W(Scale) scale)
{
    const VEC(WORK, N) root = W(unscaled)(sqrt(squares), scale);
#if COMPLEX
    return isnan(root.s0 + root.s1) ? NAN : hypot(root.s0, root.s1);
#else
    return root;
#endif
}

INLINE VEC(SCALE_REAL, N) W(unscaled_squares)(const VEC(WORK, N) squares, const W(Scale) scale)
{
    const VEC(WORK, N) whole = squares * W(unit_of)(scale) * W(unit_of)(scale);
#if COMPLEX
    return whole.s0 + whole.s1;
#else
    return whole;
#endif
}
