// NumPy's `integers` with a range for each result, from a to a + b. Whether a unit is rejected depends on the result
// that it comes to, and so on all rejections before it: one work-group takes the results in turn.
//
// On a GPU each work-item has the same cursor. They guess that each of the next results takes one unit, keep those
// before the first that does not, and take that one together. If the guess has not paid, they take a few more so.
//
// A result of 64 bits takes a whole word only if its range needs one. After the results come the state's two words
// and the carried half.
//
// Macros: those of random.h, and ITEMS, the results that a work-item guesses at once

#define OWN_PARAMS idx bits; /* of the results' dtype, or 1 for bools */
#include "random/random.h"
#include "random/pcg.h"

#define FEWEST_GUESSED 16  // results that take as long in turn as a guess does

typedef struct {
    Wide state, factor, increment;
    ulong carried;
    uint rest;  // of the last half
    int left;   // bits in that
} Cursor;

INLINE ulong next_word(Cursor *cursor)
{
    cursor->state = plus(times(cursor->state, cursor->factor), cursor->increment);
    return word_of(cursor->state);
}

INLINE ulong next_unit(Cursor *cursor, const int bits)
{
    if (bits == 64) return next_word(cursor);
    if (cursor->left == 0) {
        if (cursor->carried & 1) {
            cursor->rest = cursor->carried >> 32;
            cursor->carried -= 1;
        } else {
            const ulong word = next_word(cursor);
            cursor->rest = word;
            cursor->carried = word >> 32 << 32 | 1;
        }
        cursor->left = 32;
    }
    const uint unit = cursor->rest & UINT_MAX >> (32 - bits);
    cursor->rest = (ulong)cursor->rest >> bits;
    cursor->left -= bits;
    return unit;
}

// Past so many units of 32 or 64 bits. The last word is read, since its upper half is remembered.
INLINE void skip(Cursor *cursor, ENTRIES(Jump) jumps, int units, const int bits)
{
    if (bits == 32 && units && cursor->carried & 1) next_unit(cursor, bits), units--;
    const int words = bits == 64 ? units : max(units - 1, 0) / 2;
    cursor->state = jumped(jumps, cursor->state, cursor->increment, words);
    for (units -= words * (64 / bits); units; units--) next_unit(cursor, bits);
}

INLINE int bits_for(const Params p, const ulong span) { return p.bits == 64 && span <= UINT_MAX ? 32 : p.bits; }

// The threshold is below the span, so it is seldom worth its division.
INLINE bool is_rejected(const ulong unit, const ulong span, const int bits)
{
    const ulong lower = lower_part(unit, span, bits), beyond = (ULONG_MAX >> (64 - bits)) - span;
    return beyond && lower < span && lower < beyond % (span + 1);
}

KERNEL random_ranges(
    const Params p, TABLE(Jump) jumps, TABLE(Axis) space, STATE_ARGUMENTS, A_ARGUMENT, B_ARGUMENT, OPERAND(result))
{
    global ulong *result = FIRST(ulong, result);
    Cursor cursor = {STATE, jumps[1].factor, INCREMENT, ULONG(carried), 0, 0};
    const int member = GROUP > 1 ? get_local_id(0) : 0;
#if GROUP > 1
    local int first_wrong;
#endif
    for (idx k = 0; k < p.count;) {
        idx end = p.count;
#if GROUP > 1
        // Narrower units are too often rejected.
        if (p.bits >= 32) {
            const int bits = bits_for(p, B_AT(locate(space, k))), first = member * ITEMS;
            if (member == 0) first_wrong = min(p.count - k, (idx)(GROUP * ITEMS));
            barrier(CLK_LOCAL_MEM_FENCE);
            Cursor own = cursor;
            skip(&own, jumps, first, bits);
            ulong values[ITEMS];
            int wrong = INT_MAX;
            UNROLL for (int item = 0; item < ITEMS; item++) {
                const Point point = locate(space, min(k + first + item, p.count - 1));
                const ulong span = B_AT(point), unit = next_unit(&own, bits);
                values[item] = A_AT(point) + upper_part(unit, span, bits);
                if (!span || bits_for(p, span) != bits || is_rejected(unit, span, bits)) wrong = min(wrong, first + item);
            }
            if (wrong != INT_MAX) atomic_min(&first_wrong, wrong);
            barrier(CLK_LOCAL_MEM_FENCE);
            const int right = first_wrong;
            barrier(CLK_LOCAL_MEM_FENCE);
            UNROLL for (int item = 0; item < ITEMS; item++)
                if (first + item < right) result[k + first + item] = values[item];
            skip(&cursor, jumps, right, bits);
            k += right;
            end = min(k + (right == GROUP * ITEMS ? 0 : right < FEWEST_GUESSED ? 4 * FEWEST_GUESSED : 1), end);
        }
#endif
        for (; k < end; k++) {
            const Point point = locate(space, k);
            const ulong span = B_AT(point);
            const int bits = bits_for(p, span);
            ulong unit = 0;
            if (span)
                do unit = next_unit(&cursor, bits);
                while (is_rejected(unit, span, bits));
            if (member == 0) result[k] = A_AT(point) + upper_part(unit, span, bits);
        }
    }
    if (member == 0) vstore3((ulong3)(cursor.state.low, cursor.state.high, cursor.carried), 0, result + p.count);
}
