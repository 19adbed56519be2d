// A task looks for ITEMS values in one sorted line, by bisection. All searches take the same steps, so their reads
// overlap. The values are p.lines in number, p.out_stride is the result's, and p.in_stride the line's.
//
// Macros
//   FINDS  LEFT or RIGHT for the place to insert at; MEMBERS for whether an equal element exists

#define OWN_PARAMS idx value_stride;

#include "sort/sort.h"

#define LEFT 0
#define RIGHT 1
#define MEMBERS 2

#define KEY_AT(at) key_of(FIRST(Element, sorted)[(at) * p.in_stride], FLIP)
#define IS_PAST(key, at) (FINDS == RIGHT ? !is_below(key, KEY_AT(at)) : is_below(KEY_AT(at), key))

KERNEL sort_search(const Params p, OPERAND(sorted), OPERAND(values), OPERAND(out))
{
    FOR_EACH_TASK(task, p) {
        const idx first = task * GROUP * ITEMS + (idx)get_local_id(0), count = p.lines.value;
        Key keys[ITEMS];
        idx places[ITEMS];
        UNROLL for (int k = 0; k < ITEMS; k++) {
            keys[k] = key_of(FIRST(Element, values)[min(first + k * GROUP, count - 1) * p.value_stride], FLIP);
            places[k] = 0;
        }
        for (idx left = p.length; left > 1; left -= left / 2) {
            UNROLL for (int k = 0; k < ITEMS; k++)
                places[k] += left / 2 & -(idx)IS_PAST(keys[k], places[k] + left / 2 - 1);
        }
        UNROLL for (int k = 0; k < ITEMS; k++) {
            const idx at = first + k * GROUP;
            if (at >= count) continue;
#if FINDS == MEMBERS
            FIRST(uchar, out)[at * p.out_stride] = is_same(keys[k], KEY_AT(places[k])) && !is_nan(keys[k]);
#else
            FIRST(long, out)[at * p.out_stride] = places[k] + IS_PAST(keys[k], places[k]);
#endif
        }
    }
}
