// From a real sum to an integer pixel: round, then saturate. A NaN gives 0.

#define RESCALED(x) ((x) * VALUE(REAL, p.factor) + VALUE(REAL, p.term))

#define HALF_EVEN(x) rint(x)
#define HALF_UP(x) ((x) - floor(x) >= (REAL)0.5f ? floor(x) + 1 : floor(x))

// Weights add up to 1 only to within rounding, so a flat 255 may arrive as 254.99998. A sum that
// close to an integer counts as that integer. The kernel's Params, p, say how close.
#define SUM_SLACK ((REAL)p.roundings * (sizeof(REAL) == 4 ? 0x1p-24f : 0x1p-53f))
#define TOWARD_ZERO(x) (fabs((x) - rint(x)) <= fabs(x) * SUM_SLACK ? rint(x) : trunc(x))

// For a float x and an integer type of 8 or 16 bits. Adding 1.5 * 2^23 rounds half to even and
// leaves the integer in the low bits, which spares the slow conversion unit. The bits are in the
// order of the floats, so they can be clamped.
#define ROUNDER_BITS(n, plus) (VEC(int, n))(0x4b400000 + (int)plus)
#define SMALL_INTEGER CLAMPED_INTEGER
#define CLAMPED_INTEGER(type, n, x, low, high) \
    TO(type, n, min(max(AS(int, n, (x) + 0x1.8p23f), ROUNDER_BITS(n, low)), ROUNDER_BITS(n, high)))
#define ZERO_IF_NAN(x) (FINITE ? (x) : (x) == (x) ? (x) : 0.0f)
