// Single instructions of NVIDIA's that its compiler does not find by itself. None changes a result.
//
// Macros
//   ASSEMBLY  if defined, the compute capability, which is at least 80

#ifdef ASSEMBLY
// The compiler would shift, and then mask.
INLINE uint4 permuted_bytes(const uint word)
{
    uint4 bytes;
    UNROLL for (uint k = 0; k < 4; k++) {
        uint byte;
        __asm__("prmt.b32 %0, %1, 0, %2;" : "=r"(byte) : "r"(word), "r"(0x4440 + k));
        LANE(uint, bytes, k) = byte;
    }
    return bytes;
}
#undef BYTES_OF
#define BYTES_OF permuted_bytes

// A load that keeps nothing else out of the cache, and fetches its neighbours.
#define READ_ONCE "ld.global.nc.L1::evict_first.L2::256B"

// Half to even, saturated, and 0 for NaN.
#define DEFINE_ROUNDED_BYTES(n)                                                             \
    INLINE uint##n rounded_bytes##n(float##n x)                                             \
    {                                                                                       \
        uint##n bytes;                                                                      \
        UNROLL for (int k = 0; k < n; k++) {                                                \
            uint byte;                                                                      \
            __asm__("cvt.rni.sat.u8.f32 %0, %1;" : "=r"(byte) : "f"(LANE(float, x, k)));    \
            LANE(uint, bytes, k) = byte;                                                    \
        }                                                                                   \
        return bytes;                                                                       \
    }
DEFINE_ROUNDED_BYTES(1) DEFINE_ROUNDED_BYTES(2) DEFINE_ROUNDED_BYTES(4) DEFINE_ROUNDED_BYTES(8) DEFINE_ROUNDED_BYTES(16)
#undef SMALL_INTEGER
#define SMALL_INTEGER(type, n, x, low, high) \
    (high == 255 ? TO(type, n, CAT(rounded_bytes, n)(x)) : CLAMPED_INTEGER(type, n, x, low, high))
#endif

// The four bytes that follow the first `skip % 4` of two words.
INLINE uint word_after(const uint low, const uint high, const uint skip)
{
#ifdef ASSEMBLY
    uint word;
    __asm__("prmt.b32.f4e %0, %1, %2, %3;" : "=r"(word) : "r"(low), "r"(high), "r"(skip));
    return word;
#else
    return upsample(high, low) >> skip * 8 % 32;
#endif
}
