// Weighted sums over a tile. A column of the window meets a block's rows TAPS at a time, so that each load serves
// several sums. A zero weight contributes nothing, whatever its input.
//
// Macros
//   WEIGHT, LOAD_WEIGHT(x)  the weights' type, and the conversion to REAL
//   REAL                    the type of a weight. CELL is the same, or `doubles` if COMPENSATED.
//   TAPS
//   WEIGHTS                 room for those of a piece, whose `first` is the offset of its first

#define OWN_PARAMS idx weight_x, weight_y;  /* strides */

#include "stencil/tile.h"

INLINE Lanes with_term(const Lanes sum, const REAL weight, const Lanes x)
{
#if COMPENSATED
    return plus_product(plus_product(sum, weight, x.s0), weight, x.s1);
#else
    return weight * x + sum;
#endif
}

// By columns, each filled up with zeros to a multiple of TAPS.
INLINE void stage_weights(const Params p, FAST REAL *staged, global const WEIGHT *weights, const Piece piece)
{
    const int tall = (piece.height + TAPS - 1) / TAPS * TAPS;
#pragma unroll 1
    for (int k = ME; k < tall * piece.width; k += GROUP) {
        const int x = k / tall, y = k - x * tall;
        staged[k] = y < piece.height ? LOAD_WEIGHT(weights[piece.first + y * p.weight_y + x * p.weight_x]) : 0;
    }
}

INLINE void add_piece(const Params p, Lanes *sums, FAST const CELL *corner, FAST const REAL *weights, const Piece piece)
{
    const int step = TAPS > 1 ? PITCH : ROW_STEP;
#pragma unroll 1
    for (int x = 0; x < piece.width; x++) {
#pragma unroll 1
        for (int y = 0; y < piece.height; y += TAPS, weights += TAPS) {
            FAST const CELL *column = corner + y * PITCH + x * (int)p.channels;
            REAL w[TAPS], product = 1;
            UNROLL for (int tap = 0; tap < TAPS; tap++) product *= w[tap] = weights[tap];
            if (TAPS == 1 ? w[0] != 0 : fabs(product) > 0) {
                UNROLL for (int k = 0; k < ROWS + TAPS - 1; k++) {
                    const Lanes cell = VLOAD(PUT_WIDTH)(0, column + k * step);
                    UNROLL for (int row = 0; row < ROWS; row++)
                        if (k >= row && k < row + TAPS) sums[row] = with_term(sums[row], w[(k - row + TAPS * ROWS) % TAPS], cell);
                }
            } else if (TAPS > 1) {
#pragma unroll 1
                for (int tap = 0; tap < TAPS; tap++) {
                    const REAL weight = weights[tap];
                    if (weight != 0) {
                        UNROLL for (int row = 0; row < ROWS; row++)
                            sums[row] = with_term(sums[row], weight, VLOAD(PUT_WIDTH)(0, column + (tap + row) * step));
                    }
                }
            }
        }
    }
}

KERNEL stencil_weighted(PARAMS, TABLE(Axis) tiles, TABLE(Outer) axes, TABLE(Piece) pieces, OPERAND(in),
                        OPERAND(weights), OPERAND(out) FUSED_ARGUMENTS)
{
    DECLARE_TILE
    FAST REAL staged[WEIGHTS];
    Lanes kept[BLOCKS][ROWS];
    OPEN_FUSED(in, out)
    FOR_EACH_TASK(task, p) {
        const Tile tile = tile_of(p, tiles, task);
        if (GROUP > 1) {
            UNROLL for (int row = 0; row < ROWS; row++) kept[0][row] = 0;
        }
#pragma unroll 1
        for (int k = 0; k < p.pieces; k++) {
            const Piece piece = pieces[k];
            if (k) SYNCHRONIZE();
            const int skew = stage(p, cells, FIRST(IN, in), axes, tile, piece);
            stage_weights(p, staged, FIRST(WEIGHT, weights), piece);
            SYNCHRONIZE();
            FOR_EACH_BLOCK(block, x, y, tile) {
                Lanes sums[ROWS];
                UNROLL for (int row = 0; row < ROWS; row++) sums[row] = k || GROUP > 1 ? kept[block][row] : (Lanes)0;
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
