// A work-group selects from one piece. Candidates gather in local memory, in any order; when it is full they are
// sorted, and the best stay. Keys and positions together have one order, so the result repeats.
//
// Macros
//   ITEMS  entries that a work-item reads at once

#include "sort/selecting.h"

// A bitonic network on the first `count` candidates, filled up to a power of two that is at least p.kept.
INLINE void sort_candidates(const Params p, local Entry *candidates, const int count)
{
    const int me = get_local_id(0), size = 2 << (31 - clz(max(max(count, (int)p.kept) - 1, 1)));
    for (int at = count + me; at < size; at += GROUP) candidates[at] = no_entry(p);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int run = 2, gap = 1; run <= size;) {
        for (int pair = me; pair < size / 2; pair += GROUP) {
            const int low = 2 * pair - (pair & (gap - 1));
            const Entry a = candidates[low], b = candidates[low + gap];
            if (precedes(b, a) == !(low & run)) {
                candidates[low] = b;
                candidates[low + gap] = a;
            }
        }
        const bool done = gap == 1;
        gap = done ? run : gap / 2;
        run = done ? 2 * run : run;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}

KERNEL sort_sieve(const Params p, TABLE(Axis) lines, OPERAND(in), OPERAND(out))
{
    local Entry candidates[ROOM];
    local int offered;
    const int me = get_local_id(0);
    idx piece = get_group_id(0);
    const idx line = fast_divmod(&piece, p.lines), end = min((piece + 1) * p.piece, p.length);
    const Point origin = locate(lines, line);
    Entry bar = no_entry(p), items[ITEMS];
    uint waiting = 0;  // a bit for each item that has found no room yet

    if (me == 0) offered = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    // A turn takes new items, unless the last one ran out of room.
    for (idx start = piece * p.piece, count = 0; start < end || count > ROOM;) {
        if (count <= ROOM) {
            UNROLL for (int k = 0; k < ITEMS; k++) {
                const idx at = min(start + k * GROUP + me, end - 1);
                if (p.second)
                    items[k] = EARLIER(at);
                else
                    items[k] = entry_of(ELEMENT(at), at, FLIP);
            }
            const idx left = clamp((end - start - me + GROUP - 1) / GROUP, (idx)0, (idx)ITEMS);
            waiting = (1u << left) - 1;
            start += ITEMS * GROUP;
        }
        uint refused = 0;
        UNROLL for (int k = 0; k < ITEMS; k++)
            if (!is_below(bar.key, items[k].key) && waiting >> k & 1 && precedes(items[k], bar)) {
                const int place = atomic_inc(&offered);
                if (place < ROOM)
                    candidates[place] = items[k];
                else
                    refused |= 1u << k;
            }
        waiting = refused;
        barrier(CLK_LOCAL_MEM_FENCE);
        count = offered;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (count > ROOM || start >= end) {
            if (me == 0) offered = p.kept;
            sort_candidates(p, candidates, min(count, (idx)ROOM));
            bar = candidates[p.kept - 1];
        }
    }
    for (int at = me; at < p.kept; at += GROUP) PUT(at, candidates[at])
}
