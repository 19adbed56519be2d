// A work-group sorts a tile in local memory: one piece of a long line, or several short lines. Each work-item
// sorts ITEMS neighbours in its registers, and then the items of a line's team merge their runs in rounds.
//
// Macros
//   ITEMS  odd, so that the work-items' runs start in different banks

#define OWN_PARAMS                                                                             \
    idx all_lines, team;  /* p.lines counts work-groups. A team is a power of two. */          \
    idx across;           /* whether neighbours in memory are in neighbouring lines */         \
    Divisor neighbours;   /* how many such a tile has */

#include "sort/merging.h"

// The line and the place in it that a work-item reads or writes in step k.
INLINE int2 place_of(const Params p, const int k)
{
    idx far = k * GROUP + (int)get_local_id(0);
    const idx near = fast_divmod(&far, p.neighbours);
    return p.across ? (int2)((int)near, (int)far) : (int2)((int)far, (int)near);
}

KERNEL sort_tiles(const Params p, TABLE(Axis) lines, OPERAND(in), OPERAND(runs), OPERAND(out))
{
    local Entry tile[TILE_ROOM];
    local Point origins[GROUP];
    const int me = get_local_id(0), team = p.team, span = team * ITEMS;
    idx piece = get_group_id(0);
    const idx first_line = fast_divmod(&piece, p.lines) * (GROUP / team), start = piece * p.piece;
    const int line_count = min((idx)(GROUP / team), p.all_lines - first_line);
    const int count = min(p.piece, p.length - start), kept = min((idx)count, p.kept);

    if (me < line_count) origins[me] = locate(lines, first_line + me);
    barrier(CLK_LOCAL_MEM_FENCE);
    Element given[ITEMS];
    UNROLL for (int k = 0; k < ITEMS; k++) {
        const int2 at = place_of(p, k);
        given[k] = last_element(FLIP);  // which stays behind the line's own, as the sort is stable
        if (at.s0 < line_count && at.s1 < count)
            given[k] = FIRST(Element, in)[origins[at.s0].at[IN] + (start + at.s1) * p.in_stride];
    }
    UNROLL for (int k = 0; k < ITEMS; k++) {
        const int2 at = place_of(p, k);
        tile[at.s0 * span + at.s1] = entry_of(given[k], start + at.s1, FLIP);
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    Entry items[ITEMS];
    Key keys[ITEMS];
    UNROLL for (int k = 0; k < ITEMS; k++) {
        items[k] = tile[me * ITEMS + k];
        keys[k] = KEY(items[k]);
    }
    UNROLL for (int round = 0; round < ITEMS; round++) {
        UNROLL for (int k = round % 2; k < ITEMS - 1; k += 2) {
            const Entry a = items[k], b = items[k + 1];
            const Key a_key = keys[k], b_key = keys[k + 1];
            const bool swap = is_below(b_key, a_key);
            items[k] = either(swap, b, a);
            items[k + 1] = either(swap, a, b);
            keys[k] = swap ? b_key : a_key;
            keys[k + 1] = swap ? a_key : b_key;
        }
    }
    put_items(tile, items);

    for (int pair = 2; pair <= team; pair *= 2) {
        const int first = (me & -pair) * ITEMS, run = pair / 2 * ITEMS;
        merge_items(p, tile, first, first + run, first + 2 * run, me * ITEMS - first, items);
        put_items(tile, items);
    }

    for (int k = 0; k < ITEMS; k++) {
        const int2 at = place_of(p, k);
        if (at.s0 >= line_count || at.s1 >= kept) continue;
        const Entry entry = tile[at.s0 * span + at.s1];
        if (p.last)
            FIRST(Result, out)[origins[at.s0].at[OUT] + at.s1 * p.out_stride] = RESULT(entry);
        else
            FIRST(Entry, runs)[first_line * p.length + start + at.s1] = entry;
    }
}
