// Crops with few taps, straight from global memory. A work-group lists the taps of its tile's rows and columns. On a
// GPU a work-item then owns PIXEL channels of one column, in every few rows.
//
// Macros: those of tasks.h, and
//   TAPS           the most that an output has along an axis. With 1, an element is only converted.
//   WIDTH, HEIGHT  the most that a tile has
//   ROWS           that a work-item makes at once
//   PAIRS          whether there are two taps on bytes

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

// The inputs of one output.
typedef struct { IN at[TAPS][TAPS][PIXEL]; } Patch;

INLINE Patch patch_of(const Params p, const Image image, const Taps y, const Taps x)
{
    Patch patch;
#if defined(CONVERTED) && PIXEL == CONVERTED_STEP
    const idx index = INPUT_INDEX(p.fused, image.in);
    if (image.channel_stride == 1 && (uidx)index % PIXEL == 0 && (uidx)abs(image.x.axis.stride) % PIXEL == 0
        && (uidx)abs(image.y.axis.stride) % PIXEL == 0) {
        UNROLL for (int k = 0; k < TAPS; k++) UNROLL for (int j = 0; j < TAPS; j++)
            prologue_pixel(p.fused, index + y.offsets[k] + x.offsets[j], patch.at[k][j]);
        return patch;
    }
#endif
    UNROLL for (int k = 0; k < TAPS; k++) UNROLL for (int j = 0; j < TAPS; j++) EACH_CHANNEL
        patch.at[k][j][c] = READ_ONE(image.in + (y.offsets[k] + x.offsets[j] + c * image.channel_stride));
    return patch;
}

#if PAIRS && !defined(PROLOGUE)
// Two neighbouring pixels of bytes are cut from two aligned words, which takes a third of the loads.
INLINE bool has_pairs(const Image image, const Taps x)
{
    const bool adjacent = x.offsets[1] == x.offsets[0] + PIXEL || x.weights[1] == 0;
    return is_dense(image) && adjacent && x.offsets[0] + 16 <= image.x.axis.n * PIXEL;
}

INLINE Patch pairs_of(const Params p, const Image image, const Taps y, const Taps x)
{
    Patch patch;
    UNROLL for (int k = 0; k < TAPS; k++) {
        global const uchar *at = (global const uchar *)image.in + (y.offsets[k] + x.offsets[0]);
        const uint skip = (uint)(size_t)at & 7;
        const uint2 a = *(global const uint2 *)(at - skip), b = *(global const uint2 *)(at - skip + 8);
        const uint2 low = skip & 4 ? (uint2)(a.y, b.x) : a, high = skip & 4 ? b : (uint2)(a.y, b.x);
        const uint2 bytes = convert_uint2(upsample(high, low) >> (skip & 3) * 8);
        UNROLL for (int e = 0; e < 2 * PIXEL; e++)
            patch.at[k][e / PIXEL][e % PIXEL] = (e < 4 ? bytes.x : bytes.y) >> e % 4 * 8;
    }
    return patch;
}
#else
#define has_pairs(image, x) false
#define pairs_of patch_of
#endif

INLINE OUT blend(const Params p, const Patch patch, const int c, const Taps y, const Taps x, ENTRIES(WORK) outside)
{
#if TAPS == 1
    const WORK sum = LOAD(patch.at[0][0][c], 1);
#else
    WORK sum = NO_SUM;
    UNROLL for (int j = 0; j < TAPS; j++) {
        WORK column = NO_SUM;
        UNROLL for (int k = 0; k < TAPS; k++) column = ADD_TAP(column, y.weights[k], LOAD(patch.at[k][j][c], 1));
        sum = ADD_TAP(sum, x.weights[j], column);
    }
    sum = with_border(sum, y.share, x.share, outside);
#endif
    return STORE(sum, 1);
}

// Makes ROWS pixels of a column, p.row_step apart, as far as the tile goes. `set` counts PIXEL channels.
INLINE void make(const Params p, Image image, const Tile tile, local const Taps *rows, const int first, const Taps x,
                 const int column, const idx set, const bool in_pairs, ENTRIES(WORK) constants, ENTRIES(OUT) blanks)
{
    image.in += set * PIXEL * image.channel_stride;
    image.out += set * PIXEL * image.channel_out_stride + (tile.left + column) * image.x.axis.out_stride;
    Taps y[ROWS];
    OUT results[ROWS][PIXEL];
    bool any_read = false, any_blank = x.blank;
    EACH_ROW {
        y[r] = rows[min(first + r * (int)p.row_step, tile.height - 1)];
        any_read |= !y[r].blank, any_blank |= y[r].blank;
    }
    if (any_read && !x.blank) EACH_ROW {
        const Patch patch = in_pairs ? pairs_of(p, image, y[r], x) : patch_of(p, image, y[r], x);
        EACH_CHANNEL results[r][c] = blend(p, patch, c, y[r], x, constants + CHANNEL(set * PIXEL + c));
    }
    if (any_blank) EACH_ROW if (y[r].blank | x.blank) EACH_CHANNEL results[r][c] = blanks[CHANNEL(set * PIXEL + c)];
    EACH_ROW {
        const int row = first + r * p.row_step;
        global OUT *out = image.out + (tile.top + row) * image.y.axis.out_stride;
        if (r == 0 || row < tile.height) EACH_CHANNEL PUT_ONE(out + c * image.channel_out_stride, results[r][c]);
    }
}

// A row of a tile with one tap, which on a CPU is worth a loop of its own.
INLINE void pick_row(const Params p, const Image image, const Tile tile, const int row, const Taps y,
                     local const Taps *columns, ENTRIES(OUT) blanks)
{
    global const IN *in = image.in + y.offsets[0];
    global OUT *out = image.out + ((tile.top + row) * image.y.axis.out_stride + tile.left * image.x.axis.out_stride);
#pragma unroll 1
    for (local const Taps *x = columns; x < columns + tile.width; x++, out += image.x.axis.out_stride) {
        OUT results[PIXEL];
        if (y.blank | x->blank) EACH_CHANNEL results[c] = blanks[CHANNEL(c)];
        else EACH_CHANNEL {
            const IN element = READ_ONE(in + x->offsets[0] + c * image.channel_stride);
            const WORK value = LOAD(element, 1);
            results[c] = STORE(value, 1);
        }
        EACH_CHANNEL PUT_ONE(out + c * image.channel_out_stride, results[c]);
    }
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
#if GROUP == 1
        const bool picks = TAPS == 1 && p.depth.value == 1;
        for (int row = 0; picks && row < tile.height; row++) pick_row(p, image, tile, row, rows[row], columns, blanks);
        for (int row = 0; !picks && row < tile.height; row += ROWS)
            for (int column = 0; column < tile.width; column++)
                for (idx set = 0; set < p.depth.value; set++)
                    make(p, image, tile, rows, row, columns[column], column, set, false, constants, blanks);
#else
        barrier(CLK_LOCAL_MEM_FENCE);
        idx first = get_local_id(0);
        const idx set = fast_divmod(&first, p.depth), column = fast_divmod(&first, p.tile_width);
        if (column >= tile.width || first >= p.row_step) return;
        const Taps x = columns[column];
#define GO_DOWN(in_pairs)                                                           \
    _Pragma("unroll 1") for (int row = first; row < tile.height; row += ROWS * p.row_step) \
        make(p, image, tile, rows, row, x, column, set, in_pairs, constants, blanks)
        if (has_pairs(image, x)) GO_DOWN(true);
        else GO_DOWN(false);
#endif
    }
}
