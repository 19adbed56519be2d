// The host's float64 parameters, which arrive as their bits, on a device with or without that type.

#ifdef cl_khr_fp64
#define DOUBLE_AS(type, bits) ((type)as_double(bits))
#else
#define DOUBLE_AS(type, bits) floats_of(bits).s0
#endif

// Two floats whose sum has the first 48 bits of the double.
INLINE float2 floats_of(const ulong bits)
{
    const int exponent = (int)(bits >> 52 & 0x7ff) - 1075;
    const ulong fraction = bits & 0xfffffffffffffUL;
    if (exponent == 972) return (float2)(fraction ? NAN : (long)bits < 0 ? -INFINITY : INFINITY, 0);
    const long digits = (long)(fraction | 1UL << 52), high = (digits + (1L << 28)) >> 29;
    const float2 parts = (float2)(ldexp((float)high, exponent + 29), ldexp((float)(digits - (high << 29)), exponent));
    return (long)bits < 0 ? -parts : parts;
}
