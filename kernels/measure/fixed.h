// Totals that many work-items add to, by 32-bit atomics alone. A sum is an integer of several words, the lowest
// first. Whoever makes a word overflow carries on to the next, so the order of the additions does not matter.
// A REAL has one more word, for the infinities among its terms. A NaN counts as both.

#define UPWARD 1
#define DOWNWARD 2

// Adds low + 2^64 high from word k on, or subtracts it.
#define DEFINE_ADD_DIGITS(space)                                                                        \
    INLINE void add_digits_##space(space uint *sum, int k, const int words, ulong low, uint high,       \
                                   const bool negative)                                                 \
    {                                                                                                   \
        for (; k < words && (low | high); k++) {                                                        \
            const uint digit = low;                                                                     \
            low = upsample(high, (uint)(low >> 32)), high = 0;                                          \
            if (!digit) continue;                                                                       \
            const uint old = atomic_add(sum + k, negative ? -digit : digit);                            \
            low += (negative ? old : old + digit) < digit;                                              \
        }                                                                                               \
    }                                                                                                   \
    INLINE void add_real_##space(space uint *sum, const int words, const int base, const ulong bits)    \
    {                                                                                                   \
        const int exponent = bits >> 52 & 0x7ff;                                                        \
        const bool negative = bits >> 63;                                                               \
        ulong digits = bits & 0xfffffffffffffUL;                                                        \
        if (exponent == 0x7ff) {                                                                        \
            atomic_or(sum + words - 1, digits ? UPWARD | DOWNWARD : negative ? DOWNWARD : UPWARD);      \
            return;                                                                                     \
        }                                                                                               \
        const int place = max(exponent, 1) - 1075 - base, shift = max(place, 0) % 32;                   \
        digits = (digits | (ulong)(exponent > 0) << 52) >> clamp(-place, 0, 63);                        \
        add_digits_##space(sum, max(place, 0) / 32, words - 1, digits << shift,                         \
                           digits >> 32 >> (32 - shift), negative);                                     \
    }
DEFINE_ADD_DIGITS(local)
DEFINE_ADD_DIGITS(global)

#define SHARE_WHOLE(space, at, words, base, x) add_digits_##space(at, 0, words, x, 0, false);
#define SHARE_REAL(space, at, words, base, x) add_real_##space(at, words, base, as_ulong(x));
#define SHARE_TOP(space, at, words, base, x) if (x) atomic_max(at, x);

// From a work-group's own row to the table's.
INLINE void pass_on_WHOLE(global uint *sum, local const uint *own, const int words)
{
    ulong carry = 0;
    for (int k = 0; k < words; k++, carry >>= 32) {
        const uint digit = carry += own[k];
        if (digit && atomic_add(sum + k, digit) + digit < digit) carry += 1UL << 32;
    }
}

INLINE void pass_on_REAL(global uint *sum, local const uint *own, const int words)
{
    pass_on_WHOLE(sum, own, words - 1);
    if (own[words - 1]) atomic_or(sum + words - 1, own[words - 1]);
}

INLINE void pass_on_TOP(global uint *top, local const uint *own, const int words) { atomic_max(top, *own); }

#define READ_WHOLE(at, words, base) upsample(words > 1 ? (at)[words - 1] : 0, (at)[0])
#define READ_TOP(at, words, base) (at)[0]

#ifdef cl_khr_fp64
INLINE double READ_REAL(global const uint *sum, const int words, const int base)
{
    const uint infinities = sum[words - 1];
    if (infinities) return infinities == UPWARD ? INFINITY : infinities == DOWNWARD ? -INFINITY : NAN;
    const bool negative = sum[words - 2] >> 31;
    ulong carry = negative;
    double size = 0;
    for (int k = 0; k < words - 1; k++, carry >>= 32) {
        carry += negative ? ~sum[k] : sum[k];
        size = size * 0x1p-32 + (uint)carry;
    }
    return ldexp(negative ? -size : size, base + 32 * (words - 2));
}
#endif
