// PCG64 (O'Neill's XSL-RR 128/64), as NumPy has it: a 128-bit congruential state, of which each gives a word.
//
// NumPy cuts narrower units from the words, low bits first. It keeps the upper half of a word that it has only
// begun, and that half comes first in the next call. `carried` has it in its upper half, and 1 in its lowest bit.

typedef struct { ulong low, high; } Wide;

// So many steps take a state to factor * state + sum * increment. The table `jumps` has those of
// digit * 16^place steps at 16 * place + digit.
typedef struct { Wide factor, sum; } Jump;

#define STATE_ARGUMENTS \
    SCALAR(state_low), SCALAR(state_high), SCALAR(increment_low), SCALAR(increment_high), SCALAR(carried)
#define STATE ((Wide){ULONG(state_low), ULONG(state_high)})
#define INCREMENT ((Wide){ULONG(increment_low), ULONG(increment_high)})

#if CLANG_CPU
#define HIGH_LONG(a, b) (ulong)((__uint128_t)(a) * (b) >> 64)
#else
#define HIGH_LONG mul_hi
#endif

INLINE Wide times(const Wide a, const Wide b)
{
    return (Wide){a.low * b.low, HIGH_LONG(a.low, b.low) + a.low * b.high + a.high * b.low};
}

INLINE Wide plus(const Wide a, const Wide b)
{
    const ulong low = a.low + b.low;
    return (Wide){low, a.high + b.high + (low < a.low)};
}

INLINE Wide jumped(ENTRIES(Jump) jumps, Wide state, const Wide increment, ulong steps)
{
#pragma unroll 1
    for (int row = 0; steps; row += 16, steps >>= 4) {
        const Jump jump = jumps[row + (int)(steps & 15)];
        state = plus(times(jump.factor, state), times(jump.sum, increment));
    }
    return state;
}

INLINE ulong word_of(const Wide state)
{
    const ulong folded = state.low ^ state.high;
    const uint turn = state.high >> 58;
    return folded >> turn | folded << (-turn & 63);
}

// Lemire's method takes a unit of so many bits to 0...span: it is the upper part of unit * (span + 1). The unit is
// rejected if the lower part is less than the threshold, which is 2^bits mod (span + 1).
INLINE ulong lower_part(const ulong unit, const ulong span, const int bits)
{
    return (unit * span + unit) & ULONG_MAX >> (64 - bits);
}

INLINE ulong upper_part(const ulong unit, const ulong span, const int bits)
{
    if (bits < 64) return ((ulong)(uint)unit * (uint)span + unit) >> bits;
    return HIGH_LONG(unit, span) + (unit * span + unit < unit);
}
