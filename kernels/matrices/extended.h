// Numbers with an exponent of their own. They round as plain ones do, but neither overflow nor vanish.

#define FARTHEST 32000  // fits a short; zero has its negative

typedef struct { Number value; Whole exponent; } Extended;

// value * 2^exponent, with a value near 1.
INLINE Extended extended(const Number value, const Whole exponent)
{
    const Real size = size_of(value);
    const Whole k = exponent_of(size), bounded = clamp(exponent + k, (Whole)(-FARTHEST), (Whole)FARTHEST);
    return (Extended){scaled(value, -k), size == 0 ? (Whole)(-FARTHEST) : bounded};
}

INLINE Extended extended_product(const Extended x, const Extended y)
{
    return extended(product(x.value, y.value), x.exponent + y.exponent);
}

INLINE Extended extended_minus_product(const Extended sum, const Extended x, const Extended y)
{
    const Whole own = x.exponent + y.exponent, top = max(sum.exponent, own);
    return extended(minus_product(scaled(sum.value, sum.exponent - top), x.value, scaled(y.value, own - top)), top);
}

INLINE Extended extended_quotient(const Extended x, const Extended y)
{
    return extended(quotient(x.value, y.value), x.exponent - y.exponent);
}

INLINE Extended extended_chosen(const Whole condition, const Extended x, const Extended y)
{
    return (Extended){chosen(condition, x.value, y.value), condition ? x.exponent : y.exponent};
}

INLINE Whole extended_outweighs(const Extended x, const Extended y)
{
    return outweighs(scaled(x.value, x.exponent - y.exponent), y.value);
}
