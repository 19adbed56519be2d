// A whole search by one work-group, which reads the line again for each pass.
//
// Macros
//   ROOM  once the ranges hold so few keys, they are gathered and ranked by counting

#define KEPT SHARED

#include "select/search.h"
#include "select/sweep.h"

typedef struct { Key lowest, highest; } Extremes;

INLINE Extremes extremes_of(const Params p, SHARED Search *s, global const Element *line, const idx length)
{
    Extremes own = {HIGHEST, 0};
    idx at = ME;
#if GROUP == 1
    Keys lowest = HIGHEST, highest = 0;
    for (; at + LANES <= length; at += LANES) {
        const Keys keys = KEYS_AT(line + at);
        lowest = keys < lowest ? keys : lowest;
        highest = keys > highest ? keys : highest;
    }
    own.lowest = FOLDED(min, lowest);
    own.highest = FOLDED(max, highest);
#else
    IN_TURNS(k, 4) s->marks[k] = k % 2 ? 0 : UINT_MAX;
    SYNC();
#pragma unroll 8
#endif
    for (; at < length; at += GROUP) {
        const Key key = ORDERED(1, (WORD)line[at]);
        own.lowest = min(own.lowest, key);
        own.highest = max(own.highest, key);
    }
#if GROUP > 1
#if BITS == 64  // atomics have 32 bits, so the high halves go first
    atomic_min(s->marks + 2, (uint)(own.lowest >> 32));
    atomic_max(s->marks + 3, (uint)(own.highest >> 32));
    SYNC();
    atomic_min(s->marks, own.lowest >> 32 == s->marks[2] ? (uint)own.lowest : UINT_MAX);
    atomic_max(s->marks + 1, own.highest >> 32 == s->marks[3] ? (uint)own.highest : 0);
    SYNC();
    own.lowest = upsample(s->marks[2], s->marks[0]);
    own.highest = upsample(s->marks[3], s->marks[1]);
#else
    atomic_min(s->marks, own.lowest);
    atomic_max(s->marks + 1, own.highest);
    SYNC();
    own.lowest = s->marks[0];
    own.highest = s->marks[1];
#endif
#endif
    return own;
}

// Leaves the key of each of the first `count` targets in its `low`. They have their ranks, and lie within `bounds`.
INLINE void find_targets(const Params p, SHARED Search *s, const int count, global const Element *line,
                         const idx length, const Extremes bounds, SHARED Element *kept, SHARED Key *sorted)
{
    IN_TURNS(t, count) {
        s->targets[t].low = bounds.lowest;
        s->targets[t].span = bounds.highest - bounds.lowest;
        s->targets[t].size = length;
    }
    SYNC();
    open_ranges(p, s, count);
    while (s->survivors > ROOM) {
        sweep(p, s, line, length, true, kept, 0);
        SYNC();
        const int bits = accumulate(s, s->cells);
        IN_TURNS(t, count) if (s->targets[t].span) move_into_cell(s, bits, s->targets + t);
        SYNC();
        open_ranges(p, s, count);
    }

    const int survivors = s->survivors;
    sweep(p, s, line, survivors ? length : 0, false, kept, ROOM);
    SYNC();
    IN_TURNS(at, survivors) {
        const Key key = ORDERED(1, (WORD)kept[at]);
        int place = 0;
        for (int k = 0; k < survivors; k++) {
            const Key other = ORDERED(1, (WORD)kept[k]);
            place += (other < key) | ((other == key) & (k < at));
        }
        sorted[place] = key;
    }
    SYNC();
    IN_TURNS(t, count) if (s->targets[t].span) {
        int place = s->targets[t].rank;
        for (int k = 0; k < survivors; k++) place += sorted[k] < s->targets[t].low;
        s->targets[t].low = sorted[place];
    }
    SYNC();
}
