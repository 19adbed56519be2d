// Finding the first few of a long line. An entry is looked at twice only if it comes before the last of the best
// so far. If a line has several pieces, each leaves its best in a run, and a second launch reads those as one line.
//
// Macros
//   ROOM  a power of two, and at least twice `kept`

#include "sort/sort.h"

INLINE bool precedes(const Entry a, const Entry b)
{
    return is_below(a.key, b.key) | (is_same(a.key, b.key) & (a.position < b.position));
}

// It comes after every entry of a line.
INLINE Entry no_entry(const Params p)
{
    return entry_of(last_element(FLIP), (idx)((uidx)-1 >> 1), FLIP);
}

// These three need `p`, `line`, `piece` and `origin`.
#define ELEMENT(k) FIRST(Element, in)[origin.at[IN] + (k) * p.in_stride]
#define EARLIER(k) FIRST(Entry, in)[line * p.length + (k)]
#define PUT(k, entry)                                                             \
    if (p.last)                                                                   \
        FIRST(Result, out)[origin.at[OUT] + (k) * p.out_stride] = RESULT(entry);  \
    else                                                                          \
        FIRST(Entry, out)[(line * p.pieces + piece) * p.kept + (k)] = entry;
