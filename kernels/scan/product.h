// A reducer for the running product of real floats. As in reduce/reducers/float_product.h, the exponent is kept apart.
// But a scan needs a result for every element, so here a few operations on bits take the place of frexp and ldexp.
//
// A product also keeps its rounding error. Without that, factors near 1 drift: the product of one just below 1 and one
// just above often lies a hair under the midpoint of two floats, so it is rounded down more often than up.
//
// Macros
//   WORD   the signed integer of a float's size
//   BOUND  the limits of that float by name, such as BOUND(MIN)

#define WORDS VEC(WORD, N)
#define REALS VEC(WORK, N)
#define DIGITS (BOUND(MANT_DIG) - 1)
#define BIAS (BOUND(MAX_EXP) - 1)
#define QUICK_RESULT(n, before, part) CAT(scaled, n)(CAT(times, n)((before).product, part))

// The fractions of a chunk multiply to no less than 2^-CHUNK.
typedef struct { REALS fraction, error; VEC(long, N) exponent; } W(Part);
typedef struct { W(Part) product; } W(Total);

INLINE W(Part) W(split)(const REALS x)
{
    const REALS normal = fabs(x) < BOUND(MIN) ? x * 0x1p64f : x;
    const WORDS bits = AS(WORD, N, normal), more = (bits >> DIGITS & (2 * BIAS + 1)) - (BIAS - 1);
    const WORDS exponent = fabs(x) < BOUND(MIN) ? more - 64 : more;
    const REALS fraction = AS(WORK, N, bits - (more << DIGITS));
    return (W(Part)){(x != 0) & (fabs(x) < INFINITY) ? fraction : x, (REALS)(0), TO(long, N, exponent)};
}

// The error of an infinity is NaN, and a zero must keep its sign.
INLINE REALS W(rounded)(const W(Part) x) { return fabs(x.error) > 0 ? x.fraction + x.error : x.fraction; }

// In two steps, of which only the second can round.
INLINE REALS W(scaled)(const W(Part) x)
{
    const VEC(long, N) most = 2 * BIAS - 2, capped = x.exponent > most ? most : x.exponent;
    const WORDS exponent = TO(WORD, N, capped < -most ? -most : capped), first = exponent >> 1;
    return W(rounded)(x) * AS(WORK, N, (first + BIAS) << DIGITS) * AS(WORK, N, (exponent - first + BIAS) << DIGITS);
}

// For a factor that has no error.
INLINE W(Part) W(times_exact)(const W(Part) a, const REALS fraction, const VEC(long, N) exponent)
{
    const REALS product = a.fraction * fraction;
    return (W(Part)){product, fma(a.error, fraction, fma(a.fraction, fraction, -product)), a.exponent + exponent};
}

INLINE W(Part) W(times)(const W(Part) a, const W(Part) b)
{
    const W(Part) most = W(times_exact)(a, b.fraction, b.exponent);
    return (W(Part)){most.fraction, fma(a.fraction, b.error, most.error), most.exponent};
}

INLINE W(Total) W(seal)(const W(Part) part, const idx count)
{
    const REALS rounded = W(rounded)(part), error = part.error - (rounded - part.fraction);
    const W(Part) split = W(split)(rounded);
    const WORDS inverse = (BIAS - TO(WORD, N, split.exponent)) & (2 * BIAS + 1);
    return (W(Total)){{split.fraction, error * AS(WORK, N, inverse << DIGITS), split.exponent + part.exponent}};
}

INLINE W(Part) W(begin)(const REALS x, const idx position)
{
    return (W(Part)){(REALS)(1), (REALS)(0), (VEC(long, N))(0)};
}

INLINE W(Part) W(absorb)(const W(Part) part, const REALS x, const idx position)
{
    const W(Part) split = W(split)(x);
    return W(times_exact)(part, split.fraction, split.exponent);
}

INLINE W(Total) W(only)(const REALS x, const idx count) { return (W(Total)){W(split)(x)}; }
INLINE W(Total) W(nothing)(void) { return W(only)((REALS)(1), 0); }
INLINE W(Total) W(merge)(const W(Total) a, const W(Total) b) { return W(seal)(W(times)(a.product, b.product), 0); }
INLINE REALS W(result)(const W(Total) total) { return W(scaled)(total.product); }
