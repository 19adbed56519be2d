// A work-group guesses one range that holds all targets of a long line, from a sample. A wrong guess only costs time.

#define OWN_PARAMS idx sample_bits;  /* the sample has 1 << sample_bits elements */

#include "select/select.h"
#include "select/alone.h"
#include "select/passes.h"

#define DEVIATIONS 3.5f  // the range misses a target once in 2,000 times
#define AT_ONCE 8

// One element from each of equal stretches, at a place that follows no period.
INLINE idx sampled(const Params p, const uint k)
{
    uint mixed = (k + 1) * 0x9e3779b1u;
    mixed = (mixed ^ mixed >> 15) * 0x85ebca6bu;
    return ((ulong)k * p.length >> p.sample_bits) + HIGH_WORD(mixed ^ mixed >> 13, (uint)(p.length >> p.sample_bits));
}

// The rank in the sample that is surely on that side of a place in the line.
INLINE int beyond(const Params p, const idx place, const float side)
{
    const float share = (float)place / p.length, middle = share * (1 << p.sample_bits);
    return floor(middle + side * (DEVIATIONS * sqrt(max(middle * (1 - share), 0.0f)) + 2));
}

KERNEL select_sample(const Params p, TABLE(Axis) lines, OPERAND(in), OPERAND(places), OPERAND(samples),
                     OPERAND(states), OPERAND(totals))
{
    SHARED Search search;
    SHARED Element kept[ROOM];
    SHARED Key sorted[ROOM];
    const int size = 1 << p.sample_bits;
    FOR_EACH_TASK(line, p) {
        const Point origin = locate(lines, line);
        global Element *sample = FIRST(Element, samples) + line * size;
        for (int at = ME; at < size; at += AT_ONCE * GROUP) {
            Element drawn[AT_ONCE];
            UNROLL for (int k = 0; k < AT_ONCE; k++)
                drawn[k] = FIRST(Element, in)[origin.at[IN] + sampled(p, min(at + k * GROUP, size - 1))];
            UNROLL for (int k = 0; k < AT_ONCE; k++)
                if (at + k * GROUP < size) sample[at + k * GROUP] = drawn[k];
        }
        clear(p, TOTALS(0));
        take_places(p, &search, FIRST(long, places) + origin.at[PLACES]);
        const int first = beyond(p, search.targets[0].rank, -1);
        const int last = beyond(p, search.targets[p.targets - 1].rank, 1);
        global Target *state = STATE(0);
        IN_TURNS(t, p.targets) state[t].rank = search.targets[t].rank, state[t].slot = search.targets[t].slot;
#if GROUP > 1
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
#endif

        IN_TURNS(t, 2) search.targets[t].rank = clamp(t ? last : first, 0, size - 1);
        const Extremes bounds = extremes_of(p, &search, sample, size);
        find_targets(p, &search, 2, sample, size, bounds, kept, sorted);
        // Past an end of the sample, the range goes on for as far again as the sample reaches.
        const Key reach = bounds.highest - bounds.lowest;
        Key low = search.targets[0].low, high = search.targets[1].low;
        low -= first < 0 ? min(low, reach) : 0;
        high += last >= size ? min(HIGHEST - high, reach) : 0;
        // A range of one key would count as found.
        low = min(low, HIGHEST - 1);
        IN_TURNS(t, p.targets) {
            state[t].low = low;
            state[t].span = max(high - low, (Key)1);
            state[t].size = state[t].cell = state[t].shift = 0;
        }
    }
}
