// Resampling of both axes in one pass through local memory, for a GPU. A work-group owns a tile of
// the output. It first applies the y taps to every input element that the tile needs, reading whole
// vectors with no regard to pixels. Then a work-item owns PACK channels of one output column, and
// applies the x taps to ROWS rows at once, which share the weights. A narrow image puts several
// bands of ROWS rows side by side.
//
// Macros: those of resample.h, and
//   ROWS      rows in a band
//   CAPACITY  elements in a row of local memory
//   PACK      1, or 4 where every pixel starts at a multiple of 4
//   CONVERTED_ROWS  converted_rows.h, if that applies the y taps

#include "resample/resample.h"

// A gap of 4 elements after every 32 keeps wide vectors from landing in the same banks.
#define GAPS (LANES > 4)
#define SPOT(element) ((element) + (GAPS ? (element) >> 5 << 2 : 0))
#define PITCH SPOT(CAPACITY)

#if LANES < 4
#define PIECE LANES
#else
#define PIECE 4
#endif

typedef VEC(WORK, PACK) WorkPack;

typedef struct {
    idx in, out;      // the offsets of its image
    idx first;        // its first output column
    idx top, height;  // its output rows
    idx left;         // the first element of a row that it reads
} Tile;

INLINE Tile tile_of(const Params p, ENTRIES(Axis) batch, ENTRIES(idx) starts)
{
    idx image = get_group_id(0);
    const idx tile = fast_divmod(&image, p.tiles);
    const idx top = fast_divmod(&image, p.y_blocks) * p.bands * ROWS;
    const Point origin = locate(batch, image);
    return (Tile){origin.at[AT_IN], origin.at[AT_OUT], tile * p.tile_size, top,
                  min(p.bands * ROWS, p.y_size - top), starts[p.tile_starts + tile]};
}

#include CONVERTED_ROWS

// The y taps. Every work-item of the group takes part.
INLINE void fill_rows(const Params p, ENTRIES(idx) starts, ENTRIES(REAL) weights, const Tile tile,
                      global const IN *image, global const IN *last, local WORK *rows)
{
#ifdef CONVERTED_ROWS
    fill_converted_rows(p, starts, weights, tile, image, rows);
#else
    const int band_width = p.tile_vectors.value * LANES;
    for (idx item = get_local_id(0); item < tile.height * p.tile_vectors.value; item += GROUP) {
        idx row = item;
        const int element = fast_divmod(&row, p.tile_vectors) * LANES;
        const Taps y = y_taps_of(p, starts, weights, tile.top + row);
        WorkLanes sum = blend_y_at(p, image + y.start * p.y_in_stride, tile.left + element, y, last);
        const uint spot = (uint)row % ROWS * PITCH + SPOT((uint)row / ROWS * band_width + element);
        UNROLL for (int k = 0; k < LANES / PIECE; k++)
            ((local VEC(WORK, PIECE) *)(rows + spot))[k] = LANE(VEC(WORK, PIECE), sum, k);
    }
#endif
}

// The x taps. Rows below the image hold nothing of use; they are blended with the rest.
INLINE void blend_band(const Params p, const Tile tile, const idx band, const Taps x, const idx channel,
                       local const WORK *rows, WorkPack *sums)
{
    FOR_EACH_ROW sums[r] = (WorkPack)(x.bias);
    uint element = band * (int)(p.tile_vectors.value * LANES) + x.start * p.x_in_stride - tile.left + channel;
#pragma unroll 2
    for (idx k = 0; k < X_COUNT(p); k++, element += p.x_in_stride) {
        const REAL weight = SECOND_WEIGHT(x.weights[k * p.x_tap_pitch]);
        local const WORK *spot = rows + SPOT(element);
        FOR_EACH_ROW {
            const WorkPack value = *(local const WorkPack *)(spot + r * PITCH);
            sums[r] = ADD_TAP(sums[r], weight, value);
        }
    }
}
