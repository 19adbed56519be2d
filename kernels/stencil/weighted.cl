// A weighted sum of any window, one piece after the other.

#define OWN_PARAMS idx weight_x, weight_y;  /* strides */

#include "stencil/weights.h"

KERNEL stencil_weighted(PARAMS, TABLE(Axis) tiles, TABLE(Outer) axes, TABLE(Piece) pieces, OPERAND(in),
                        OPERAND(weights), OPERAND(out) FUSED_ARGUMENTS)
{
    DECLARE_TILE
    FAST REAL staged[WEIGHTS] __attribute__((aligned(16)));
    Lanes kept[BLOCKS][ROWS];
    OPEN_FUSED(in, out)
    FOR_EACH_TASK(task, p) {
        const Tile tile = tile_of(p, tiles, task);
        if (!ON_CPU) {
            UNROLL for (int row = 0; row < ROWS; row++) kept[0][row] = 0;
        }
#pragma unroll 1
        for (int k = 0; k < p.pieces; k++) {
            const Piece piece = pieces[k];
            if (k) SYNCHRONIZE();
            const int skew = stage(p, cells, FIRST(IN, in), axes, tile, piece);
            stage_weights(p, staged, FIRST(WEIGHT, weights), piece, 0);
            SYNCHRONIZE();
            FOR_EACH_BLOCK(block, x, y, tile) {
                Lanes sums[ROWS];
                UNROLL for (int row = 0; row < ROWS; row++) sums[row] = k || !ON_CPU ? kept[block][row] : (Lanes)0;
                add_piece(p, sums, cells + skew + y * PITCH + x, staged, piece);
                if (k + 1 == p.pieces) {
                    put_block(p, FIRST(OUT, out), tile, x, y, sums);
                } else {
                    UNROLL for (int row = 0; row < ROWS; row++) kept[block][row] = sums[row];
                }
            }
        }
    }
}
