// Product of real or complex floats. The exponent is kept apart, so no partial product overflows or
// vanishes, and the order of the factors cannot turn a zero into inf * 0.
//
// Macros
//   COMPLEX                 whether the elements are
//   SCALE_REAL, SCALE_WORD  see scale.h

#include "reduce/reducers/hopeful.h"
#define ACCEPTS_INITIAL

#if COMPLEX
#define SCALED(x, exponent) ldexp(x, (int2)(exponent))  // Oclgrind applies a scalar to the first part only
#define SIZE(a) (fabs((a).x) > fabs((a).y) ? fabs((a).x) : fabs((a).y))
#define TIMES(a, b) ((a).x * (b) + (a).y * (WORK)(-(b).y, (b).x))
#define EXPONENT_BITS(x) (AS(SCALE_WORD, 1, (SCALE_REAL)(x)) & AS(SCALE_WORD, 1, (SCALE_REAL)INFINITY))
#else
#define SCALED ldexp
#define SIZE fabs
#define TIMES(a, b) ((a) * (b))
#endif

typedef struct { VEC(WORK, N) fraction; VEC(long, N) exponent; } W(Product);
typedef struct { W(Product) product; idx count; } W(Total);

INLINE W(Product) W(split)(const VEC(WORK, N) x, const VEC(long, N) exponent)
{
    VEC(int, N) more;
#if COMPLEX
    // The exponent's bits give the power of two that frexp and ldexp would, in a fraction of their time.
    const SCALE_WORD bits = EXPONENT_BITS(SIZE(x)), of_half = EXPONENT_BITS(0.5f), of_one = EXPONENT_BITS(1);
    if (bits > 0 && bits < 2 * of_half) {
        const SCALE_REAL power = AS(SCALE_REAL, 1, of_half + (of_one - bits));
        return (W(Product)){x * power, exponent + (bits - of_half) / (of_one - of_half)};
    }
    if (x.x == 0 && x.y == 0) return (W(Product)){x, exponent};
    frexp(fmax(fabs(x.x), fabs(x.y)), &more);
    const WORK fraction = SCALED(x, -more);
#else
    // Intel's frexp is many times slower for zero, infinity and NaN, whose exponents mean nothing.
    const VEC(SCALE_WORD, N) has_exponent = x != 0 && fabs(x) < INFINITY;
    const VEC(WORK, N) own = frexp(has_exponent ? x : (VEC(WORK, N))(1), &more);
    const VEC(WORK, N) fraction = has_exponent ? own : x;
#endif
    return (W(Product)){fraction, exponent + TO(long, N, more)};
}

INLINE W(Product) W(times)(const W(Product) a, const W(Product) b)
{
    return (W(Product)){TIMES(a.fraction, b.fraction), a.exponent + b.exponent};
}

INLINE W(Total) W(total_of)(const W(Product) product, const idx count)
{
    return (W(Total)){W(split)(product.fraction, product.exponent), count};
}

typedef W(Product) CAREFUL(Part);

INLINE CAREFUL(Part) CAREFUL(begin)(const VEC(WORK, N) x, const idx position)
{
    return (W(Product)){(VEC(WORK, N))(START), (VEC(long, N))(0)};
}

// The fractions of one chunk multiply to no less than 2^-64, which a float holds.
INLINE CAREFUL(Part) CAREFUL(absorb)(const CAREFUL(Part) part, const VEC(WORK, N) x, const idx position)
{
    return W(times)(part, W(split)(x, (VEC(long, N))(0)));
}

INLINE W(Total) CAREFUL(seal)(const CAREFUL(Part) part, const idx count) { return W(total_of)(part, count); }

#ifdef HOPEFUL_PARTS
// An overflow lasts, but lost digits leave no trace, so a Part also keeps the least size that it has had.
typedef struct { VEC(WORK, N) product; VEC(SCALE_REAL, N) least; } W(Part);

#define IS_DOUBTFUL(total) ANY_PART((total).product.fraction != (total).product.fraction)
#define LEAST_PRODUCT (SCALE_LIMIT(MIN) / SCALE_LIMIT(EPSILON))

INLINE W(Part) W(begin)(const VEC(WORK, N) x, const idx position)
{
    return (W(Part)){(VEC(WORK, N))(START), (VEC(SCALE_REAL, N))(1)};
}

INLINE W(Part) W(absorb)(const W(Part) part, const VEC(WORK, N) x, const idx position)
{
    const VEC(WORK, N) product = TIMES(part.product, x);
    const VEC(SCALE_REAL, N) size = SIZE(product);
    return (W(Part)){product, size < part.least ? size : part.least};
}

INLINE W(Total) W(seal)(const W(Part) part, const idx count)
{
    const VEC(WORK, N) marked = part.least >= LEAST_PRODUCT && SIZE(part.product) <= SCALE_LIMIT(MAX)
                                    ? part.product : (VEC(WORK, N))(NAN);
    return W(total_of)((W(Product)){marked, (VEC(long, N))(0)}, count);
}
#endif

INLINE W(Total) W(only)(const VEC(WORK, N) x, const idx count)
{
    return (W(Total)){W(split)(x, (VEC(long, N))(0)), count};
}

INLINE W(Total) W(nothing)(void) { return W(only)((VEC(WORK, N))(START), 0); }

INLINE W(Total) W(merge)(const W(Total) a, const W(Total) b)
{
    return W(total_of)(W(times)(a.product, b.product), a.count + b.count);
}

INLINE VEC(WORK, N) W(result)(const W(Total) total)
{
    const VEC(long, N) beyond = 4096;  // past every float's range
    return SCALED(total.product.fraction, TO(int, N, clamp(total.product.exponent, -beyond, beyond)));
}

INLINE Total1 W(lane)(W(Total) total, const int lane, const idx shift)
{
    const Product1 product = {LANE(WORK, total.product.fraction, lane),
                              LANE(long, total.product.exponent, lane)};
    return (Total1){product, total.count};
}
