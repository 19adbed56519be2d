// Elementary functions with the same bits on every device, which the built-in ones do not have. Each is within a
// few units in the last place. float32 has neither a division nor a square root, since those may be inexact.
//
// Macros
//   REAL, WIDTH  float and 32, or double and 64
//   LANES

#if WIDTH == 32
#define SIGNED int
#define UNSIGNED uint
#define FRACTION 23
#define BIAS 127
#define OF_WIDTH(single, twice) single
#else
#define SIGNED long
#define UNSIGNED ulong
#define FRACTION 52
#define BIAS 1023
#define OF_WIDTH(single, twice) twice
#endif

typedef VEC(REAL, LANES) Real;
typedef VEC(SIGNED, LANES) Int;  // also the result of a comparison
typedef VEC(UNSIGNED, LANES) Word;

#if LANES == 1
#define ANY(condition) (condition)
#define REAL_OF(bits) CAT(as_, REAL)(bits)
#define BITS_OF(x) CAT(as_, SIGNED)(x)
#else
#define ANY any
#define REAL_OF(bits) AS(REAL, LANES, bits)
#define BITS_OF(x) AS(SIGNED, LANES, x)
#endif

// Only float32 has fused steps, since only there can the NumPy twin round them alike.
#define MAD(a, b, c) OF_WIDTH(fma((Real)(a), (Real)(b), (Real)(c)), ((a) * (b) + (c)))

#define R(literal) OF_WIDTH(literal##f, literal)
#define OVER(n) (R(1.0) / (REAL)(n))
#define ONE_BITS ((SIGNED)BIAS << FRACTION)

// From the constant term up. float32 takes the first few.
constant REAL SINE[] = {
    -OVER(6), OVER(120), -OVER(5040), OVER(362880), -OVER(39916800), OVER(6227020800), -OVER(1307674368000)};
constant REAL COSINE[] = {
    R(1.0), -OVER(2), OVER(24), -OVER(720), OVER(40320), -OVER(3628800), OVER(479001600), -OVER(87178291200),
    OVER(20922789888000)};
constant REAL EXP_TERMS[] = {
    R(1.0), R(1.0), OVER(2), OVER(6), OVER(24), OVER(120), OVER(720), OVER(5040), OVER(40320), OVER(362880),
    OVER(3628800), OVER(39916800), OVER(479001600), OVER(6227020800)};
#if WIDTH == 32
// A minimax fit of (log(1 + f) - f) / f^2.
constant REAL LOGARITHM[] = {
    -0.4999999f, 0.3333395f, -0.25001755f, 0.19962071f, -0.16570514f, 0.14917989f, -0.14307483f, 0.08734751f};
#else
constant REAL ODD_TERMS[] = {
    OVER(3), OVER(5), OVER(7), OVER(9), OVER(11), OVER(13), OVER(15), OVER(17), OVER(19), OVER(21)};
#endif

#define POLYNOMIAL(sum, x, coefficients, terms) \
    Real sum = coefficients[(terms) - 1];       \
    UNROLL for (int term = (terms) - 2; term >= 0; term--) sum = MAD(sum, x, coefficients[term])

#if WIDTH == 32
// Newton's iteration from a guess at the bits. It is finite at 0.
INLINE Real inverse_root(const Real x)
{
    const Real halved = 0.5f * x;
    Real y = REAL_OF(0x5f375a86 - (BITS_OF(x) >> 1 & 0x3fffffff));
    UNROLL for (int k = 0; k < 3; k++) y = y * MAD(-halved * y, y, 1.5f);
    return y;
}

INLINE Real root(const Real x) { return x * inverse_root(x); }

INLINE Real quotient(const Real x, const Real y)
{
    const Real factor = inverse_root(y);
    return x * factor * factor;
}

// log(1 + f), for 1 + f within a factor of sqrt(2) of 1.
INLINE Real log_near_one(const Real f)
{
    POLYNOMIAL(rest, f, LOGARITHM, 8);
    return MAD(f * f, rest, f);
}
#else
INLINE Real inverse_root(const Real x) { return 1.0 / sqrt(x); }
INLINE Real root(const Real x) { return sqrt(x); }
INLINE Real quotient(const Real x, const Real y) { return x / y; }

// atanh(s) - s, for |s| up to 0.172.
INLINE Real atanh_excess(const Real s)
{
    const Real square = s * s;
    POLYNOMIAL(rest, square, ODD_TERMS, 10);
    return s * square * rest;
}

INLINE Real log_near_one(const Real f)
{
    const Real s = f / (2.0 + f);
    return 2.0 * (s + atanh_excess(s));
}
#endif

// log(x) of a positive normal number. `excess` is x - 1, which near 1 may have more digits than x.
INLINE Real log_with(const Real x, const Real excess, const bool has_excess)
{
    const Int exponent = (BITS_OF(x) - OF_WIDTH(0x3f3504f3, 0x3fe6a09e667f3bcdL)) >> FRACTION;
    Real f = REAL_OF(BITS_OF(x) - exponent * ((SIGNED)1 << FRACTION)) - R(1.0);
    if (has_excess) f = exponent == 0 ? excess : f;
    return MAD(TO(REAL, LANES, TO(int, LANES, exponent)), R(0.6931471805599453), log_near_one(f));
}

INLINE Real log_of(const Real x) { return log_with(x, x, false); }

// exp(x) for x up to about 0. It is 0 for a NaN. The last product rounds a subnormal result.
INLINE Real exp_of(Real x)
{
    const REAL lowest = OF_WIDTH(-120.0f, -800.0);
    x = x > lowest ? x : (Real)lowest;
    const VEC(int, LANES) twos = TO(int, LANES, x * R(1.4426950408889634) - R(0.5));
    const Real k = TO(REAL, LANES, twos);
    const Real r = x - k * OF_WIDTH(0x1.62ep-1f, 0x1.62e42feep-1) - k * OF_WIDTH(3.1946183e-5f, 1.9082149292705877e-10);
    POLYNOMIAL(near, r, EXP_TERMS, OF_WIDTH(8, 14));
    const Real raised = REAL_OF((TO(SIGNED, LANES, twos) + (BIAS + OF_WIDTH(64, 256))) << FRACTION);
    return near * raised * OF_WIDTH(0x1p-64f, 0x1p-256);
}

typedef struct { Real x, y; } Pair;

// A point of a circle. The angle's first bit mirrors it in the centre, the second swaps the axes, and the next
// ones choose from -45 to 45 degrees.
INLINE Pair on_circle(const Real radius, const Word angle)
{
    const Real theta = (REAL_OF(angle << 2 >> (WIDTH - FRACTION) | (UNSIGNED)ONE_BITS) - R(1.5)) * R(1.5707963267948966);
    const Real square = theta * theta;
    POLYNOMIAL(rest, square, SINE, OF_WIDTH(4, 7));
    POLYNOMIAL(cosine, square, COSINE, OF_WIDTH(5, 9));
    const Real sine = MAD(theta * square, rest, theta);
    const Real length = REAL_OF(BITS_OF(radius) ^ BITS_OF(angle & (UNSIGNED)1 << (WIDTH - 1)));
    const Int swaps = BITS_OF(angle << 1) < 0;
    return (Pair){length * (swaps ? sine : cosine), length * (swaps ? cosine : sine)};
}
