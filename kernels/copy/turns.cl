// Copy for a CPU, where the target's rows run across the source's. A task is a tile of 16 rows. Each of its
// columns comes from the source as one vector, and 16 of those are transposed. Strides count bytes.
//
// The walk's coordinate numbers the tiles, row by row. The last along a row takes what is left over. The
// last set of rows is moved back, and skips those that the set before it writes.
//
// Macros: those of copy.h, without windows, and
//   UNIT   the type of a lane
//   PICKS  how many entries of `starts` and `lanes` each set of rows has, in the terms of picks.h. The
//          lookups that change along a row or a column are then part of `columns` and `starts`.
//          0 if a column lies in the source as it is, and there are no tables.

#define OWN_PARAMS                                                  \
    Divisor tiles;         /* along a row */                        \
    idx tile_units, units; /* in one of those; in a whole row */    \
    idx column_stride;     /* in the source, if there is no table */

#include "copy/copy.h"
#include "transposed.h"
#if PICKS
#include "copy/picks.h"
#else
typedef CAT(UNIT, 16) Piece;
#endif

#define SIZE ((int)sizeof(Piece))
typedef struct __attribute__((packed)) { Piece value; } Unaligned;

INLINE Piece read_piece(global const uchar *at)
{
    return ((global const Unaligned *)at)->value;
}

// What the later sets of rows need from the same column is asked for.
INLINE Piece read_column(global const uchar *column, const idx *starts, const uchar16 *lanes)
{
    UNROLL for (int at = 0; at < SIZE; at += LINE) PREFETCH(column + starts[0] + max(SIZE, LINE) + at);
#if PICKS
    Piece piece = 0;
    UNROLL for (int k = 0; k < PICKS; k++) piece = picked(piece, k, read_piece(column + starts[k]), lanes[k]);
    return piece;
#else
    return read_piece(column + starts[0]);
#endif
}

KERNEL copy_turns(const Params p, TABLE(Axis) space, TABLE(idx) lookup, TABLE(idx) columns, TABLE(idx) starts,
                  TABLE(uchar16) lanes, OPERAND(in), OPERAND(out))
{
    FOR_EACH_TASK(task, p) {
        const Visit visit = visit_at(space, lookup, task);
        idx set = visit.walk;
        const idx tile = fast_divmod(&set, p.tiles), top = min(16 * set, p.walk_size - 16), skipped = 16 * set - top;
        const idx end = tile + 1 == p.tiles.value ? p.units : (tile + 1) * p.tile_units;
        global const uchar *in = FIRST(uchar, in) + source_at(p, lookup, visit, 0);
        idx own_starts[PICKS + 1] = {top * (idx)sizeof(UNIT)};
        uchar16 own_lanes[PICKS + 1];
        UNROLL for (int k = 0; k < PICKS; k++)
            own_starts[k] = starts[set * PICKS + k], own_lanes[k] = lanes[set * PICKS + k];
#pragma unroll 1
        for (idx done = tile * p.tile_units; done < end; done += 16) {
            const idx first = min(done, end - 16);
            Piece down[16], across[16];
            UNROLL for (int c = 0; c < 16; c++) {
                const idx column = PICKS ? columns[first + c] : (first + c) * p.column_stride;
                down[c] = read_column(in + column, own_starts, own_lanes);
            }
            TRANSPOSE(Piece, down, across);
            global uchar *to = FIRST(uchar, out) + (visit.out + top * p.out_stride + first * (idx)sizeof(UNIT));
            UNROLL for (int r = 0; r < 16; r++, to += p.out_stride) {
                // Each cache line of the next set is asked for once.
                if ((uint)(done / 16 + r) * SIZE % LINE == 0) PREFETCH(to + 16L * p.out_stride);
                if (r >= skipped) ((global Unaligned *)to)->value = across[r];
            }
        }
    }
}
