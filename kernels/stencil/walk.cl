// One rank of a large footprint, from patches and their stable order. A work-item goes down one column of a tile, with a
// pivot in that order and a count of the window's cells that come before it. A step changes the count by the cells
// that enter and leave, and the pivot then walks to the cell that has the rank. Both take time by the window's side.
//
// The tables have offsets in a patch, from the window's corner: of all its p.size cells, and then of the pairs that
// leave and enter. `members` tells for each offset up to `extent` whether it is one of the cells.

#define OWN_PARAMS idx first_task, x_out, patch_width, patch_cells, rank, guess, edges, extent;

#include "stencil/stencil.h"

#define PRECEDES(at) ((int)(patch[at] < key) | (int)(patch[at] == key) & (int)((at) < pivot))
#define IS_MEMBER(k) members[min((uidx)((idx)order[k] - corner), (uidx)p.extent)]

KERNEL stencil_walk(PARAMS, TABLE(Axis) tiles, TABLE(idx) offsets, TABLE(uchar) members, OPERAND(patches),
                    OPERAND(orders), OPERAND(out) FUSED_ARGUMENTS)
{
    OPEN_FUSED(patches, out)
    FOR_EACH_OWN_TASK(task, p) {
        const idx number = task / p.tile_width, column = task - number * p.tile_width;
        const Point first = locate(tiles, p.first_task + number);
        const idx rows = first.at[AT_X] + column < p.x_m ? min(p.tile_height, p.y_m - first.at[AT_Y]) : 0;
        global const CELL *patch = FIRST(CELL, patches) + number * p.patch_cells;
        global const long *order = FIRST(long, orders) + number * p.patch_cells;
        idx corner = column, place = p.guess, before = 0;
        for (idx row = 0; row < rows; row++) {
            const idx pivot = order[place];
            const CELL key = patch[pivot];
            if (row == 0) {
                for (idx k = 0; k < p.size; k++) before += PRECEDES(corner + offsets[k]);
            } else {
                for (idx k = p.size; k < p.size + 2 * p.edges; k += 2)
                    before += PRECEDES(corner + offsets[k + 1]) - PRECEDES(corner + offsets[k]);
                corner += p.patch_width;
            }
            if (before > p.rank) {
                while (before > p.rank) before -= IS_MEMBER(--place);
            } else {
                while (before <= p.rank) before += IS_MEMBER(place++);
                place--, before--;
            }
            put(p, FIRST(OUT, out) + first.at[AT_OUT] + row * p.y_out + column * p.x_out, patch[order[place]], 1);
        }
    }
}
