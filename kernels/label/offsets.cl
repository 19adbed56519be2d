// One work-group replaces each block's count by the sum of those before it, and appends the sum of all.

#include "label/label.h"

KERNEL label_offsets(const Params p, OPERAND(totals))
{
    local uint room[2 * GROUP];
    global uint *totals = FIRST(uint, totals);
    const idx share = (p.blocks + GROUP - 1) / GROUP, first = get_local_id(0) * share;
    const idx end = min(first + share, p.blocks);
    uint own = 0;
#pragma unroll 8
    for (idx k = first; k < end; k++) own += totals[k];
    uint2 sums = scanned(own, room);
#pragma unroll 8
    for (idx k = first; k < end; k++) {
        const uint count = totals[k];
        totals[k] = sums.x;
        sums.x += count;
    }
    if (get_local_id(0) == 0) totals[p.blocks] = sums.y;
}
