// The pieces of a stencil's LOAD, COMBINE and STORE, which primitives/stencil/cells.py composes.

// The bits of floats as signed integers in the same order, and back again. A NaN becomes `nan`, at either end.
#define REORDERED(type, n, x, largest) \
    TO(type, n, (x) ^ ((x) >> (VEC(type, n))(8 * sizeof(type) - 1) & (VEC(type, n))(largest)))
#define KEY(type, n, x, largest, infinity, nan) \
    TO(type, n, ((x) & (VEC(type, n))(largest)) > (VEC(type, n))(infinity) ? (VEC(type, n))(nan) : REORDERED(type, n, x, largest))

#define SUM(a, b) ((a) + (b))
#define LEAST(a, b) ((b) < (a) ? (b) : (a))
#define GREATEST(a, b) ((b) > (a) ? (b) : (a))
#define LEAST_REAL(a, b) ((b) < (a) || (b) != (b) ? (b) : (a))
#define GREATEST_REAL(a, b) ((b) > (a) || (b) != (b) ? (b) : (a))

// Before a sum is truncated. One that misses an integer by no more than its rounding errors reaches it.
#define NUDGED(type, x, slack) ((x) + LEAST(GREATEST((x) * (slack), (type)-0.0625f), (type)0.0625f))

// An integer plus a fraction between -1 and 1, truncated.
#define TOWARD_ZERO(n, x, fraction) \
    ((fraction) < 0 ? ((x) > 0 ? (x) - 1 : (x)) : (fraction) > 0 ? ((x) < 0 ? (x) + 1 : (x)) : (x))

// A sum of 8- or 16-bit integers over p.size, toward zero. The estimate in floats is off by at most 1.
#define ESTIMATE(n, x) TO(int, n, TO(float, n, x) * VALUE(float, p.divisor))
#define AS_MASK(n, condition) ((condition) ? (VEC(int, n))(-1) : (VEC(int, n))0)
#define MEAN_OF_POSITIVE(n, x) \
    (ESTIMATE(n, x) + AS_MASK(n, (x) < ESTIMATE(n, x) * (int)p.size) - AS_MASK(n, (x) - (int)p.size >= ESTIMATE(n, x) * (int)p.size))
#define MEAN_OF_SIGNED(n, x) ((x) < 0 ? -MEAN_OF_POSITIVE(n, -(x)) : MEAN_OF_POSITIVE(n, x))

// A 64-bit integer as its high and low words, so that sums of them have room.
typedef long2 words, words1;
#define WORDS_OF(x) ((words)((long)((x) >> 32), (long)((x) & 0xffffffff)))

// Toward zero, for a sum that may have a fraction besides.
INLINE ulong mean_of_words(const words sum, const long size, const bool has_fraction)
{
    const long upper = sum.s0 + (sum.s1 >> 32), high = upper / size - (upper % size < 0);
    const long rest = ((upper - high * size) << 32) + (sum.s1 & 0xffffffff), low = rest / size;
    return ((ulong)high << 32) + low + (high < 0 && (has_fraction || rest % size));
}

#ifdef cl_khr_fp64
// The same for weighted sums: two doubles, of which the second has what the first has rounded away.
typedef double2 doubles, doubles1;
#define DOUBLES_OF(x) ((doubles)((double)((x) >> 32) * 0x1p32, (double)((x) & 0xffffffff)))

INLINE doubles plus_product(const doubles sum, const double weight, const double x)
{
    const double term = fma(weight, x, 0.0), total = sum.s0 + term, taken = total - sum.s0;
    if (!isfinite(total)) return (doubles)(total, 0);
    return (doubles)(total, sum.s1 + ((sum.s0 - (total - taken)) + (term - taken)) + fma(weight, x, -term));
}

INLINE ulong mean_of_doubles(const doubles sum, const long size)
{
    if (!(fabs(sum.s1) < 0x1p62)) return 1UL << 63;
    return mean_of_words((words)(sum.s0 * 0x1p-32, floor(sum.s1)), size, sum.s1 != floor(sum.s1));
}

// Toward zero, and modulo 2^64.
INLINE ulong whole_of(const doubles sum, const double slack)
{
    const double total = sum.s0 + sum.s1, rest = sum.s1 - (total - sum.s0);
    if (fabs(total) < 0x1p52) return (long)NUDGED(double, total, slack);
    if (!(fabs(total) < 0x1p94)) return 1UL << 63;
    const double high = floor(total * 0x1p-32);
    return ((ulong)(long)high << 32) + (long)(total - high * 0x1p32) + (long)(total > 0 ? floor(rest) : ceil(rest));
}
#endif
