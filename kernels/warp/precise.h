// Numbers of 48 bits or more: doubles if the device has DOUBLES, and else pairs of floats. They need FP_CONTRACT OFF.

#if DOUBLES
typedef double Precise;
#define PRECISE(x) ((double)(x))
#define PRECISE_BITS(bits) as_double(bits)
#define LEADING(x) (x)

INLINE Precise plus_product(const Precise sum, const Precise a, const Precise b) { return sum + a * b; }
#else
typedef float2 Precise;  // their sum
#define PRECISE(x) ((float2)((float)(x), isfinite((float)(x)) ? (float)((x) - (__typeof__(x))(float)(x)) : 0.0f))
#define PRECISE_BITS(bits) floats_of(bits)
#define LEADING(x) (x).s0

INLINE Precise plus_product(const Precise sum, const Precise a, const Precise b)
{
    const float term = fma(a.s0, b.s0, 0.0f), total = sum.s0 + term, taken = total - sum.s0;
    const float errors = fma(a.s0, b.s0, -term) + (a.s0 * b.s1 + a.s1 * b.s0) + sum.s1;
    return (Precise)(total, isfinite(total) ? ((sum.s0 - (total - taken)) + (term - taken)) + errors : 0);
}
#endif
