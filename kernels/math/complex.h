// Arithmetic and order of complex numbers. The formulas are NumPy's, so that infinities, NaNs and
// the signs of zeros come out the same. See template.h. primitives/map/pairs.py has the commonest of
// them for vectors, with the same bits.

INLINE C F(complex_join)(const T real, const T imag) { return (C)(real, imag); }
INLINE int F(complex_has_nan)(const C z) { return isnan(z.s0) || isnan(z.s1); }
INLINE int F(complex_has_inf)(const C z) { return isinf(z.s0) || isinf(z.s1); }
INLINE int F(complex_is_zero)(const C z) { return z.s0 == 0 && z.s1 == 0; }
INLINE T F(complex_larger_part)(const C z) { return fmax(fabs(z.s0), fabs(z.s1)); }

// At the width that gives a vector's bits; see mended.h.
#define COMPLEX_MODULUS(real, z) CUT_BACK(1, (hypot(FILLED_OUT(real, 1, z.s0), FILLED_OUT(real, 1, z.s1))))
INLINE T F(complex_absolute)(const C z) { return COMPLEX_MODULUS(T, z); }

// An even power of two to multiply z by, so that twice its modulus is finite and is not subnormal.
INLINE T F(complex_safe_scale)(const C z)
{
    const T size = F(complex_larger_part)(z);
    return size > LIMIT(MAX) / 4 ? K(0.25) : size < 2 * LIMIT(MIN) ? K(0x1p64) : 1;
}

// Fused as in NumPy's vector loops. That decides whether two products that overflow give inf or NaN.
INLINE C F(complex_multiply)(const C a, const C b)
{
    return (C)(fma(a.s0, b.s0, -(a.s1 * b.s1)), fma(a.s0, b.s1, a.s1 * b.s0));
}

INLINE C F(complex_square)(const C z) { return F(complex_multiply)(z, z); }

// Smith's method: the ratio of the divisor's parts stands in for their squares, which could overflow.
INLINE C F(complex_smith)(const C a, const C b)
{
    if (fabs(b.s0) >= fabs(b.s1)) {
        const T ratio = b.s1 / b.s0;
        return (C)(a.s0 + a.s1 * ratio, a.s1 - a.s0 * ratio) * (1 / (b.s0 + b.s1 * ratio));
    }
    const T ratio = b.s0 / b.s1;
    return (C)(a.s0 * ratio + a.s1, a.s1 * ratio - a.s0) * (1 / (b.s1 + b.s0 * ratio));
}

// Unlike NumPy's, it scales operands at the ends of the range, whose sums or reciprocals would overflow.
static C F(complex_divide)(const C a, const C b)
{
    if (F(complex_is_zero)(b)) return a * (T)INFINITY;
    const T a_scale = F(complex_safe_scale)(a), b_scale = F(complex_safe_scale)(b);
    if (a_scale == 1 && b_scale == 1) return F(complex_smith)(a, b);
    return F(complex_smith)(a * a_scale, b * b_scale) * (b_scale / a_scale);
}

// Not divide(1, z), which has other signs of zeros and an infinite part at z = 0.
static C F(complex_reciprocal)(const C given)
{
    const T scale = F(complex_larger_part)(given) > LIMIT(MAX) / 2 ? K(0.5) : 1;
    const C z = given * scale;
    if (fabs(z.s0) >= fabs(z.s1)) {
        const T ratio = z.s1 / z.s0;
        return (C)(1, -ratio) / (z.s0 + z.s1 * ratio) * scale;
    }
    const T ratio = z.s0 / z.s1;
    return (C)(ratio, -1) / (z.s1 + z.s0 * ratio) * scale;
}

// z / |z|. One infinite part sets the direction, even beside a NaN.
static C F(complex_sign)(const C z)
{
    if (isinf(z.s0)) return isinf(z.s1) ? (C)(NAN) : (C)(sign(z.s0), 0);
    if (isinf(z.s1)) return (C)(0, sign(z.s1));
    if (F(complex_is_zero)(z)) return (C)(0);
    const C scaled = z * F(complex_safe_scale)(z);
    return scaled / F(complex_absolute)(scaled);
}

// By the real part, then the imaginary part. A NaN anywhere makes the comparison false.
// With operators in place of the built-in functions, Oclgrind returns 255 for true.
INLINE int F(complex_less)(const C a, const C b)
{
    return isequal(a.s0, b.s0) ? isless(a.s1, b.s1) : isless(a.s0, b.s0) && isordered(a.s1, b.s1);
}

INLINE int F(complex_less_equal)(const C a, const C b)
{
    return isequal(a.s0, b.s0) ? islessequal(a.s1, b.s1) : isless(a.s0, b.s0) && isordered(a.s1, b.s1);
}

// All four return the first argument on a tie, and when both have a NaN.
INLINE C F(complex_maximum)(const C a, const C b)
{
    return F(complex_has_nan)(a) || F(complex_less_equal)(b, a) ? a : b;
}

INLINE C F(complex_minimum)(const C a, const C b)
{
    return F(complex_has_nan)(a) || F(complex_less_equal)(a, b) ? a : b;
}

INLINE C F(complex_fmax)(const C a, const C b)
{
    return F(complex_has_nan)(b) || F(complex_less_equal)(b, a) ? a : b;
}

INLINE C F(complex_fmin)(const C a, const C b)
{
    return F(complex_has_nan)(b) || F(complex_less_equal)(a, b) ? a : b;
}
