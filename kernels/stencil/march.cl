// A weighted sum of a thin window in a volume, on a GPU. A task marches through `depth` tiles along the one outer axis,
// and stages each plane once: it is the last plane of one tile's window, and an earlier one of the next tiles'.

#define OWN_PARAMS idx weight_x, weight_y, weight_z, z_out, depth;

#include "stencil/weights.h"

KERNEL stencil_march(PARAMS, TABLE(Axis) tiles, TABLE(Outer) axes, TABLE(Piece) pieces, OPERAND(in),
                     OPERAND(weights), OPERAND(out) FUSED_ARGUMENTS)
{
    DECLARE_TILE
    local REAL staged[WEIGHTS] __attribute__((aligned(16)));
    OPEN_FUSED(in, out)
    const Tile tile = tile_of(p, tiles, get_group_id(0));
    const idx planes = min(p.depth, axes[0].m - tile.first.at[AT_Z]) + DEPTH - 1;
    Piece piece = pieces[0];
    stage_weights(p, staged, FIRST(WEIGHT, weights), piece, p.weight_z);
    Lanes sums[DEPTH * ROWS];  // for the tiles that have this plane as their first, second and so on
    UNROLL for (int k = 0; k < DEPTH * ROWS; k++) sums[k] = 0;
#pragma unroll 1
    for (; piece.plane < planes; piece.plane++) {
        if (piece.plane) SYNCHRONIZE();
        const int skew = stage(p, cells, FIRST(IN, in), axes, tile, piece);
        SYNCHRONIZE();
        FOR_EACH_BLOCK(block, x, y, tile) {
            add_piece(p, sums, cells + skew + y * PITCH + x, staged, piece);
            const idx z = piece.plane - (DEPTH - 1);
            if (z >= 0) put_block(p, FIRST(OUT, out) + z * p.z_out, tile, x, y, sums + (DEPTH - 1) * ROWS);
            UNROLL for (int k = DEPTH * ROWS - 1; k >= 0; k--) sums[k] = k < ROWS ? (Lanes)0 : sums[(k + (DEPTH - 1) * ROWS) % (DEPTH * ROWS)];
        }
    }
}
