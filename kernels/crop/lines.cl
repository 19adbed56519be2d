// Crops with any number of taps, for a CPU. For each row of a tile it applies the y taps to whole vectors of the
// input, with no regard to pixels, into a private line. An output is then that line times a row of weights that are
// spread over the channels. A tile is cut into strips whose inputs and weights fit, and very many taps come in
// pieces.
//
// Macros: those of tasks.h, and
//   WIDTH        the most columns in a tile
//   LANES        of a vector along the line, and PUT_WIDTH of one that is written
//   CAPACITY     elements in the line
//   PACKS        vectors of spread weights
//   LISTED_TAPS  the most y weights that are worked out only once for a row

#define WEIGHT_LANES 8

#include "crop/tasks.h"

#define PACK 8
#define PACK_TAPS (PIXEL == 3 ? 2 : PACK / PIXEL)
#define SPARE (4 * LANES + PACK)  // vectors may reach this far past the elements in use
#define CACHE_LINE 64
#define MOST_COLUMNS (CAPACITY / PIXEL)

typedef VEC(WORK, LANES) WorkLanes;
typedef VEC(WORK, PACK) Pack;

// Neighbouring columns of a tile, each with `taps` taps. Their first inputs lie between `left` and `right`.
typedef struct { int start, stop; idx taps, left, right; } Strip;

// The weights from tap k on, and 0 past the last.
INLINE void list_weights(const Params p, const Line line, const Span span, const idx k, REAL to[WEIGHT_LANES])
{
#if defined WEIGHT_NUMBERS && !defined FOLDS
    VSTORE(WEIGHT_LANES)(tap_weights(p, line.ruler, span, k), 0, to);
#else
    VSTORE(WEIGHT_LANES)((VEC(REAL, WEIGHT_LANES))(0), 0, to);
#pragma unroll 1
    for (int own = 0; own < WEIGHT_LANES && k + own < span.count; own++) to[own] = WEIGHT(p, line, span, k + own);
#endif
}

// The y taps on `count` vectors from `element` on. What lies `ahead` elements on is asked for.
INLINE void blend_vectors(const Params p, const Image image, const Span y, const REAL *weights, const idx element,
                          const idx ahead, const int count, WORK *to)
{
    WorkLanes sums[4] = {NO_SUM, NO_SUM, NO_SUM, NO_SUM};
#define ADD_ROW(row, weight)                                                               \
    UNROLL for (int v = 0; v < count; v++) {                                               \
        global const IN *at = (row) + v * LANES;                                           \
        if (v * LANES * sizeof(IN) % CACHE_LINE == 0) READ_AHEAD(at + ahead);              \
        const VEC(IN, LANES) x = READ_RUN(LANES, at);                                      \
        const WorkLanes value = LOAD(x, LANES);                                            \
        sums[v] = ADD_TAP(sums[v], weight, value);                                         \
    }
    if (weights) {
        global const IN *row = image.in + (y.first * image.y.axis.stride + element);
#pragma unroll 1
        for (size_t k = 0; k < y.count; k++, row += image.y.axis.stride) ADD_ROW(row, weights[k])
    } else {
#pragma unroll 1
        for (idx k = 0; k < y.count; k++) {
            const idx row = input_of(p, image.y.axis, y.first + k);
            const REAL weight = WEIGHT(p, image.y, y, k);
            if (row >= 0) ADD_ROW(image.in + (row * image.y.axis.stride + element), weight)
        }
    }
    UNROLL for (int v = 0; v < count; v++) VSTORE(LANES)(sums[v], v, to);
}

// The same on one pixel, which may lie outside.
INLINE void blend_pixel(const Params p, const Image image, const Span y, const REAL *weights, const idx place, WORK *to)
{
    const idx column = input_of(p, image.x.axis, place);
    if (!weights || column < 0) {
#pragma unroll 1
        for (int c = 0; c < PIXEL; c++) to[c] = blend_element(p, image, y, place, c);
        return;
    }
    WORK sums[PIXEL];
    EACH_CHANNEL sums[c] = NO_SUM;
    global const IN *at = image.in + (y.first * image.y.axis.stride + column * image.x.axis.stride);
#pragma unroll 1
    for (size_t k = 0; k < y.count; k++, at += image.y.axis.stride) EACH_CHANNEL {
        const IN x = READ_ONE(at + c * image.channel_stride);
        sums[c] = ADD_TAP(sums[c], weights[k], LOAD(x, 1));
    }
    EACH_CHANNEL to[c] = sums[c];
}

// The y taps on the columns from `left` up to `right`. The last vectors are moved back to end with them.
INLINE void fill(const Params p, const Image image, const Span y, const idx ahead, const idx left, const idx right,
                 WORK *line)
{
    REAL listed[LISTED_TAPS + WEIGHT_LANES];
    const REAL *weights = y.count <= LISTED_TAPS && is_inside(image.y.axis, y) ? listed : 0;
#pragma unroll 1
    for (idx k = 0; weights && k < y.count; k += WEIGHT_LANES) list_weights(p, image.y, y, k, listed + k);

    const idx first = max(left, (idx)0), end = min(right, image.x.axis.n), elements = (end - first) * PIXEL;
    const bool in_vectors = is_dense(image) && elements >= LANES;
    const idx step = elements >= 4 * LANES ? 4 * LANES : LANES;
    for (idx done = 0; in_vectors && done < elements; done += step) {
        const idx element = first * PIXEL + min(done, elements - step);
        if (step > LANES) blend_vectors(p, image, y, weights, element, ahead, 4, line + (element - left * PIXEL));
        else blend_vectors(p, image, y, weights, element, ahead, 1, line + (element - left * PIXEL));
    }
    for (idx column = left; column < right; column++) {
        WORK *to = line + (column - left) * PIXEL;
        const idx seen = in_vectors ? input_of(p, image.x.axis, column) : -1;
        if (in_vectors && column == first) column = end - 1;
        else if (first <= seen && seen < end) EACH_CHANNEL to[c] = line[(seen - left) * PIXEL + c];
        else blend_pixel(p, image, y, weights, column, to);
    }
}

#include "crop/x_taps.h"

// Writes a row of the tile, whose pixels have no gaps in `results`.
INLINE void write_row(const Params p, const Image image, const Tile tile, const idx row, const OUT *results)
{
    global OUT *out = image.out + (row * image.y.axis.out_stride + tile.left * image.x.axis.out_stride);
    const bool packed = image.x.axis.out_stride == PIXEL && (PIXEL == 1 || image.channel_out_stride == 1);
    const int length = packed ? tile.width * PIXEL : tile.width;
    const idx stride = packed ? 1 : image.x.axis.out_stride;
#pragma unroll 1
    for (int c = 0; c < (packed ? 1 : PIXEL); c++, out += image.channel_out_stride) {
#pragma unroll 1
        for (int done = 0; done < length; done += PUT_WIDTH) {
            const int count = min(length - done, PUT_WIDTH);
            OUT lanes[PUT_WIDTH];
            if (packed) VSTORE(PUT_WIDTH)(VLOAD(PUT_WIDTH)(0, results + done), 0, lanes);
            else UNROLL for (int lane = 0; lane < PUT_WIDTH; lane++) lanes[lane] = results[(done + lane) * PIXEL + c];
#ifdef EPILOGUE
            PUT_LANES(out + done * stride, stride, count, lanes);
#else
            if (stride == 1 && count == PUT_WIDTH) VSTORE(PUT_WIDTH)(VLOAD(PUT_WIDTH)(0, lanes), 0, out + done);
            else for (int lane = 0; lane < count; lane++) out[(done + lane) * stride] = lanes[lane];
#endif
        }
    }
}

KERNEL crop_lines(ARGUMENTS)
{
    Span columns[WIDTH];
    Pack spread[PACKS];
    WORK line[CAPACITY + SPARE] __attribute__((aligned(64))), sums[WIDTH * PIXEL + SPARE] __attribute__((aligned(64)));
    OUT results[(WIDTH + PUT_WIDTH) * PIXEL + SPARE], blank_row[(WIDTH + PUT_WIDTH) * PIXEL];
    OPEN_FUSED(in, out)
    // What a zero weight meets must be finite.
    for (int k = 0; FINITE && k < CAPACITY + SPARE; k++) line[k] = 0;

    FOR_EACH_TASK(task, p) {
        OPEN_TILE(task)
        int start = tile.width, stop = 0;
        idx taps = 0;
        for (int column = 0; column < tile.width; column++) {
            const Span x = columns[column] = SPAN(p, image.x, tile.left + column);
            if (!x.blank) start = min(start, column), stop = column + 1, taps = max(taps, x.count);
            EACH_CHANNEL blank_row[column * PIXEL + c] = blanks[CHANNEL(c)];
        }

        // The first strip also writes the blank columns before it, and the last those after it.
        for (int written = 0; written < tile.width;) {
            const Strip strip = strip_from(columns, max(start, written), stop, taps);
            const idx piece = piece_of(strip);
            const int count = strip.stop - strip.start;
            Tile part = tile;
            part.left += written;
            part.width = (strip.stop < stop ? strip.stop : tile.width) - written;
            for (int k = 0; k < part.width * PIXEL; k++) results[k] = blank_row[k];
            OUT *own = results + (strip.start - written) * PIXEL;
            const bool copies = copies_line(p, image, columns, strip);
            bool is_spread = copies;

            Span y, next = SPAN(p, image.y, tile.top);
            for (idx row = tile.top; row < tile.top + tile.height; row++) {
                y = next;
                next = SPAN(p, image.y, min(row + 1, image.y.axis.m - 1));
                const bool blank = y.blank || count <= 0;
                for (idx tap = 0; !blank && tap < taps; tap += piece) {
                    if (!is_spread) spread_weights(p, image, columns, strip, tap, piece, spread);
                    is_spread = piece >= taps;
                    const idx end = strip.right + min(tap + piece, taps);
                    const idx ahead = (next.first - y.first) * image.y.axis.stride;
                    fill(p, image, y, ahead, strip.left + tap, end, copies ? sums : line);
                    if (!copies) blend_x(p, image, columns, strip, tap, piece, spread, line, sums);
                }
                if (!blank) {
                    for (int k = 0; BORDER && k < count; k++) EACH_CHANNEL sums[k * PIXEL + c] = with_border(
                        sums[k * PIXEL + c], y.share, columns[strip.start + k].share, constants + CHANNEL(c));
                    for (int k = 0; k < count * PIXEL; k += LANES) {
                        const WorkLanes sum = VLOAD(LANES)(0, sums + k);
                        VSTORE(LANES)(STORE(sum, LANES), 0, own + k);
                    }
                    for (int k = 0; IS_COPY(image) && k < count; k++)
                        EACH_CHANNEL own[k * PIXEL + c] = copied(p, image, row, tile.left + strip.start + k, c);
                    const int done = (strip.stop - written) * PIXEL;
                    for (int k = done; k < min(done + LANES, part.width * PIXEL); k++) results[k] = blank_row[k];
                }
                write_row(p, image, part, row, blank ? blank_row : results);
            }
            written += part.width;
        }
    }
}
