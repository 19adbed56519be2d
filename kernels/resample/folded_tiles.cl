// The two stages of tiles.h for each of p.planes images, an epilogue, and a reduction over those images and over
// p.slots channels. A work-item owns at most one column of a band, whose totals it keeps.
//
// Macros: those of tiles.h, with a PACK of 1, and
//   CHUNK  most elements in a Part

#define OWN_PARAMS idx planes, plane_stride, plane_out_stride, slots, has_initial; Bits ending;

#include "resample/tiles.h"

KERNEL resample_folded_tiles(PARAMS, TABLE(Axis) batch, TABLE(idx) starts, TABLE(REAL) weights,
                             OPERAND(in), OPERAND(out) FUSED_ARGUMENTS)
{
    local WORK rows[ROWS * PITCH] __attribute__((aligned(32)));
    OPEN_FUSED(in, out)
    const Tile tile = tile_of(p, batch, starts);
    idx band = get_local_id(0);
    idx column = fast_divmod(&band, p.tile_items);
    const idx channel = fast_divmod(&column, p.packs);
    column += tile.first;
    const idx height = column < p.x_size ? tile.height - band * ROWS : 0;
    const Taps x = x_taps_of(p, starts, weights, min(column, p.x_size - 1));
    const idx first = tile.out + (tile.top + band * ROWS) * p.y_out_stride + column * p.x_out_stride
                      + channel * p.channel_out_stride;

    Part parts[ROWS];
    Total totals[ROWS];
    idx position = 0;
#pragma unroll 1
    for (idx plane = 0; plane < p.planes; plane++) {
        fill_rows(p, starts, weights, tile, FIRST(IN, in) + (tile.in + plane * p.plane_stride),
                  FIRST(IN, in) + p.last, rows);
        barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll 1
        for (idx slot = 0; height > 0 && slot < p.slots; slot++, position++) {
            WORK sums[ROWS];
            blend_band(p, tile, band, x, channel + slot, rows, sums);
            const idx place = first + plane * p.plane_out_stride + slot * p.channel_out_stride;
            const idx count = (uidx)position % CHUNK + 1;
            FOR_EACH_ROW if (r < height) {
                const EPILOGUE_OUT element = epilogue1(p.fused, place + r * p.y_out_stride, 1, 1, STORE(sums[r], 1));
                if (count == 1) parts[r] = fold_begin(element, position);
                parts[r] = fold_step(parts[r], element, position);
                if (count == CHUNK || position + 1 == p.planes * p.slots)
                    totals[r] = fold_chunk(totals[r], parts[r], count, position < CHUNK);
            }
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    FOR_EACH_ROW if (r < height)
        put1(p.fused, first + r * p.y_out_stride, 1, fold_end(totals[r], p.has_initial, p.ending));
}
