// A work-item holds one line in its registers, filled up with the highest key.
//
// Macros
//   ROOM     a bound on the length
//   NETWORK  the EXCHANGEs that sort so many keys

#define OWN_PARAMS idx pick_stride, count_stride;

#include "sort/picking.h"

// With `max` for the greater key, Intel's CPU compiler crashes on a network of 32.
#define EXCHANGE(a, b)                     \
    {                                      \
        const Key sum = keys[a] + keys[b]; \
        keys[a] = min(keys[a], keys[b]);   \
        keys[b] = sum - keys[a];           \
    }

KERNEL sort_picks(const Params p, TABLE(Axis) lines, OPERAND(in), OPERAND(places), OPERAND(out))
{
    FOR_EACH_OWN_TASK(line, p) {
        const Point origin = locate(lines, line);
        Key keys[ROOM];
        int nans = 0;
        UNROLL for (int at = 0; at < ROOM; at++) {
            keys[at] = last_element(FLIP);
            if (at < p.length) keys[at] = FIRST(Element, in)[origin.at[IN] + at * p.in_stride];
        }
        UNROLL for (int at = 0; at < ROOM; at++) {
            keys[at] = ORDERED(1, keys[at]);
            nans += is_nan(keys[at]);
        }
        NETWORK

        const int count = KIND == FLOATS ? ROOM - nans : (int)p.length;
        for (idx pick = 0; pick < p.kept; pick++) {
            const int place = PLACE(pick, count);
            Key key = 0;  // An index would move the keys out of the registers.
            UNROLL for (int at = 0; at < ROOM; at++) key |= at == place ? keys[at] : 0;
            FIRST(Element, out)[origin.at[OUT] + pick * p.out_stride] = ELEMENT_OF(key);
        }
    }
}
