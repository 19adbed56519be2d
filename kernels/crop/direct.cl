// Crops with few taps, straight from global memory. A work-group lists the taps of its tile's rows and columns. On a GPU
// a work-item then owns PIXEL channels of one column, in every few rows.
//
// Macros: those of tasks.h, and
//   TAPS           the most that an output has along an axis. With 1, an element is only converted.
//   WIDTH, HEIGHT  the most that a tile has
//   ROWS           that a work-item of a GPU has under way

#define OWN_PARAMS idx row_step;

#include "crop/tasks.h"

typedef struct {
    idx offsets[TAPS];
    REAL weights[TAPS], share;
    int blank;
} Taps;

INLINE Taps taps_of(const Params p, const Line line, const idx output, const REAL scale)
{
    const Span span = SPAN(p, line, output);
    Taps taps;
    UNROLL for (int k = 0; k < TAPS; k++) {
        const idx place = span.first + (k < span.count ? k : 0);
        taps.offsets[k] = seen_at(place, line.axis.n, REPEATS(p.mode) ? p.mode : EDGE) * line.axis.stride;
        taps.weights[k] = k < span.count ? WEIGHT(p, line, span, k) * scale : 0;
    }
    taps.share = span.share;
    taps.blank = span.blank;
    return taps;
}

INLINE OUT blend(const Params p, global const IN *in, const Taps y, const Taps x, ENTRIES(WORK) outside)
{
#if TAPS == 1
    const IN element = READ_ONE(in + (y.offsets[0] + x.offsets[0]));
    const WORK sum = LOAD(element, 1);
#else
    WORK sum = NO_SUM;
    UNROLL for (int j = 0; j < TAPS; j++) {
        WORK column = NO_SUM;
        UNROLL for (int k = 0; k < TAPS; k++) {
            const IN element = READ_ONE(in + (y.offsets[k] + x.offsets[j]));
            column = ADD_TAP(column, y.weights[k], LOAD(element, 1));
        }
        sum = ADD_TAP(sum, x.weights[j], column);
    }
    sum = with_border(sum, y.share, x.share, outside);
#endif
    return STORE(sum, 1);
}

// `channel` counts from the tile's first, and so do the two tables.
INLINE void make_pixel(const Params p, const Image image, const Taps y, const Taps x, const idx row, const idx column,
                       const idx channel, ENTRIES(WORK) constants, ENTRIES(OUT) blanks)
{
    OUT results[PIXEL];
    if (y.blank | x.blank)
        EACH_CHANNEL results[c] = blanks[channel + c];
    else
        EACH_CHANNEL results[c] = blend(p, image.in + (channel + c) * image.channel_stride, y, x, constants + channel + c);
    global OUT *out = image.out + (row * image.y.axis.out_stride + column * image.x.axis.out_stride);
    EACH_CHANNEL PUT_ONE(out + (channel + c) * image.channel_out_stride, results[c]);
}

KERNEL crop_direct(ARGUMENTS)
{
    local Taps rows[HEIGHT], columns[WIDTH];
    OPEN_FUSED(in, out)
    FOR_EACH_TASK(task, p) {
        OPEN_TILE(task)
#pragma unroll 1
        for (int k = get_local_id(0); k < tile.width + tile.height; k += GROUP) {
            if (k < tile.width) columns[k] = taps_of(p, image.x, tile.left + k, X_WEIGHT((REAL)1));
            else rows[k - tile.width] = taps_of(p, image.y, tile.top + k - tile.width, Y_WEIGHT((REAL)1));
        }
#define MAKE(row, column, x, further)                                                                              \
    make_pixel(p, image, rows[row], x, tile.top + (row), tile.left + (column), further, constants + tile.channel, \
               blanks + tile.channel)
#if GROUP == 1
        for (int row = 0; row < tile.height; row++)
            for (int column = 0; column < tile.width; column++)
                for (idx set = 0; set < p.depth.value; set++) MAKE(row, column, columns[column], set * PIXEL);
#else
        barrier(CLK_LOCAL_MEM_FENCE);
        idx first = get_local_id(0);
        const idx channel = fast_divmod(&first, p.depth) * PIXEL, column = fast_divmod(&first, p.tile_width);
        if (column >= tile.width || first >= p.row_step) return;
        const Taps x = columns[column];
#pragma unroll ROWS
        for (int row = first; row < tile.height; row += p.row_step) MAKE(row, column, x, channel);
#endif
    }
}
