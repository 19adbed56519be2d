// NumPy's `integers` with a range for each result, from a to a + b. Whether a unit is rejected depends on the result
// that it comes to, and so on all rejections before it: one work-group takes the results in turn.
//
// A GPU's group guesses that each result of the next window takes one unit, and keeps those before the first that
// does not. One work-item settles that one, or the rest of the window if the guess has not paid, in local memory.
//
// A result of 64 bits takes a whole word only if its range needs one. After the results come the state's two words
// and the carried half.
//
// Macros: those of random.h, and ITEMS, the results that a work-item guesses at once

#define OWN_PARAMS idx bits; /* of the results' dtype, or 1 for bools */
#include "random/random.h"
#include "random/pcg.h"

#define WINDOW (GROUP * ITEMS)
#define FEWEST_GUESSED (WINDOW / 32)  // results that take as long in turn as a guess does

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

INLINE ulong threshold_of(const ulong span, const int bits)
{
    const ulong beyond = (ULONG_MAX >> (64 - bits)) - span;
    return beyond ? beyond % (span + 1) : 0;
}

// The threshold is at most the span, so it is seldom worth its division.
INLINE bool is_rejected(const ulong unit, const ulong span, const int bits)
{
    const ulong lower = lower_part(unit, span, bits);
    return lower < span && lower < threshold_of(span, bits);
}

KERNEL random_ranges(
    const Params p, TABLE(Jump) jumps, TABLE(Axis) space, STATE_ARGUMENTS, A_ARGUMENT, B_ARGUMENT, OPERAND(result))
{
    global ulong *result = FIRST(ulong, result);
    Cursor cursor = {STATE, jumps[1].factor, INCREMENT, ULONG(carried), 0, 0};
#if GROUP == 1
    for (idx k = 0; k < p.count; k++) {
        const Point point = locate(space, k);
        const ulong span = B_AT(point);
        const int bits = bits_for(p, span);
        ulong unit = 0;
        if (span)
            do unit = next_unit(&cursor, bits);
            while (is_rejected(unit, span, bits));
        result[k] = A_AT(point) + upper_part(unit, span, bits);
    }
#else
    local ulong spans[WINDOW], units[WINDOW];  // before a unit is settled, its threshold is there
    local Cursor settled;
    local int first_wrong;
    const int member = get_local_id(0), first = member * ITEMS;
    for (idx k = 0; k < p.count;) {
        const int size = min(p.count - k, (idx)WINDOW);
        ulong low[ITEMS], span[ITEMS], unit[ITEMS];
        UNROLL for (int item = 0; item < ITEMS; item++) {
            const Point point = locate(space, k + min(first + item, size - 1));
            low[item] = A_AT(point), spans[first + item] = span[item] = B_AT(point), unit[item] = 0;
        }
        if (member == 0) first_wrong = p.bits < 32 ? 0 : size;  // narrower units are too often rejected
        barrier(CLK_LOCAL_MEM_FENCE);

        const int bits = max(bits_for(p, spans[0]), 32);
        if (p.bits >= 32) {
            Cursor own = cursor;
            skip(&own, jumps, first, bits);
            int wrong = WINDOW;
            UNROLL for (int item = 0; item < ITEMS; item++) {
                unit[item] = next_unit(&own, bits);
                if (!span[item] || bits_for(p, span[item]) != bits || is_rejected(unit[item], span[item], bits))
                    wrong = min(wrong, first + item);
            }
            if (wrong < WINDOW) atomic_min(&first_wrong, wrong);
        }
        barrier(CLK_LOCAL_MEM_FENCE);

        const int right = first_wrong, end = right < FEWEST_GUESSED ? size : min(right + 1, size);
        UNROLL for (int item = 0; item < ITEMS; item++)
            if (right <= first + item && first + item < end)
                units[first + item] = threshold_of(span[item], bits_for(p, span[item]));
        barrier(CLK_LOCAL_MEM_FENCE);

        if (member == 0) {
            skip(&cursor, jumps, right, bits);
            for (int at = right; at < end; at++) {
                const ulong own = spans[at], threshold = units[at];
                const int width = bits_for(p, own);
                ulong drawn = 0;
                if (own)
                    do drawn = next_unit(&cursor, width);
                    while (lower_part(drawn, own, width) < threshold);
                units[at] = drawn;
            }
            settled = cursor;
        }
        barrier(CLK_LOCAL_MEM_FENCE);

        cursor = settled;
        UNROLL for (int item = 0; item < ITEMS; item++) {
            if (first + item >= end) continue;
            const ulong drawn = first + item < right ? unit[item] : units[first + item];
            result[k + first + item] = low[item] + upper_part(drawn, span[item], bits_for(p, span[item]));
        }
        k += end;
    }
#endif
    if (get_local_id(0) == 0)
        vstore3((ulong3)(cursor.state.low, cursor.state.high, cursor.carried), 0, result + p.count);
}
