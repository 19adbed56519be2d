// Product of integers of a few bits, given as floats. The exponent is kept apart, so nothing overflows,
// and the fraction is hi + lo, so that millions of roundings do not add up to one of a float.

typedef struct { VEC(float, N) hi, lo; } W(Fraction);
typedef struct { W(Fraction) fraction; VEC(int, N) exponent; } W(Part);
typedef struct { W(Fraction) fraction; VEC(long, N) exponent; idx count; } W(Total);

// With a fraction in [1, 2), or zero. The exponent of a zero means nothing.
INLINE W(Part) W(split)(const W(Fraction) x)
{
    const VEC(int, N) exponent = (AS(int, N, x.hi) >> 23 & 255) - 127;
    const VEC(float, N) unit = AS(float, N, (127 - exponent) << 23);
    return (W(Part)){{x.hi * unit, x.lo * unit}, exponent};
}

// a * b + small. No product is left for a compiler to fuse differently in two places.
INLINE W(Fraction) W(times)(const VEC(float, N) a, const VEC(float, N) b, const VEC(float, N) small)
{
    const VEC(float, N) hi = fma(a, b, small);
    return (W(Fraction)){hi, fma(a, b, -hi) + small};
}

INLINE W(Part) W(begin)(const VEC(float, N) x, const idx position)
{
    return (W(Part)){{(VEC(float, N))(1), (VEC(float, N))(0)}, (VEC(int, N))(0)};
}

// The fractions of one chunk multiply to less than 2^64, which a float holds.
INLINE W(Part) W(absorb)(const W(Part) part, const VEC(float, N) x, const idx position)
{
    const W(Part) factor = W(split)((W(Fraction)){x, (VEC(float, N))(0)});
    const VEC(float, N) by = factor.fraction.hi;
    return (W(Part)){W(times)(part.fraction.hi, by, part.fraction.lo * by), part.exponent + factor.exponent};
}

INLINE W(Total) W(seal)(const W(Part) part, const idx count)
{
    const W(Part) more = W(split)(part.fraction);
    return (W(Total)){more.fraction, TO(long, N, part.exponent + more.exponent), count};
}

INLINE W(Total) W(nothing)(void) { return W(seal)(W(begin)((VEC(float, N))(0), 0), 0); }

INLINE W(Total) W(merge)(const W(Total) a, const W(Total) b)
{
    const W(Fraction) x = a.fraction, y = b.fraction;
    const W(Part) more = W(split)(W(times)(x.hi, y.hi, x.hi * y.lo + x.lo * y.hi));
    return (W(Total)){more.fraction, a.exponent + b.exponent + TO(long, N, more.exponent), a.count + b.count};
}

// The product times factor * 2^exponent, where that lies within reach of a byte. The factor is near 1.
INLINE VEC(float, N) W(scaled)(const W(Total) total, const float factor, const long exponent)
{
    const VEC(long, N) beyond = 16;  // Oclgrind's clamp of long vectors is wrong with scalar bounds
    const VEC(int, N) power = TO(int, N, clamp(total.exponent + exponent, -beyond, beyond));
    return total.fraction.hi * factor * AS(float, N, (127 + power) << 23);
}

INLINE Total1 W(lane)(W(Total) total, const int lane, const idx shift)
{
    const Fraction1 fraction = {LANE(float, total.fraction.hi, lane), LANE(float, total.fraction.lo, lane)};
    return (Total1){fraction, LANE(long, total.exponent, lane), total.count};
}
