// Minima, maxima and sums over a footprint, which is cut into chords along x. Combining each staged cell with the one
// 1, 2, 4, ... pixels on makes it stand for a chord of twice that length, so that any chord takes a few lookups
// (Urbach and Wilkinson, 2008).
//
// A Piece with a `shift` doubles the chords of the one before, and any other is staged. Its lookups are `count`
// entries of the table, from `first` on.
//
// Macros
//   COMBINE(a, b), NEUTRAL  on cells
//   WEIGHT, RAISED(x, height, is_first, n)  if defined: the type of a structure, and a cell with its element of that

#define OWN_PARAMS idx first_lookup;  /* that of the structure's first element */

#include "stencil/tile.h"

#if ON_CPU
#define UNROLL_LOOKUPS _Pragma("unroll 1")
#else
#define UNROLL_LOOKUPS _Pragma("unroll 2")
#endif

typedef struct { idx cell, height; } Lookup;  // offsets: among the staged cells, and in the structure

// In place: no cell is read after it has been written.
INLINE void double_chords(FAST CELL *cells, const int count, const int shift)
{
#if ON_CPU
    for (int k = 0; k < count; k += LANES) {
        const VEC(CELL, LANES) a = VLOAD(LANES)(0, cells + k), b = VLOAD(LANES)(0, cells + k + shift);
        VSTORE(LANES)(COMBINE(a, b), 0, cells + k);
    }
#else
    for (int done = 0; done < count; done += ROWS * GROUP * PUT_WIDTH) {
        Lanes doubled[ROWS];
        UNROLL for (int k = 0; k < ROWS; k++) {
            const int at = done + (k * GROUP + ME) * PUT_WIDTH;
            if (at < count) {
                const Lanes a = *(local const Lanes *)(cells + at), b = VLOAD(PUT_WIDTH)(0, cells + at + shift);
                doubled[k] = COMBINE(a, b);
            }
        }
        SYNCHRONIZE();
        UNROLL for (int k = 0; k < ROWS; k++) {
            const int at = done + (k * GROUP + ME) * PUT_WIDTH;
            if (at < count) *(local Lanes *)(cells + at) = doubled[k];
        }
    }
#endif
}

KERNEL stencil_chords(PARAMS, TABLE(Axis) tiles, TABLE(Outer) axes, TABLE(Piece) pieces, TABLE(Lookup) lookups,
                      OPERAND(in), OPERAND(structure), OPERAND(out) FUSED_ARGUMENTS)
{
    DECLARE_TILE
    Lanes kept[BLOCKS][ROWS];
    OPEN_FUSED(in, out)
    FOR_EACH_TASK(task, p) {
        const Tile tile = tile_of(p, tiles, task);
        if (!ON_CPU) {
            UNROLL for (int row = 0; row < ROWS; row++) kept[0][row] = (Lanes)(NEUTRAL);
        }
        int skew = 0;
#pragma unroll 1
        for (int k = 0; k < p.pieces; k++) {
            const Piece piece = pieces[k];
            if (piece.shift) {
                double_chords(cells, (tile.height + piece.height - 1) * PITCH - piece.shift, piece.shift);
            } else {
                if (k) SYNCHRONIZE();
                skew = stage(p, cells, FIRST(IN, in), axes, tile, piece);
            }
            SYNCHRONIZE();
            if (!piece.count) continue;
            FOR_EACH_BLOCK(block, x, y, tile) {
                Lanes totals[ROWS];
                UNROLL for (int row = 0; row < ROWS; row++)
                    totals[row] = piece.first || !ON_CPU ? kept[block][row] : (Lanes)(NEUTRAL);
                UNROLL_LOOKUPS for (idx j = piece.first; j < piece.first + piece.count; j++) {
                    const Lookup lookup = lookups[j];
                    FAST const CELL *column = cells + skew + y * PITCH + x + (int)lookup.cell;
#ifdef WEIGHT
                    const WEIGHT height = FIRST(WEIGHT, structure)[lookup.height];
#endif
                    UNROLL for (int row = 0; row < ROWS; row++) {
                        Lanes cell = VLOAD(PUT_WIDTH)(0, column + row * ROW_STEP);
#ifdef WEIGHT
                        cell = RAISED(cell, height, j == p.first_lookup, PUT_WIDTH);
#endif
                        totals[row] = COMBINE(totals[row], cell);
                    }
                }
                if (k + 1 == p.pieces) {
                    put_block(p, FIRST(OUT, out), tile, x, y, totals);
                } else {
                    UNROLL for (int row = 0; row < ROWS; row++) kept[block][row] = totals[row];
                }
            }
        }
    }
}
