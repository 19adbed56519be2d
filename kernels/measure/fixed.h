// Totals that many work-items add to, by integer atomics alone. A sum is an integer of several limbs, the lowest
// first. Whoever makes a limb overflow carries on to the next, so the order of the additions does not matter.
//
// The limbs of a REAL are signed, so that no borrow runs through all of them when it crosses zero. It has an odd
// number of such words, and then one for the infinities among its terms. A NaN counts as both.
//
// Macros
//   PAIRS         whether, on a device with 64-bit atomics, those words are paired in the table: most terms then take one
//   SELDOM_RISES  whether a TOP is read before its atomic. What is read may be stale, and so too low, which does no harm.

#define UPWARD 1
#define DOWNWARD 2
#define SIGNED 0x80000000u  // as a bias, which makes a signed limb overflow as an unsigned one does

#if PAIRS && defined(cl_khr_int64_base_atomics)
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#define PAIRED 1
#else
#define PAIRED 0
#endif

// Adds low + 2^64 high from word k on, or subtracts it.
#define DEFINE_ADD_DIGITS(space)                                                                    \
    INLINE void add_digits_##space(space uint *sum, int k, const int words, ulong low, uint high,   \
                                   const bool negative, const uint bias)                            \
    {                                                                                               \
        for (; k < words && (low | high); k++) {                                                    \
            const uint digit = low;                                                                 \
            low = upsample(high, (uint)(low >> 32)), high = 0;                                      \
            if (!digit) continue;                                                                   \
            const uint old = atomic_add(sum + k, negative ? -digit : digit) ^ bias;                 \
            low += (negative ? old : old + digit) < digit;                                          \
        }                                                                                           \
    }
DEFINE_ADD_DIGITS(local)
DEFINE_ADD_DIGITS(global)

// Adds up to 53 bits to the words of a REAL, from its bit `place` on.
#define ADD_BITS(space, sum, words, bits, place, negative) \
    add_digits_##space(sum, place / 32, words, bits << place % 32, bits >> 32 >> (32 - place % 32), negative, SIGNED)

INLINE void add_bits_local(local uint *sum, const int words, const ulong bits, const uint place, const bool negative)
{
    ADD_BITS(local, sum, words, bits, place, negative);
}

INLINE void add_bits_global(global uint *sum, const int words, const ulong bits, const uint place, const bool negative)
{
#if PAIRED
    ulong digit = bits << place % 64, rest = bits >> 1 >> (63 - place % 64);
    int k = place / 64 * 2;
    for (; k + 1 < words && (digit | rest); k += 2, digit = rest, rest = 0) {
        if (!digit) continue;
        const ulong old = atom_add((global ulong *)(sum + k), negative ? -digit : digit) ^ (ulong)SIGNED << 32;
        rest += (negative ? old : old + digit) < digit;
    }
    if (k < words && digit) atomic_add(sum + k, (uint)(negative ? -digit : digit));
#else
    ADD_BITS(global, sum, words, bits, place, negative);
#endif
}

#define DEFINE_ADD_REAL(space)                                                                      \
    INLINE void add_real_##space(space uint *sum, const int words, const int base, const ulong bits) \
    {                                                                                               \
        const int exponent = bits >> 52 & 0x7ff;                                                    \
        const bool negative = bits >> 63;                                                           \
        ulong digits = bits & 0xfffffffffffffUL;                                                    \
        if (exponent == 0x7ff) {                                                                    \
            atomic_or(sum + words - 1, digits ? UPWARD | DOWNWARD : negative ? DOWNWARD : UPWARD);  \
            return;                                                                                 \
        }                                                                                           \
        const int place = max(exponent, 1) - 1075 - base;                                           \
        digits = (digits | (ulong)(exponent > 0) << 52) >> clamp(-place, 0, 63);                    \
        add_bits_##space(sum, words - 1, digits, max(place, 0), negative);                          \
    }
DEFINE_ADD_REAL(local)
DEFINE_ADD_REAL(global)

#define SHARE_WHOLE(space, at, words, base, x) add_digits_##space(at, 0, words, x, 0, false, 0);
#define SHARE_REAL(space, at, words, base, x) add_real_##space(at, words, base, as_ulong(x));
#define SHARE_TOP(space, at, words, base, x) if (x > (SELDOM_RISES ? *(at) : 0)) atomic_max(at, x);

// From a work-group's own row to the table's.
INLINE void pass_on_WHOLE(global uint *sum, local const uint *own, const int words)
{
    add_digits_global(sum, 0, words, upsample(words > 1 ? own[1] : 0, own[0]), 0, false, 0);
}

INLINE void pass_on_REAL(global uint *sum, local const uint *own, const int words)
{
#pragma unroll 1
    for (int k = 0; k < words - 1; k++)
        if (own[k]) add_bits_global(sum, words - 1, abs((int)own[k]), 32 * k, (int)own[k] < 0);
    if (own[words - 1]) atomic_or(sum + words - 1, own[words - 1]);
}

INLINE void pass_on_TOP(global uint *top, local const uint *own, const int words) { atomic_max(top, *own); }

#define READ_WHOLE(at, words, base) upsample(words > 1 ? (at)[words - 1] : 0, (at)[0])
#define READ_TOP(at, words, base) (at)[0]

#ifdef cl_khr_fp64
// What word k of so many stands for. The lower of a pair has no sign.
INLINE long limb_of(global const uint *sum, const int words, const int k)
{
    return PAIRED && k % 2 == 0 && k + 1 < words ? (long)sum[k] : (long)(int)sum[k];
}

INLINE double READ_REAL(global const uint *sum, const int words, const int base)
{
    const uint infinities = sum[words - 1];
    if (infinities) return infinities == UPWARD ? INFINITY : infinities == DOWNWARD ? -INFINITY : NAN;
    long carry = 0;
    for (int k = 0; k < words - 1; k++) carry = (carry >> 32) + limb_of(sum, words - 1, k);
    const bool negative = (int)carry < 0;
    double size = 0;
    carry = 0;
    for (int k = 0; k < words - 1; k++) {
        carry = (carry >> 32) + (negative ? -1 : 1) * limb_of(sum, words - 1, k);
        size = size * 0x1p-32 + (uint)carry;
    }
    return ldexp(negative ? -size : size, base + 32 * (words - 2));
}
#endif
