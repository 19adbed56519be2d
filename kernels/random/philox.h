// Philox4x32-10 (Salmon, Moraes, Dror and Shaw): 128 random bits for each value of a counter, LANES at a time.
//
// A call has a key and a salt, which are two words of PCG64's stream. The counter is an index, and then the salt's
// halves, to which are added the number of an attempt and that of a purpose.

typedef VEC(ulong, LANES) Long;
typedef VEC(uint, LANES) Half;
typedef struct { Long x, y; } Block;
typedef struct { ulong key, salt; Long index; } Source;

// A CPU multiplies the lower halves of 64-bit lanes, so there the upper halves are kept, and ignored.
#if LANES == 1
typedef uint Limb;
#define LIMB(x) ((uint)(x))
#define HIGH_LIMB(x, factor) HIGH_WORD(x, factor)
#define LOW_LIMB(x, factor) ((x) * (factor))
#else
typedef Long Limb;
#define LIMB(x) (x)
#define HIGH_LIMB(x, factor) (LOW_LIMB(x, factor) >> 32)
#define LOW_LIMB(x, factor) (WIDENED_LIMB(x) * (ulong)(factor))
#endif
#define WIDENED_LIMB(x) (TO(ulong, LANES, x) & 0xffffffffUL)

#define UPPER(x) TO(uint, LANES, (x) >> 32)
#define LOWER(x) TO(uint, LANES, x)

INLINE Block block_of(const Source source, const uint attempt, const uint purpose)
{
    Limb c0 = LIMB(source.index), c1 = LIMB(source.index >> 32);
    Limb c2 = (uint)source.salt + attempt, c3 = (uint)(source.salt >> 32) + purpose;
    uint k0 = source.key, k1 = source.key >> 32;
    UNROLL for (int pass = 0; pass < 10; pass++) {
        const Limb first = c0, second = c2;
        c0 = HIGH_LIMB(second, 0xCD9E8D57U) ^ c1 ^ (Limb)k0, c1 = LOW_LIMB(second, 0xCD9E8D57U);
        c2 = HIGH_LIMB(first, 0xD2511F53U) ^ c3 ^ (Limb)k1, c3 = LOW_LIMB(first, 0xD2511F53U);
        k0 += 0x9E3779B9, k1 += 0xBB67AE85;
    }
    return (Block){WIDENED_LIMB(c0) << 32 | WIDENED_LIMB(c1), WIDENED_LIMB(c2) << 32 | WIDENED_LIMB(c3)};
}
