// Each element of a line of integers marks its own entry of a table of p.kept. A task takes ITEMS elements for each
// work-item.
//
// Macros
//   POSITIONS   whether an entry is a uint that falls to the first position of its value, or a byte that becomes 1
//   RACY        whether an entry may be read while others write it, which spares nearly all writes
//   LOCAL_BITS  if not 0: the room for a bit for each byte, which a work-group sets in local memory for all its tasks

#include "sort/sort.h"

INLINE void read_items(const Params p, global const Element *line, const idx first, private Element *items)
{
    UNROLL for (int k = 0; k < ITEMS; k++) items[k] = line[min(first + k * GROUP, p.length - 1) * p.in_stride];
}

#if LOCAL_BITS
KERNEL sort_marks(const Params p, OPERAND(in), OPERAND(table))
{
    local uint bits[LOCAL_BITS / 32];
    const int me = get_local_id(0);
    for (int word = me; word * 32 < p.kept; word += GROUP) bits[word] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (idx task = get_group_id(0); task < p.tasks; task += get_num_groups(0)) {
        Element items[ITEMS];
        read_items(p, FIRST(Element, in), task * GROUP * ITEMS + me, items);
        UNROLL for (int k = 0; k < ITEMS; k++) {
            const uint x = items[k], bit = 1u << x % 32;
            if (!RACY || !(bits[x / 32] & bit)) atomic_or(&bits[x / 32], bit);
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int four = me; four * 4 < p.kept; four += GROUP) {
        const uint bytes = (bits[four / 8] >> four % 8 * 4 & 15) * 0x204081 & 0x01010101;  // bit k goes to byte k
        if (bytes) atomic_or(FIRST(uint, table) + four, bytes);
    }
}
#else
KERNEL sort_marks(const Params p, OPERAND(in), OPERAND(table))
{
    FOR_EACH_TASK(task, p) {
        const idx first = task * GROUP * ITEMS + (idx)get_local_id(0);
        Element items[ITEMS];
        read_items(p, FIRST(Element, in), first, items);
#if POSITIONS
        uint seen[ITEMS];
        UNROLL for (int k = 0; k < ITEMS; k++) seen[k] = RACY ? FIRST(uint, table)[items[k]] : UINT_MAX;
        UNROLL for (int k = 0; k < ITEMS; k++) {
            const uint position = min(first + k * GROUP, p.length - 1);
            // The first work-groups all find an empty table. A second look keeps them from queuing at a few entries.
            volatile global uint *const entry = FIRST(uint, table) + items[k];
            if (position < seen[k] && (!RACY || position < *entry)) atomic_min(entry, position);
        }
#else
        uchar seen[ITEMS];
        UNROLL for (int k = 0; k < ITEMS; k++) seen[k] = RACY ? FIRST(uchar, table)[items[k]] : 0;
        UNROLL for (int k = 0; k < ITEMS; k++)
            if (!seen[k]) FIRST(uchar, table)[items[k]] = 1;
#endif
    }
}
#endif
