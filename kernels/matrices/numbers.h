// Real or complex numbers, LANES at a time. A condition is a Whole that is not 0.

#define INTEGER_float int
#define INTEGER_double long
#define INTEGER CAT(INTEGER_, REAL)
#define LIMIT_float(name) FLT_##name
#define LIMIT_double(name) DBL_##name
#define LIMIT(name) CAT(LIMIT_, REAL)(name)
#define BIAS (LIMIT(MAX_EXP) - 1)
#define FRACTION_BITS (LIMIT(MANT_DIG) - 1)

typedef VEC(REAL, LANES) Real;
#define FOR_LANES _Pragma("unroll 1") for (int lane = 0; lane < LANES; lane++)
#if LANES == 1
typedef int Whole, Place;
#define PLACE_IN(x, lane) (x)
#define REAL_IN(x, lane) (x)
#define WHOLE_IN(x, lane) (x)
#define ANY(condition) ((condition) != 0)
#else
typedef VEC(INTEGER, LANES) Whole;
typedef Real Place;  // of a row or a column; Oclgrind miscounts integers that a comparison picks
#define PLACE_IN(x, lane) ((int)REAL_IN(x, lane))
#define REAL_IN(x, lane) LANE(REAL, x, lane)
#define WHOLE_IN(x, lane) LANE(INTEGER, x, lane)
#define ANY(condition) any(AS(INTEGER, LANES, (condition) ? (Real)(-1) : (Real)0))  // Oclgrind loses the sign
#endif

// The floor of log2 |x|; -BIAS for zero and subnormals, and BIAS + 1 if x is not finite.
INLINE Whole exponent_of(const Real x) { return (Whole)(AS(INTEGER, LANES, fabs(x)) >> FRACTION_BITS) - BIAS; }

// For the exponent of a normal number.
INLINE Real power_of_two(const Whole k) { return AS(REAL, LANES, TO(INTEGER, LANES, k + BIAS) << FRACTION_BITS); }

// x * 2^k, in a few instructions. k counts up to twice the exponent of a normal number.
INLINE Real real_scaled(const Real x, const Whole k)
{
    const Whole bounded = clamp(k, (Whole)(2 - 2 * BIAS), (Whole)(2 * BIAS)), first = bounded >> 1;
    return x * power_of_two(first) * power_of_two(bounded - first);
}

#if COMPLEX
typedef VEC(REAL, 2) Element;
typedef struct { Real re, im; } Number;
#define NUMBER_OF(re, im) ((Number){re, im})

INLINE Element lane_of(private Number *x, const int lane)
{
    return (Element)(REAL_IN(x->re, lane), REAL_IN(x->im, lane));
}

INLINE void set_lane(private Number *x, const int lane, const Element element)
{
    REAL_IN(x->re, lane) = element.s0;
    REAL_IN(x->im, lane) = element.s1;
}

INLINE Real size_of(const Number x) { return fabs(x.re) + fabs(x.im); }
INLINE Whole is_finite(const Number x) { return (fabs(x.re) <= LIMIT(MAX)) & (fabs(x.im) <= LIMIT(MAX)); }
INLINE Real inner(const Number x, const Number y) { return x.re * y.re + x.im * y.im; }

INLINE Number product(const Number x, const Number y)
{
    return NUMBER_OF(x.re * y.re - x.im * y.im, x.re * y.im + x.im * y.re);
}

INLINE Number minus_product(const Number sum, const Number x, const Number y)
{
    return NUMBER_OF(sum.re - x.re * y.re + x.im * y.im, sum.im - x.re * y.im - x.im * y.re);
}

// The square of y must be in range. x / x is exactly 1, fused or not, so that equal rows cancel.
INLINE Number quotient(const Number x, const Number y)
{
    const Real square = inner(y, y), one = x.im * y.re, other = x.re * y.im;
    return NUMBER_OF(inner(x, y) / square, (one == other ? (Real)0 : one - other) / square);
}
#else
typedef REAL Element;
typedef struct { Real re; } Number;
#define NUMBER_OF(re, im) ((Number){re})

INLINE Element lane_of(private Number *x, const int lane) { return REAL_IN(x->re, lane); }
INLINE void set_lane(private Number *x, const int lane, const Element element) { REAL_IN(x->re, lane) = element; }
INLINE Real size_of(const Number x) { return fabs(x.re); }
INLINE Whole is_finite(const Number x) { return fabs(x.re) <= LIMIT(MAX); }
INLINE Real inner(const Number x, const Number y) { return x.re * y.re; }
INLINE Number product(const Number x, const Number y) { return (Number){x.re * y.re}; }
INLINE Number minus_product(const Number sum, const Number x, const Number y) { return (Number){sum.re - x.re * y.re}; }
INLINE Number quotient(const Number x, const Number y) { return (Number){x.re / y.re}; }
#endif

// Lanes are picked only from a copy of a function's result: otherwise Oclgrind cannot inline that function.
#define COPY_OF(x) NUMBER_OF((x).re, (x).im)

INLINE Number from_real(const Real x) { return NUMBER_OF(x, (Real)0); }
INLINE Number conjugate(const Number x) { return NUMBER_OF(x.re, -x.im); }
INLINE Number difference(const Number x, const Number y) { return NUMBER_OF(x.re - y.re, x.im - y.im); }
INLINE Number times(const Number x, const Real y) { return NUMBER_OF(x.re * y, x.im * y); }
INLINE Number over(const Number x, const Real y) { return NUMBER_OF(x.re / y, x.im / y); }
INLINE Number scaled(const Number x, const Whole k) { return NUMBER_OF(real_scaled(x.re, k), real_scaled(x.im, k)); }
INLINE Number without_negative_zeros(const Number x) { return NUMBER_OF(x.re + (Real)0, x.im + (Real)0); }

INLINE Number chosen(const Whole condition, const Number x, const Number y)
{
    return NUMBER_OF(condition ? x.re : y.re, condition ? x.im : y.im);
}

// Whether x is the better pivot. A NaN is the best, so that it is not taken for a column of zeros.
INLINE Whole outweighs(const Number x, const Number y)
{
    const Real size = size_of(x);
    return (size > size_of(y)) | (size != size);
}
