// Element types at any vector width, and the pieces that LOAD and STORE conversions are made of.
//
// In memory a bool is a uchar, a float16 a ushort, and a complex number a cfloat or a cdouble.
// Width 1 is the scalar; complex numbers have no other width.

#define VEC(type, n) CAT(type, n)
#define TO(type, n, x) CAT(convert_, VEC(type, n))(x)
#define TO_SATURATED(type, n, x) CAT(CAT(convert_, VEC(type, n)), _sat)(x)
#define AS(type, n, x) CAT(as_, VEC(type, n))(x)
#define LANE(type, vector, lane) (((private type *)&(vector))[lane])

// VLOAD(n) and VSTORE(n) are vloadn and vstoren. PoCL's own move the elements in pairs.
#define VLOAD(n) VLOAD_(n)  // not through CAT, because PoCL makes `vload` itself a macro
#define VSTORE(n) VSTORE_(n)
#if CLANG_CPU
#define VLOAD_(n) LOAD_WHOLE_##n
#define VSTORE_(n) STORE_WHOLE_##n
#define LOAD_WHOLE(n, i, p)                                                \
    ({                                                                     \
        __typeof__(vload##n(0, p)) loaded_;                                \
        __builtin_memcpy(&loaded_, (p) + (size_t)(i) * n, sizeof loaded_); \
        loaded_;                                                           \
    })
#define STORE_WHOLE(n, v, i, p)                                                  \
    ({                                                                           \
        const __typeof__(vload##n(0, p)) stored_ = (v);                          \
        (void)__builtin_memcpy((p) + (size_t)(i) * n, &stored_, sizeof stored_); \
    })
#define LOAD_WHOLE_1 vload1
#define LOAD_WHOLE_2(i, p) LOAD_WHOLE(2, i, p)
#define LOAD_WHOLE_3 vload3
#define LOAD_WHOLE_4(i, p) LOAD_WHOLE(4, i, p)
#define LOAD_WHOLE_8(i, p) LOAD_WHOLE(8, i, p)
#define LOAD_WHOLE_16(i, p) LOAD_WHOLE(16, i, p)
#define STORE_WHOLE_1 vstore1
#define STORE_WHOLE_2(v, i, p) STORE_WHOLE(2, v, i, p)
#define STORE_WHOLE_3 vstore3
#define STORE_WHOLE_4(v, i, p) STORE_WHOLE(4, v, i, p)
#define STORE_WHOLE_8(v, i, p) STORE_WHOLE(8, v, i, p)
#define STORE_WHOLE_16(v, i, p) STORE_WHOLE(16, v, i, p)
#else
#define VLOAD_(n) vload##n
#define VSTORE_(n) vstore##n
#endif

// PoCL's rint takes two dozen instructions.
#if CLANG_CPU && defined(__SSE4_1__)
#if __has_builtin(__builtin_elementwise_roundeven)
#undef rint
#define rint __builtin_elementwise_roundeven
#endif
#endif

typedef float2 cfloat, cfloat1;
typedef char char1;
typedef uchar uchar1;
typedef short short1;
typedef ushort ushort1;
typedef int int1;
typedef uint uint1;
typedef long long1;
typedef ulong ulong1;
typedef float float1;
#ifdef cl_khr_fp64
typedef double double1;
typedef double2 cdouble, cdouble1;
#endif

#define convert_char1 convert_char
#define convert_uchar1 convert_uchar
#define convert_short1 convert_short
#define convert_ushort1 convert_ushort
#define convert_int1 convert_int
#define convert_uint1 convert_uint
#define convert_long1 convert_long
#define convert_ulong1 convert_ulong
#define convert_float1 convert_float
#define convert_double1 convert_double
#define convert_cfloat1 convert_float2
#define convert_cdouble1 convert_double2
#define convert_char1_sat convert_char_sat
#define convert_uchar1_sat convert_uchar_sat
#define convert_short1_sat convert_short_sat
#define convert_ushort1_sat convert_ushort_sat
#define convert_int1_sat convert_int_sat
#define convert_uint1_sat convert_uint_sat
#define convert_long1_sat convert_long_sat
#define convert_ulong1_sat convert_ulong_sat
#define as_char1 as_char
#define as_uchar1 as_uchar
#define as_short1 as_short
#define as_ushort1 as_ushort
#define as_int1 as_int
#define as_uint1 as_uint
#define as_long1 as_long
#define as_ulong1 as_ulong
#define as_float1 as_float
#define as_double1 as_double
#define vload1(i, p) ((p)[i])
#define vstore1(v, i, p) ((p)[i] = (v))
#define vload_half1 vload_half
#define vstore_half1_rte vstore_half_rte

// float16 needs no extension when it is converted through private memory.
#define FROM_HALF(n, x) CAT(from_half, n)(x)
#define TO_HALF(real, n, x) CAT(CAT(real, _to_half), n)(x)
#define DEFINE_TO_HALF(real, n)                                  \
    INLINE ushort##n real##_to_half##n(const real##n x)          \
    {                                                            \
        ushort##n bits;                                          \
        vstore_half##n##_rte(x, 0, (private half *)&bits);       \
        return bits;                                             \
    }
#if CLANG_CPU && defined(__F16C__)
// The processor's own conversions, of which PoCL's take only some widths, and those piece by piece.
typedef short Halves8 __attribute__((vector_size(16)));
typedef short Halves16 __attribute__((vector_size(32)));
// If LLVM sees that two floats were halves, it compares the halves instead, one at a time.
#define OPAQUE(x) ({ __auto_type hidden_ = (x); __asm__("" : "+v"(hidden_)); hidden_; })
INLINE float8 from_half8(const ushort8 bits) { return OPAQUE(__builtin_ia32_vcvtph2ps256((Halves8)bits)); }
INLINE ushort8 float_to_half8(const float8 x) { return as_ushort8(__builtin_ia32_vcvtps2ph256(x, 0)); }
#ifdef __AVX512F__
INLINE float16 from_half16(const ushort16 bits)
{
    return OPAQUE(__builtin_ia32_vcvtph2ps512_mask((Halves16)bits, (float16)0, 0xffff, 4));
}
INLINE ushort16 float_to_half16(const float16 x)
{
    return as_ushort16(__builtin_ia32_vcvtps2ph512_mask(x, 0, (Halves16)(short16)0, 0xffff));
}
#else
INLINE float16 from_half16(const ushort16 x) { return (float16)(from_half8(x.lo), from_half8(x.hi)); }
INLINE ushort16 float_to_half16(const float16 x)
{
    return (ushort16)(float_to_half8(x.lo), float_to_half8(x.hi));
}
#endif
#define DEFINE_HALF(n, twice)                                 \
    INLINE float##n from_half##n(const ushort##n x)           \
    {                                                         \
        return from_half##twice((ushort##twice)(x, x)).lo;    \
    }                                                         \
    INLINE ushort##n float_to_half##n(const float##n x)       \
    {                                                         \
        return float_to_half##twice((float##twice)(x, x)).lo; \
    }
DEFINE_HALF(4, 8) DEFINE_HALF(2, 4) DEFINE_HALF(1, 2)
#else
#define DEFINE_HALF(n)                                           \
    INLINE float##n from_half##n(ushort##n bits)                 \
    {                                                            \
        return vload_half##n(0, (const private half *)&bits);    \
    }                                                            \
    DEFINE_TO_HALF(float, n)
DEFINE_HALF(1) DEFINE_HALF(2) DEFINE_HALF(4) DEFINE_HALF(8) DEFINE_HALF(16)
#endif
#ifdef cl_khr_fp64
DEFINE_TO_HALF(double, 1) DEFINE_TO_HALF(double, 2) DEFINE_TO_HALF(double, 4)
DEFINE_TO_HALF(double, 8) DEFINE_TO_HALF(double, 16)
#endif

// Bytes as uints. NVIDIA's compiler cuts them from whole words faster than it converts them.
#define WIDENED(n, x) CAT(WIDENED_, n)(x)
#define WIDENED_1 convert_uint
#define WIDENED_2 convert_uint2
#define WIDENED_4(x) BYTES_OF(as_uint(x))
#define WIDENED_8(bytes) ((uint8)(BYTES_OF(as_uint2(bytes).s0), BYTES_OF(as_uint2(bytes).s1)))
#define WIDENED_16(bytes) ((uint16)(WIDENED_8(as_uint4(bytes).lo), WIDENED_8(as_uint4(bytes).hi)))
#define BYTES_OF(word) ((uint4)(word) >> (uint4)(0, 8, 16, 24) & (uint4)255)

// A comparison gives 1 for a true scalar and -1 for a true lane; this gives 1 for both.
#define TRUTH(n, condition) (TO(uchar, n, condition) & (uchar)1)

// A float to an integer as NumPy casts it: toward zero, then wrapped by the conversion that follows.
// What `whole` cannot hold becomes its lowest value, as on x86.
#define TRUNCATED(real, whole, n, x, limit) \
    TO(whole, n, (fabs(x) < (real)limit ? (x) : (VEC(real, n))(-limit)))

// The same with room for every ulong, where NaN gives 0. Unsigned and saturating conversions are slow.
#define WHOLE(real, n, x)                                                                     \
    TO(long, n, (x) >= (real)0x1p64f ? (VEC(real, n))-1 : (x) >= (real)0x1p63f ? (x) - (real)0x1p64f : \
                (x) >= (real)-0x1p63f ? (x) : isnan(x) ? (VEC(real, n))0 : (VEC(real, n))-0x1p63f)

// Its low 32 bits for float32, without the conversion to long, which is slow.
#define WHOLE_32(n, x) WHOLE_32_(n, x, ((x) - rint((x) * 0x1p-32f) * 0x1p32f))
#define WHOLE_32_(n, x, rest)                                                             \
    TO(int, n, (x) >= 0x1p64f ? (VEC(float, n))-1 : rest >= 0x1p31f ? rest - 0x1p32f : \
               (x) >= -0x1p63f ? rest : (VEC(float, n))0)

#include "math/quotients.h"

// A table's entries at the n indices in the variable i.
#define LOOKED_UP(type, n, table, i) ((VEC(type, n))(CAT(LOOKUPS_, n)(table, i)))
#define LOOKUPS_1(table, i) table[i]
#define LOOKUPS_2(table, i) table[i.s0], table[i.s1]
#define LOOKUPS_4(table, i) LOOKUPS_2(table, i), table[i.s2], table[i.s3]
#define LOOKUPS_8(table, i) LOOKUPS_4(table, i), table[i.s4], table[i.s5], table[i.s6], table[i.s7]
#define LOOKUPS_16(table, i) \
    LOOKUPS_8(table, i), table[i.s8], table[i.s9], table[i.sa], table[i.sb], \
        table[i.sc], table[i.sd], table[i.se], table[i.sf]
