// Weighted sums over a tile. A column of the window meets a block's rows TAPS at a time, so that each load serves
// several sums. A zero weight contributes nothing, whatever its input.
//
// Macros
//   WEIGHT, LOAD_WEIGHT(x)  the weights' type, and the conversion to REAL
//   REAL                    the type of a weight. CELL is the same, or `doubles` if COMPENSATED.
//   TAPS
//   DEPTH                   planes of weights that meet each staged plane, for as many blocks of sums
//   WEIGHTS                 room for those of a piece, whose `first` is the offset of its first

#include "stencil/tile.h"

INLINE Lanes with_term(const Lanes sum, const REAL weight, const Lanes x)
{
#if COMPENSATED
    return plus_product(plus_product(sum, weight, x.s0), weight, x.s1);
#else
    return weight * x + sum;
#endif
}

// In the order in which they are used. Each column is filled up with zeros to a multiple of TAPS.
INLINE void stage_weights(const Params p, FAST REAL *staged, global const WEIGHT *weights, const Piece piece,
                          const idx plane_stride)
{
    const int tall = (piece.height + TAPS - 1) / TAPS * TAPS;
#pragma unroll 1
    for (int k = ME; k < tall * piece.width * DEPTH; k += GROUP) {
        const int z = k % DEPTH, x = k / DEPTH / tall, y = k / DEPTH - x * tall;
        global const WEIGHT *at = weights + piece.first + z * plane_stride + y * p.weight_y + x * p.weight_x;
        staged[k] = y < piece.height ? LOAD_WEIGHT(*at) : 0;
    }
}

INLINE void add_piece(const Params p, Lanes *sums, FAST const CELL *corner, FAST const REAL *weights, const Piece piece)
{
    const int step = TAPS > 1 ? PITCH : ROW_STEP;
#pragma unroll 1
    for (int x = 0; x < piece.width; x++) {
#pragma unroll 1
        for (int y = 0; y < piece.height; y += TAPS, weights += TAPS * DEPTH) {
            FAST const CELL *column = corner + y * PITCH + x * (int)p.channels;
            REAL w[TAPS * DEPTH];
            int dense = 1;
            UNROLL for (int k = 0; k < TAPS * DEPTH; k++) dense &= (w[k] = weights[k]) != 0;
            if (dense) {
                UNROLL for (int k = 0; k < ROWS + TAPS - 1; k++) {
                    const Lanes cell = VLOAD(PUT_WIDTH)(0, column + k * step);
                    UNROLL for (int tap = 0; tap < TAPS; tap++) {
                        UNROLL for (int z = 0; z < DEPTH; z++) {
                            const int own = z * ROWS + (k - tap + TAPS * ROWS) % ROWS;
                            if (k >= tap && k - tap < ROWS) sums[own] = with_term(sums[own], w[tap * DEPTH + z], cell);
                        }
                    }
                }
            } else if (TAPS * DEPTH > 1) {
#pragma unroll 1
                for (int tap = 0; tap < min((idx)TAPS, piece.height - y); tap++) {
                    UNROLL for (int z = 0; z < DEPTH; z++) {
                        const REAL weight = weights[tap * DEPTH + z];
                        if (weight == 0) continue;
                        UNROLL for (int row = 0; row < ROWS; row++) {
                            const Lanes cell = VLOAD(PUT_WIDTH)(0, column + (tap + row) * step);
                            sums[z * ROWS + row] = with_term(sums[z * ROWS + row], weight, cell);
                        }
                    }
                }
            }
        }
    }
}
