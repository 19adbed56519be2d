// Roots, powers, logarithms, and circular and hyperbolic functions of complex numbers. Special values
// and branch cuts are those of C99's Annex G, except where NumPy has a formula of its own.
//
// A template that comes after math/complex.h and takes the same macros.

#define LN_2 K(0.693147180559945309417)
#define HALF_PI K(1.57079632679489661923)
#define EXP_LIMIT (sizeof(T) == 4 ? K(88.0) : K(709.0))  // the largest whole x with a finite exp(x)

// Multiplications by i and -i that keep infinities and the signs of zeros.
INLINE C F(complex_times_i)(const C z) { return (C)(-z.s1, z.s0); }
INLINE C F(complex_over_i)(const C z) { return (C)(z.s1, -z.s0); }

// exp(i * angle)
INLINE C F(complex_unit)(const T angle) { return (C)(cos(angle), sin(angle)); }

static C F(complex_sqrt)(const C z)
{
    if (isinf(z.s1)) return (C)(INFINITY, z.s1);
    if (F(complex_is_zero)(z)) return (C)(0, z.s1);
    // The smaller part of the root comes from a division, because |z| - |x| would cancel.
    const T scale = F(complex_safe_scale)(z);
    const T larger = sqrt((fabs(z.s0) * scale + F(complex_absolute)(z * scale)) / 2) / sqrt(scale);
    const T smaller = fabs(z.s1) / (2 * larger);
    return z.s0 < 0 ? (C)(smaller, copysign(larger, z.s1)) : (C)(larger, copysign(smaller, z.s1));
}

// Exponentials

// unit * weight * exp(x) for x > EXP_LIMIT, where a part may be finite although exp(x) is not.
// Three finite factors make even a subnormal overflow, and leave a zero as it is.
static C F(complex_grow)(const C unit, const T weight, const T x)
{
    const T second = fmin(x - EXP_LIMIT, EXP_LIMIT), third = fmin(x - EXP_LIMIT - second, EXP_LIMIT);
    return unit * (weight * exp(EXP_LIMIT)) * exp(second) * exp(third);
}

static C F(complex_exp)(const C z)
{
    const T x = z.s0, y = z.s1;
    if (y == 0) return (C)(exp(x), y);
    if (isinf(x) && !isfinite(y)) return x > 0 ? (C)(x, NAN) : (C)(0, copysign(K(0.0), y));
    const C unit = F(complex_unit)(y);
    return x > EXP_LIMIT ? F(complex_grow)(unit, 1, x) : unit * exp(x);
}

// The real exp2 is spared the rounding of x * ln 2, which exp would magnify. Most of a large x is
// applied last, because a part may be finite although the modulus is not.
static C F(complex_exp2)(const C z)
{
    const T beyond = 4096;  // past every float's range
    if (!(fabs(z.s0) < beyond && isfinite(z.s1))) return F(complex_exp)(z * LN_2);
    const int later = max((int)z.s0 - 64, 0);
    const C start = F(complex_unit)(z.s1 * LN_2) * exp2(z.s0 - later);
    return (C)(ldexp(start.s0, later), ldexp(start.s1, later));
}

// NumPy's formula, in which cos(y) - 1 is -2 sin(y / 2)^2 so that it does not cancel.
static C F(complex_expm1)(const C z)
{
    const C unit = F(complex_unit)(z.s1);
    const T sine = sin(z.s1 / 2);
    return (C)(expm1(z.s0) * unit.s0 - 2 * sine * sine, exp(z.s0) * unit.s1);
}

// Logarithms

// a^2 + b^2 - 1 for a >= b >= 0. Near the unit circle the leading terms cancel exactly, and what is
// left is mostly the rounding errors of the squares, so these are added without an error of their own.
static T F(complex_norm_minus_one)(const T a, const T b)
{
    const T aa = a * a, bb = b * b;
    const T leading = aa < K(0.5) ? (aa - K(0.5)) + (bb - K(0.5)) : (aa - 1) + bb;
    const T aa_error = fma(a, a, -aa), bb_error = fma(b, b, -bb);
    const T errors = aa_error + bb_error, bb_share = errors - aa_error;
    return leading + errors + ((aa_error - (errors - bb_share)) + (bb_error - bb_share));
}

// log |z|
static T F(complex_log_modulus)(const C z)
{
    const T scale = F(complex_safe_scale)(z), modulus = F(complex_absolute)(z * scale);
    if (modulus > K(0.5) && modulus < 2) {
        const T a = fabs(z.s0), b = fabs(z.s1);
        return log1p(F(complex_norm_minus_one)(fmax(a, b), fmin(a, b))) / 2;
    }
    return scale == 1 ? log(modulus) : log(modulus) - log(scale);
}

static C F(complex_log)(const C z) { return (C)(F(complex_log_modulus)(z), atan2(z.s1, z.s0)); }
INLINE C F(complex_log2)(const C z) { return F(complex_log)(z) * K(1.44269504088896340736); }
INLINE C F(complex_log10)(const C z) { return F(complex_log)(z) * K(0.434294481903251827651); }

// NumPy's formula, except near 0, where the digits that 1 + x loses are put back to first order.
static C F(complex_log1p)(const C z)
{
    const C w = (C)(1 + z.s0, z.s1);
    const T modulus = F(complex_absolute)(w), angle = atan2(w.s1, w.s0);
    if (!(modulus > K(0.25) && modulus < 4)) return (C)(log(modulus), angle);
    const T lost = z.s0 - (w.s0 - 1);
    return (C)(F(complex_log_modulus)(w) + lost * (w.s0 / (modulus * modulus)), angle);
}

// Powers

// The product that NumPy's powers are made of: unlike that of its multiply, it is not fused.
INLINE C F(complex_product)(const C a, const C b)
{
    return (C)(a.s0 * b.s0 - a.s1 * b.s1, a.s0 * b.s1 + a.s1 * b.s0);
}

// An infinite z as a finite number in the same direction; any other with zeros for its NaNs.
static C F(complex_direction)(const C z)
{
    if (F(complex_has_inf)(z)) return copysign((C)((T)isinf(z.s0), (T)isinf(z.s1)), z);
    return (C)(isnan(z.s0) ? 0 : z.s0, isnan(z.s1) ? 0 : z.s1);
}

// C's product, which is infinite if a factor or a term is, even where the formula gives two NaNs.
static C F(complex_c99_product)(const C a, const C b)
{
    const C plain = F(complex_product)(a, b);
    if (!isnan(plain.s0) || !isnan(plain.s1)) return plain;
    const int infinite = F(complex_has_inf)(a) || F(complex_has_inf)(b) ||
                         F(complex_has_inf)(a * b.s0) || F(complex_has_inf)(a * b.s1);
    if (!infinite) return plain;
    return F(complex_product)(F(complex_direction)(a), F(complex_direction)(b)) * (T)INFINITY;
}

// Repeated squaring. The first three powers skip the factor 1, whose zero would make NaN of an infinity.
static C F(complex_whole_power)(C z, const int n)
{
    if (n == 1) return z;
    if (n == 2) return F(complex_product)(z, z);
    if (n == 3) return F(complex_product)(z, F(complex_product)(z, z));
    C result = (C)(1, 0);
    for (uint bits = abs(n); bits; bits >>= 1) {
        if (bits & 1) result = F(complex_product)(result, z);
        z = F(complex_product)(z, z);
    }
    return n < 0 ? F(complex_divide)((C)(1, 0), result) : result;
}

static C F(complex_power)(const C a, const C b)
{
    if (F(complex_is_zero)(b)) return (C)(1, 0);
    if (F(complex_is_zero)(a)) return b.s0 > 0 ? (C)(0) : (C)(NAN);
    if (b.s1 == 0 && fabs(b.s0) < 100 && b.s0 == trunc(b.s0)) return F(complex_whole_power)(a, (int)b.s0);
    return F(complex_exp)(F(complex_c99_product)(b, F(complex_log)(a)));
}

// Hyperbolic and circular functions

// (cosh(x) * unit.s0, sinh(x) * unit.s1), whose parts may be finite although cosh(x) is not.
static C F(complex_hyperbola)(const T x, const C unit)
{
    if (fabs(x) > EXP_LIMIT) return F(complex_grow)(unit * (C)(1, sign(x)), K(0.5), fabs(x));
    return (C)(cosh(x), sinh(x)) * unit;
}

static C F(complex_cosh)(const C z)
{
    if (isinf(z.s0) && !isfinite(z.s1)) return (C)(INFINITY, NAN);
    if (z.s0 == 0 && !isfinite(z.s1)) return (C)(NAN, 0);
    if (isnan(z.s0) && z.s1 == 0) return z;
    return F(complex_hyperbola)(z.s0, F(complex_unit)(z.s1));
}

static C F(complex_sinh)(const C z)
{
    if (isinf(z.s0) && !isfinite(z.s1)) return (C)(INFINITY, NAN);
    if (z.s0 == 0 && !isfinite(z.s1)) return (C)(z.s0, NAN);
    if (isnan(z.s0) && z.s1 == 0) return z;
    return F(complex_hyperbola)(z.s0, F(complex_unit)(z.s1).s10).s10;
}

// The denominator is a sum of squares, because cosh(2x) + cos(2y) cancels near the poles.
static C F(complex_tanh)(const C z)
{
    const T x = z.s0, y = z.s1;
    if (y == 0) return (C)(tanh(x), y);
    if (!isfinite(y)) return isinf(x) ? copysign((C)(1, 0), z) : (C)(x == 0 ? x : NAN, NAN);
    const C unit = F(complex_unit)(y);
    if (fabs(x) > LIMIT(MANT_DIG) / 2) {  // the real part rounds to 1, and sinh(x)^2 may overflow
        const T decay = exp(-fabs(x));
        return (C)(sign(x), 4 * unit.s0 * unit.s1 * decay * decay);
    }
    const T sine = sinh(x), square = sine * sine;
    return (C)(sine * sqrt(1 + square), unit.s0 * unit.s1) / (square + unit.s0 * unit.s0);
}

INLINE C F(complex_cos)(const C z) { return F(complex_cosh)(F(complex_times_i)(z)); }
INLINE C F(complex_sin)(const C z) { return F(complex_times_i)(F(complex_sinh)(F(complex_over_i)(z))); }
INLINE C F(complex_tan)(const C z) { return F(complex_over_i)(F(complex_tanh)(F(complex_times_i)(z))); }

// Their inverses

// What arcsin and arccos share: Re sqrt(1 - z^2), which with x forms the legs of their real angle, and
// the size of their imaginary part. Kahan's products of sqrt(1 - z) and sqrt(1 + z) never cancel.
static C F(complex_arc)(const C z)
{
    const T x = fabs(z.s0), y = fabs(z.s1);
    if (x == 0 && isnan(y)) return (C)(1, y);
    if (fmax(x, y) > 1 / LIMIT(EPSILON)) return (C)(y, F(complex_log_modulus)(z) + LN_2);
    if (y < (1 - x) * LIMIT(EPSILON)) {  // the roots would halve y, and so lose a subnormal
        const T leg = sqrt((1 - x) * (1 + x));
        return (C)(leg, y / leg);
    }
    const C p = F(complex_sqrt)((C)(1 - x, y)), q = F(complex_sqrt)((C)(1 + x, y));
    return (C)(p.s0 * q.s0 + p.s1 * q.s1, asinh(p.s0 * q.s1 + p.s1 * q.s0));
}

static C F(complex_arcsin)(const C z)
{
    const C arc = F(complex_arc)(z);
    return (C)(atan2(z.s0, arc.s0), copysign(arc.s1, z.s1));
}

static C F(complex_arccos)(const C z)
{
    const C arc = F(complex_arc)(z);
    return (C)(atan2(arc.s0, z.s0), -copysign(arc.s1, z.s1));
}

static C F(complex_arccosh)(const C z) { return copysign(F(complex_arccos)(z).s10, (C)(1, z.s1)); }
INLINE C F(complex_arcsinh)(const C z) { return F(complex_arcsin)(z.s10).s10; }

// log((1 + z) / (1 - z)) / 2, worked out in the first quadrant.
static C F(complex_arctanh)(const C z)
{
    const T x = fabs(z.s0), y = fabs(z.s1);
    if (F(complex_has_inf)(z) || (x == 0 && isnan(y))) return copysign((C)(0, isnan(y) ? y : HALF_PI), z);
    if (F(complex_has_nan)(z)) return (C)(NAN);
    if (fmax(x, y) > 1 / LIMIT(EPSILON)) {  // 1 / z + i pi / 2
        const T radius = F(complex_absolute)(z / 2);
        return copysign((C)(x / 4 / radius / radius, HALF_PI), z);
    }
    const T angle = atan2(2 * y, (1 - x) * (1 + x) - y * y) / 2;
    if (x == 1 && y < LIMIT(EPSILON)) return copysign((C)((LN_2 - log(y)) / 2, angle), z);  // y^2 may vanish
    return copysign((C)(log1p(4 * x / ((1 - x) * (1 - x) + y * y)) / 4, angle), z);
}

INLINE C F(complex_arctan)(const C z) { return F(complex_arctanh)(z.s10).s10; }

#undef LN_2
#undef HALF_PI
#undef EXP_LIMIT
