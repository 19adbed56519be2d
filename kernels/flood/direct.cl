// Applies any rule to a tile until it rests, in global memory. A work-item owns OWN of its cells.

#include "flood/flood.h"

KERNEL flood_direct(const Params p, TABLE(Axis) tiles, TABLE(idx) offsets, OPERAND(state), OPERAND(markers))
{
    local int changed[2];
    Fields f;
    Tile tile;
    open_fields(&f, p, offsets, FIRST(uchar, state));
    f.markers = FIRST(uchar, markers);
    const bool is_open = open_tile(&tile, &f, p, tiles);
    LEAVE_UNLESS(is_open);
    if (get_local_id(0) == 0) changed[0] = changed[1] = 0;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    if (get_local_id(0) == 0 && is_open) f.woken[tile.number] = 0;

    int x, y, z;
    idx cells[OWN];
    bool ever[OWN];
    EACH_OWN(j) cells[j] = own_cell(p, tile, j, &x, &y, &z) ? cell_at(p, tile, x, y, z) : 0, ever[j] = false;
    int turn = 0, goes_on;
    do {
        State states[OWN];
        bool now[OWN], any_now = false;
        EACH_OWN(j) now[j] = cells[j] && pull(&f, cells[j], states + j), any_now |= now[j];
        if (any_now) changed[turn] = 1;
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        goes_on = changed[turn], turn ^= 1;
        EACH_OWN(j) if (now[j]) commit(&f, cells[j], states[j]), ever[j] = true;
        if (get_local_id(0) == 0) changed[turn] = 0;
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    } while (goes_on);

    EACH_OWN(j) {
        if (!ever[j] || !own_cell(p, tile, j, &x, &y, &z) || !is_rim(p, tile, x, y, z)) continue;
        EACH_NEIGHBOUR(k, &f) {
            const idx to = cells[j] + f.offsets[k];
            if (reaches(&f, cells[j], to) && tile_from(p, to).number != tile.number) wake(&f, p, to);
        }
    }
}
