// A scan for long lines on a GPU. A work-group takes a piece, tile by tile. A tile passes through local
// memory, so that neighbouring work-items read and write neighbouring elements while each of them adds up
// ITEMS in a row.
//
// Macros: those of scan.h, and
//   ITEMS  elements of a tile for each work-item

#include "reduce/scan.h"

// Leaves in shared[k] the merged Totals of the work-items up to k.
INLINE void scan_group(local Total1 *shared, Total1 own)
{
    const int item = get_local_id(0);
    shared[item] = own;
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll 1
    for (int distance = 1; distance < GROUP; distance *= 2) {
        if (item >= distance) own = merge1(shared[item - distance], own);
        barrier(CLK_LOCAL_MEM_FENCE);
        shared[item] = own;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}

KERNEL reduce_scan_tiles(const Params p, TABLE(Axis) pieces, OPERAND(in), OPERAND(totals), OPERAND(out))
{
    local IN elements[GROUP * ITEMS];
    local OUT values[GROUP * ITEMS];
    local Total1 shared[GROUP];
    const int item = get_local_id(0), own = item * ITEMS;
    const Point point = locate(pieces, get_group_id(0));
    global const IN *in = FIRST(IN, in) + point.at[AT_IN];
    const idx piece = point.at[AT_PIECE], end = min((piece + 1) * p.piece_size, p.slots);

    Total1 total = nothing1();
    if (!p.partial)
        for (idx k = item; k < piece; k += GROUP) total = merge1(total, PIECE_TOTAL(point, k));
    scan_group(shared, total);
    total = shared[GROUP - 1];

    for (idx first = piece * p.piece_size; first < end; first += GROUP * ITEMS) {
        const int size = min(end - first, (idx)(GROUP * ITEMS)), count = clamp(size - own, 0, ITEMS);
        UNROLL for (int step = 0; step < ITEMS; step++) {
            const int k = item + step * GROUP;
            if (k < size) elements[k] = in[(first + k) * p.in_stride];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        Total1 before = nothing1();
        if (count) before = fold_local1(p, elements + own, 1, count, 0, 0, 0, 0);
        scan_group(shared, before);

        if (!p.partial && count) {
            before = total;
            if (item) before = merge1(total, shared[item - 1]);
            const IN head = elements[own];
            Part1 part = begin1(LOAD(head, 1), 0);
            for (int k = own; k < own + count; k++) {
                const IN element = elements[k];
                const WORK x = LOAD(element, 1);
                part = absorb1(part, x, 0);
                values[k] = running(p, merge1(before, seal1(part, 1)), x, first + k);
            }
        }
        total = merge1(total, shared[GROUP - 1]);
        barrier(CLK_LOCAL_MEM_FENCE);
        if (!p.partial)
            for (int k = item; k < size; k += GROUP)
                put(p, FIRST(OUT, out) + point.at[AT_OUT], first + k, values[k]);
    }
    if (p.partial && item == 0) PIECE_TOTAL(point, piece) = total;
}
