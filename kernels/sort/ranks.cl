// A task sorts a short line without a branch: each element's place is the number of those that come before it,
// which is counted for LANES elements at once.
//
// Macros
//   LANES    a vector's width, or 1 for paired keys
//   LONGEST  a multiple of it, and a bound on the length

#include "sort/sort.h"

#if KEY_BYTES > 4
#define COUNT long
#define WHOLE_KEY ulong
#else
#define COUNT int
#define WHOLE_KEY uint
#endif
typedef VEC(COUNT, LANES) Counts;

// Of the elements from `first` on.
INLINE Counts ranks_of(private const Key *keys, const int count, const int first)
{
#if LANES == 1
    Counts rank = first;
    for (int k = 0; k < first; k++) rank -= is_below(keys[first], keys[k]);
    for (int k = first; k < count; k++) rank += is_below(keys[k], keys[first]);
    return rank;
#else
    const VEC(WHOLE_KEY, LANES) own = VLOAD(LANES)(0, keys + first);
    const int end = min(first + LANES, count);
    Counts numbers, above = 0, below = 0;  // A true lane is -1. Oclgrind miscounts where one is subtracted.
    UNROLL for (int lane = 0; lane < LANES; lane++) LANE(COUNT, numbers, lane) = first + lane;
    for (int k = 0; k < first; k++) above += keys[k] > own;
    for (int k = first; k < end; k++) below += (keys[k] < own) | ((keys[k] == own) & ((COUNT)k < numbers));
    for (int k = end; k < count; k++) below += keys[k] < own;
    return (COUNT)first + above - below;
#endif
}

KERNEL sort_ranks(const Params p, TABLE(Axis) lines, OPERAND(in), OPERAND(out))
{
    Entry entries[LONGEST];
    Key keys[LONGEST];
    for (int at = 0; at < LONGEST; at++) keys[at] = key_of(0, 0);

    FOR_EACH_OWN_TASK(line, p) {
        const Point origin = locate(lines, line);
        global Result *out = FIRST(Result, out) + origin.at[OUT];
        for (int at = 0; at < p.length; at++) {
            entries[at] = entry_of(FIRST(Element, in)[origin.at[IN] + at * p.in_stride], at, FLIP);
            keys[at] = KEY(entries[at]);
        }
        for (int first = 0; first < p.length; first += LANES) {
            Counts ranks = ranks_of(keys, p.length, first);
            for (int at = first; at < min((idx)first + LANES, p.length); at++) {
                const idx rank = LANE(COUNT, ranks, at - first);
                if (rank < p.kept) out[rank * p.out_stride] = RESULT(entries[at]);
            }
        }
    }
}
