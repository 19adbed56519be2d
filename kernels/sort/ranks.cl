// A task sorts a short line without a branch: each element's place is the number of those that come before it,
// which is counted for LANES elements at once.
//
// Macros
//   LANES    a vector's width
//   LONGEST  a multiple of it, and a bound on the length

#include "sort/sort.h"

#if KEY_BYTES > 4
#define COUNT long
#define HIGH ulong
#else
#define COUNT int
#define HIGH uint
#endif
typedef VEC(COUNT, LANES) Counts;
typedef VEC(HIGH, LANES) Words;

KERNEL sort_ranks(const Params p, TABLE(Axis) lines, OPERAND(in), OPERAND(out))
{
    Counts numbers;
    UNROLL for (int lane = 0; lane < LANES; lane++) LANE(COUNT, numbers, lane) = lane;
    Entry entries[LONGEST];
    HIGH highs[LONGEST] = {0};
#ifdef PAIRED_KEYS
    HIGH lows[LONGEST] = {0};
#endif

    FOR_EACH_OWN_TASK(line, p) {
        const Point origin = locate(lines, line);
        for (int at = 0; at < p.length; at++) {
            entries[at] = entry_of(FIRST(Element, in)[origin.at[IN] + at * p.in_stride], at, FLIP);
#ifdef PAIRED_KEYS
            highs[at] = KEY(entries[at]).hi;
            lows[at] = KEY(entries[at]).lo;
#else
            highs[at] = KEY(entries[at]);
#endif
        }
        for (int first = 0; first < p.length; first += LANES) {
            const Words high = VLOAD(LANES)(0, highs + first);
#ifdef PAIRED_KEYS
            const Words low = VLOAD(LANES)(0, lows + first);
#define BELOW(k) ((highs[k] < high) | ((highs[k] == high) & (lows[k] < low)))
#define ABOVE(k) ((highs[k] > high) | ((highs[k] == high) & (lows[k] > low)))
#else
#define BELOW(k) (highs[k] < high)
#define ABOVE(k) (highs[k] > high)
#endif
            const int end = min((idx)first + LANES, p.length);
            Counts ranks = (Counts)first;  // a true lane is -1
            for (int k = 0; k < first; k++) ranks += ABOVE(k);
            for (int k = first; k < end; k++) ranks -= numbers > (COUNT)(k - first) ? ~ABOVE(k) : BELOW(k);
            for (int k = end; k < p.length; k++) ranks -= BELOW(k);
            for (int at = first; at < end; at++) {
                const idx rank = LANE(COUNT, ranks, at - first);
                if (rank < p.kept) FIRST(Result, out)[origin.at[OUT] + rank * p.out_stride] = RESULT(entries[at]);
            }
        }
    }
}
