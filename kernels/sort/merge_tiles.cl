// A work-group makes one tile of a merged run, from the two stretches that `splits` has found for it.
//
// Macros
//   ITEMS  as in tiles.cl

#include "sort/merging.h"

KERNEL sort_merge_tiles(
    const Params p, TABLE(Axis) lines, OPERAND(runs), OPERAND(splits), OPERAND(merged), OPERAND(out))
{
    local Entry tile[TILE_ROOM];
    const idx task = get_group_id(0);
    const Share share = share_of(p, task);
    const idx skipped = FIRST(idx, splits)[2 * task];
    const int me = get_local_id(0), count = share.end - share.begin;
    const int middle = FIRST(idx, splits)[2 * task + 1] - skipped;
    const idx a = share.first + skipped, b = share.first + p.run + share.begin - skipped - middle;

    Entry items[ITEMS];
    UNROLL for (int k = 0; k < ITEMS; k++) {
        const int at = k * GROUP + me;
        items[k] = FIRST(Entry, runs)[at < count ? (at < middle ? a : b) + at : share.first];
    }
    UNROLL for (int k = 0; k < ITEMS; k++) tile[k * GROUP + me] = items[k];
    barrier(CLK_LOCAL_MEM_FENCE);
    merge_items(p, tile, 0, middle, count, min(me * ITEMS, count), items);
    put_items(tile, items);

    if (p.last) {
        const idx origin = locate(lines, share.line).at[OUT] + share.begin * p.out_stride;
        for (int at = me; at < count; at += GROUP)
            FIRST(Result, out)[origin + at * p.out_stride] = RESULT(tile[at]);
    } else {
        UNROLL for (int k = 0; k < ITEMS; k++) {
            const int at = k * GROUP + me;
            if (at < count) FIRST(Entry, merged)[share.first + share.begin + at] = tile[at];
        }
    }
}
