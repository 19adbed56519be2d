// Lets the values of a tile fall until they rest, in local memory. A work-item owns OWN of its cells.
//
// Macros
//   ROOM  cells of a tile and its halo

#define OWN_PARAMS Divisor box_row, box_column; idx box;
#include "flood/flood.h"

KERNEL flood_staged(const Params p, TABLE(Axis) tiles, TABLE(idx) offsets, OPERAND(state), OPERAND(markers))
{
    local State values[ROOM];
    local KEY guides[ROOM];
    local int changed[2];
    Fields f;
    Tile tile;
    open_fields(&f, p, offsets, FIRST(uchar, state));
    const bool is_open = open_tile(&tile, &f, p, tiles);
    LEAVE_UNLESS(is_open);

    for (int cell = get_local_id(0); cell < p.box && is_open; cell += GROUP) {
        idx z = cell;
        const idx x = fast_divmod(&z, p.box_row) - p.x_reach, y = fast_divmod(&z, p.box_column) - p.y_reach;
        z -= p.z_reach;
        const int outside = (x < 0 || x >= tile.width) + (y < 0 || y >= tile.height) + (z < 0 || z >= tile.depth);
        const bool is_near = x < tile.width + p.x_reach && y < tile.height + p.y_reach && z < tile.depth + p.z_reach;
        if (is_near && !(p.chequered && outside > 1)) {  // a corner has the tile's own colour there
            const idx at = cell_at(p, tile, x, y, z);
            values[cell] = f.VALUES[at], guides[cell] = f.GUIDES[at];
        }
    }
    if (get_local_id(0) == 0) changed[0] = changed[1] = 0;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    if (get_local_id(0) == 0 && is_open) f.woken[tile.number] = 0;

#if HALF
    int near[2 * HALF];
    EACH_NEIGHBOUR(k, &f) near[k] = offsets[2 * HALF + k];
#else
    ENTRIES(idx) near = offsets + 2 * p.half_count;
#endif
    int x, y, z, cells[OWN];
    State own[OWN];
    KEY guide[OWN];
    EACH_OWN(j) {
        const bool exists = own_cell(p, tile, j, &x, &y, &z);
        cells[j] = ((z + p.z_reach) * p.box_column.value + y + p.y_reach) * p.box_row.value + x + p.x_reach;
        own[j] = exists ? values[cells[j]] : 0, guide[j] = exists ? guides[cells[j]] : 0;
        cells[j] = exists ? cells[j] : -1;
    }

    int turn = 0, goes_on;
    do {
        bool falls = false;
        EACH_OWN(j) {
            if (is_final(own[j], guide[j])) continue;
            State least = own[j];
            EACH_NEIGHBOUR(k, &f)
                least = min(least, offer(values[cells[j] - near[k]], guides[cells[j] - near[k]], guide[j]));
            falls |= least < own[j], own[j] = least;
        }
        if (falls) changed[turn] = 1;
        barrier(CLK_LOCAL_MEM_FENCE);
        goes_on = changed[turn], turn ^= 1;
        if (falls) {
            EACH_OWN(j) if (cells[j] >= 0) values[cells[j]] = own[j];
        }
        if (get_local_id(0) == 0) changed[turn] = 0;
        barrier(CLK_LOCAL_MEM_FENCE);
    } while (goes_on);

    EACH_OWN(j) {
        if (!own_cell(p, tile, j, &x, &y, &z)) continue;
        const idx at = cell_at(p, tile, x, y, z);
        if (own[j] == f.VALUES[at]) continue;
        f.VALUES[at] = own[j];
        if (!is_rim(p, tile, x, y, z)) continue;
        EACH_NEIGHBOUR(k, &f) {
            const int to = cells[j] + near[k];
            if (offer(own[j], guide[j], guides[to]) < values[to]) wake(&f, p, at + f.offsets[k]);
        }
    }
}
