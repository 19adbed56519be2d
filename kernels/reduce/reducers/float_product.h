// Product of real or complex floats. The exponent is kept apart, so no partial product overflows or
// vanishes, and the order of the factors cannot turn a zero into inf * 0.
//
// Macros
//   COMPLEX  whether the elements are

#define ACCEPTS_INITIAL

#if COMPLEX
#define SCALED(x, exponent) ldexp(x, (int2)(exponent))  // Oclgrind applies a scalar to the first part only
#else
#define SCALED ldexp
#endif

typedef struct { VEC(WORK, N) fraction; VEC(long, N) exponent; } W(Part);
typedef struct { W(Part) product; idx count; } W(Total);

INLINE W(Part) W(split)(const VEC(WORK, N) x, const VEC(long, N) exponent)
{
    VEC(int, N) more;
#if COMPLEX
    frexp(fmax(fabs(x.x), fabs(x.y)), &more);
    const WORK fraction = SCALED(x, -more);
#else
    const VEC(WORK, N) fraction = frexp(x, &more);
#endif
    return (W(Part)){fraction, exponent + TO(long, N, more)};
}

INLINE W(Part) W(times)(const W(Part) a, const W(Part) b)
{
#if COMPLEX
    const WORK fraction = a.fraction.x * b.fraction + a.fraction.y * (WORK)(-b.fraction.y, b.fraction.x);
#else
    const VEC(WORK, N) fraction = a.fraction * b.fraction;
#endif
    return (W(Part)){fraction, a.exponent + b.exponent};
}

INLINE W(Part) W(begin)(const VEC(WORK, N) x, const idx position)
{
    return (W(Part)){(VEC(WORK, N))(START), (VEC(long, N))(0)};
}

// The fractions of one chunk multiply to no less than 2^-64, which a float holds.
INLINE W(Part) W(absorb)(const W(Part) part, const VEC(WORK, N) x, const idx position)
{
    return W(times)(part, W(split)(x, (VEC(long, N))(0)));
}

INLINE W(Total) W(seal)(const W(Part) part, const idx count)
{
    return (W(Total)){W(split)(part.fraction, part.exponent), count};
}

INLINE W(Total) W(only)(const VEC(WORK, N) x, const idx count)
{
    return (W(Total)){W(split)(x, (VEC(long, N))(0)), count};
}

INLINE W(Total) W(nothing)(void) { return W(only)((VEC(WORK, N))(START), 0); }

INLINE W(Total) W(merge)(const W(Total) a, const W(Total) b)
{
    return W(seal)(W(times)(a.product, b.product), a.count + b.count);
}

INLINE VEC(WORK, N) W(result)(const W(Total) total)
{
    const VEC(long, N) beyond = 4096;  // past every float's range
    return SCALED(total.product.fraction, TO(int, N, clamp(total.product.exponent, -beyond, beyond)));
}

INLINE Total1 W(lane)(W(Total) total, const int lane, const idx shift)
{
    const Part1 product = {LANE(WORK, total.product.fraction, lane),
                           LANE(long, total.product.exponent, lane)};
    return (Total1){product, total.count};
}
