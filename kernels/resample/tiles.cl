// The two stages of tiles.h, and the writing of their sums.
//
// Macros: those of tiles.h

#include "resample/tiles.h"

KERNEL resample_tiles(PARAMS, TABLE(Axis) batch, TABLE(idx) starts, TABLE(REAL) weights,
                      OPERAND(in), OPERAND(out) FUSED_ARGUMENTS)
{
    local WORK rows[ROWS * PITCH] __attribute__((aligned(32)));
    OPEN_FUSED(in, out)
    const Tile tile = tile_of(p, batch, starts);
    fill_rows(p, starts, weights, tile, FIRST(IN, in) + tile.in, FIRST(IN, in) + p.last, rows);
    barrier(CLK_LOCAL_MEM_FENCE);

    const idx bands = (tile.height + ROWS - 1) / ROWS;
    for (idx item = get_local_id(0); item < bands * p.tile_items.value; item += GROUP) {
        idx band = item;
        idx column = fast_divmod(&band, p.tile_items);
        const idx channel = fast_divmod(&column, p.packs) * PACK;
        column += tile.first;
        if (column >= p.x_size) continue;
        WorkPack sums[ROWS];
        blend_band(p, tile, band, x_taps_of(p, starts, weights, column), channel, rows, sums);

        global OUT *out = FIRST(OUT, out) + (tile.out + (tile.top + band * ROWS) * p.y_out_stride
                                             + column * p.x_out_stride + channel * p.channel_out_stride);
        FOR_EACH_ROW {
            const VEC(OUT, PACK) result = STORE(sums[r], PACK);
            if (band * ROWS + r < tile.height) PUT(PACK, out + r * p.y_out_stride, result);
        }
    }
}
