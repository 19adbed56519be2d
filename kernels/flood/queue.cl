// A work-item owns a tile. It looks at each cell of a fresh one, and else at its rim, and passes each change on
// through a queue. If that is full, or has taken too long, the tile is left fresh for the next round.
//
// Macros
//   ROOM    entries of the queue: a power of two, and at least four rows of a tile
//   SWEEPS  how often to sweep a fresh tile down and up first, for the levels. `forward` and `backward` say
//           whether a cell floods the next in its row, and the one before.
//
// An entry has a cell's coordinates in the tile, each below two bits that are 01 while it stays inside.

#define OWN_PARAMS idx budget, forward, backward;
#include "flood/flood.h"

#if SWEEPS
// With a `sign` of 1, each row takes from those before it, and then each cell from the one before it.
INLINE void sweep(Fields *f, const Params p, const Tile tile, const int sign)
{
    const idx last = cell_at(p, tile, 0, tile.height - 1, tile.depth - 1);
    for (int z = 0; z < tile.depth; z++)
        for (int y = 0; y < tile.height; y++) {
            const idx row = sign > 0 ? cell_at(p, tile, 0, y, z) : last + tile.first - cell_at(p, tile, 0, y, z);
            for (int x = 0; x + LANES <= tile.width; x += LANES) {
                const idx at = row + (sign > 0 ? tile.width - LANES - x : x);  // no load waits for a store
                WRITE(f->level, at, lowered(f, at, sign > 0 ? 0 : HALVES(f), HALVES(f)));
            }
            if (!(sign > 0 ? p.forward : p.backward)) continue;
            KEY level = TOP;
            for (idx at = sign > 0 ? row : row + tile.width - 1, left = tile.width; left; at += sign, left--)
                f->level[at] = level = min(f->level[at], max(level, f->ground[at]));
        }
}
#endif

KERNEL flood_queue(const Params p, TABLE(Axis) tiles, TABLE(idx) offsets, OPERAND(state), OPERAND(markers))
{
    Fields f;
    Tile tile;
    open_fields(&f, p, offsets, FIRST(uchar, state));
    f.markers = FIRST(uchar, markers);
    if (!open_tile(&tile, &f, p, tiles)) return;
    const bool is_fresh = f.fresh[tile.number];
    f.woken[tile.number] = f.fresh[tile.number] = 0;
#if SWEEPS
    for (int turn = 0; turn < SWEEPS && is_fresh; turn++) sweep(&f, p, tile, 1), sweep(&f, p, tile, -1);
#endif

    ENTRIES(idx) moves = offsets + 2 * HALVES(&f);
    const int y_shift = p.x_bits + 2, z_shift = y_shift + p.y_bits + 2;
    const uint x_side = 1 << p.x_bits, y_side = 1 << p.y_bits, z_side = 1 << p.z_bits;
    const uint inside = x_side | y_side << y_shift | z_side << z_shift;
    const uint guards = ~((x_side - 1) | (y_side - 1) << y_shift | (z_side - 1) << z_shift);
    uint queue[ROOM], head = 0, tail = 0;
    bool is_left = false;
    State state;
    for (int z = 0; z < tile.depth; z++)
        for (int y = 0; y < tile.height; y++) {
            const idx row = cell_at(p, tile, 0, y, z);
            const uint entry = inside | y << y_shift | z << z_shift;
            const int rim = is_face(p, tile, y, z) ? tile.width : p.x_reach, far_rim = tile.width - rim;
            for (int x = 0; x < tile.width;) {
                const int end = min(x < rim ? min(rim, x + LANES) : x + LANES, (int)tile.width);
                if (end < x + LANES || may_pull(&f, row + x))
                    for (; x < end; x++)
                        if (pull(&f, row + x, &state)) commit(&f, row + x, state), queue[tail++ % ROOM] = entry | x;
                x = is_fresh || end < rim ? end : max(end, far_rim);
            }
            for (int x = 0; is_fresh && x < tile.width; x = x + 1 < rim ? x + 1 : max(x + 1, far_rim))
                queue[tail++ % ROOM] = entry | x;  // the sweeps, or a round that was cut short, have woken no tile
            if (tail - head < ROOM / 2 && (y < tile.height - 1 || z < tile.depth - 1)) continue;

            while (head != tail) {
                const uint cell = queue[head++ % ROOM];
                const idx from = cell_at(
                    p, tile, cell & (x_side - 1), cell >> y_shift & (y_side - 1), cell >> z_shift & (z_side - 1));
                EACH_NEIGHBOUR(k, &f) {
                    const idx to = from + f.offsets[k];
                    if (!reaches(&f, from, to)) continue;
                    const uint next = cell + (uint)moves[k];
                    if ((next & guards) != inside)
                        wake(&f, p, to);
                    else if (tail - head == ROOM || tail > p.budget)
                        is_left = true;
                    else if (take(&f, from, to, &state))
                        commit(&f, to, state), queue[tail++ % ROOM] = next;
                }
            }
        }
    if (is_left) f.fresh[tile.number] = 1, wake(&f, p, tile.first);
}
