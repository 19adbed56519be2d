// What the kernels that make crops share: the image and the tile of a task, and the arithmetic of a tap.
//
// Macros: those of crop.h, and
//   IN, LOAD(x, n)    the input's type, and the conversion to WORK
//   WORK              the type of the sums
//   OUT, STORE(x, n)  the result's type, and the conversion to it
//   FINITE            whether all values are finite, so that zero weights need no test
//   TERM_SHIFT        bits that each product loses, in fixed point
//   BORDER            whether a tap may see the constant
//   PIXEL             channels that share their taps, at most 4
//   COPIES            if defined, this is a blur of elements whose bits a sum might change
//   FOLDS             if defined, the border repeats, and weights of both signs may meet the same infinity
//   WEIGHTS           the header with `Ruler`, `span_of` and `tap_weight`: formulas.h, tables.h or gaussians.h
//   GEOMETRY          the header with GEOMETRY_ARGUMENTS and IMAGE_OF: boxes.h, jobs.h or sigmas.h

#include "crop/crop.h"
#include "fusion/results.h"
#include "resample/rounding.h"
#include "resample/assembly.h"

// One axis of one image.
typedef struct {
    idx n, stride;      // of the input
    idx m, out_stride;  // of the result, ...
    idx begin, end;     // ... which is blank but for these
} Extent;

// What every Span starts with. Its output is made of `count` inputs from `first` on, which the mode settles if they
// lie outside, and of a `share` of the constant; or it is `blank`. The two ends of spans move the same way all along
// an axis.
#define SPAN_FIELDS idx first, count; REAL share; int blank;

INLINE idx unblank(const Extent axis, const idx output)
{
    return max(min(output, axis.end - 1), axis.begin);
}

#include WEIGHTS

typedef struct { Extent axis; Ruler ruler; } Line;
typedef struct {
    global const IN *in;
    global OUT *out;
    idx channel_stride, channel_out_stride;
    Line y, x;
} Image;

#define SPAN(p, line, output) span_of(p, (line).axis, (line).ruler, output)

INLINE bool is_inside(const Extent axis, const Span span)
{
    return span.first >= 0 && span.first + span.count <= axis.n;
}

#ifdef FOLDS
// The first of the taps that see one input has the weights of them all. They lie in one or two evenly spaced runs.
INLINE REAL folded_weight(const Params p, const Line line, const Span span, const idx k)
{
    if (is_inside(line.axis, span)) return tap_weight(p, line.ruler, span, k);
    const idx period = max(period_of(line.axis.n, p.mode), (idx)1);
    const idx twin = p.mode == WRAP ? k : seen_at(-(p.mode == SYMMETRIC) - 2 * span.first - k, period, WRAP);
    if (k >= period || k > twin) return 0;
    REAL sum = 0;
    idx step = twin > k ? period - (twin - k) : period;
#pragma unroll 1
    for (idx j = k; j < span.count; j += step) {
        sum += tap_weight(p, line.ruler, span, j);
        if (twin > k) step = period - step;
    }
    return sum;
}
#define WEIGHT folded_weight
#else
#define WEIGHT(p, line, span, k) tap_weight(p, (line).ruler, span, k)
#endif

// Of an array of images. The rulers are left to the caller.
INLINE Image image_in(const Params p, global const IN *in, const idx source, global OUT *out, const idx number)
{
    Image image;
    image.in = in + source * p.in_stride;
    image.out = out + number * p.out_stride;
    image.channel_stride = p.channel_stride;
    image.channel_out_stride = p.channel_out_stride;
    image.y.axis = (Extent){p.y_n, p.y_stride, p.y_m, p.y_out_stride, 0, p.y_m};
    image.x.axis = (Extent){p.x_n, p.x_stride, p.x_m, p.x_out_stride, 0, p.x_m};
    return image;
}

#include GEOMETRY

// For each channel, `constants` has what a tap sees outside, and `blanks` what a blank output gets.
#define ARGUMENTS                                                     \
    PARAMS, TABLE(WORK) constants, TABLE(OUT) blanks GEOMETRY_TABLES, \
        OPERAND(in), OPERAND(out) GEOMETRY_ARGUMENTS FUSED_ARGUMENTS

typedef struct {
    idx image, channel, channel_step;
    idx left, top;
    int width, height;  // 0 if the tile lies beyond a small result
} Tile;

INLINE Tile tile_of(const Params p, idx task)
{
    Tile tile;
    tile.left = fast_divmod(&task, p.x_tiles) * p.tile_width.value;
    tile.top = fast_divmod(&task, p.y_tiles) * p.tile_height;
    tile.channel = fast_divmod(&task, p.planes) * p.depth.value * PIXEL;
    tile.image = task;
    return tile;
}

// Cuts the tile to its image, and gives that from the tile's first channel on. Channels that lie backwards, as in
// image[..., ::-1], are taken from the last, so that their rows are dense.
INLINE Image opened_at(const Params p, Tile *tile, Image image)
{
    const bool backwards = image.channel_stride == -1 && p.depth.value == 1;
    tile->channel += backwards ? PIXEL - 1 : 0;
    tile->channel_step = backwards ? -1 : 1;
    tile->width = clamp(image.x.axis.m - tile->left, (idx)0, p.tile_width.value);
    tile->height = tile->width ? clamp(image.y.axis.m - tile->top, (idx)0, p.tile_height) : 0;
    image.in += tile->channel * image.channel_stride;
    image.out += tile->channel * image.channel_out_stride;
    image.channel_stride *= tile->channel_step;
    image.channel_out_stride *= tile->channel_step;
    return image;
}

#define OPEN_TILE(task)           \
    Tile tile = tile_of(p, task); \
    const Image image = opened_at(p, &tile, IMAGE_OF(tile.image));
#define CHANNEL(c) (tile.channel + (c) * tile.channel_step)

#ifdef PROLOGUE
#define READ_RUN(n, address) CAT(prologue, n)(p.fused, INPUT_INDEX(p.fused, address), 1, n)
#else
#define READ_RUN(n, address) VLOAD(n)(0, address)
#define READ_AHEAD PREFETCH
#endif
#define READ_ONE(address) READ_RUN(1, address)

#define NO_SUM ((WORK)-0.0f)  // which keeps the sign of a lone zero
#if TERM_SHIFT
#define ADD_TAP(sum, weight, x) ((sum) + ((weight) * (x) >> TERM_SHIFT))
#else
#define ADD_TAP(sum, weight, x) (FINITE || (weight) != 0 ? (sum) + (weight) * (x) : (sum))
#endif

// With SUBNORMAL, LOAD gives an unsigned integer's bits as a float, which is 2^-149 times its value and spares a GPU
// its slow conversion unit. The weights of the two axes make up for that exactly.
#ifdef SUBNORMAL
#define Y_WEIGHT(weight) ((weight) * 0x1p100f)
#define X_WEIGHT(weight) ((weight) * 0x1p49f)
#else
#define Y_WEIGHT(weight) (weight)
#define X_WEIGHT(weight) (weight)
#endif

#define EACH_CHANNEL UNROLL for (int c = 0; c < PIXEL; c++)
#define EACH_ROW UNROLL for (int r = 0; r < ROWS; r++)  // in the kernels that have ROWS

// The input that is seen at a place; -1 for none.
INLINE idx input_of(const Params p, const Extent axis, const idx place)
{
    return seen_at(place, axis.n, p.mode == RENORMALIZE ? CONSTANT : p.mode);
}

// Whether the elements of a row follow each other.
INLINE bool is_dense(const Image image)
{
    return image.x.axis.stride == PIXEL && (PIXEL == 1 || image.channel_stride == 1);
}

// The y taps on one element of a column, which may lie outside.
INLINE WORK blend_element(const Params p, const Image image, const Span y, const idx place, const int channel)
{
    const idx column = input_of(p, image.x.axis, place);
    global const IN *in = image.in + (max(column, (idx)0) * image.x.axis.stride + channel * image.channel_stride);
    WORK sum = NO_SUM;
#pragma unroll 1
    for (idx k = 0; column >= 0 && k < y.count; k++) {
        const idx row = input_of(p, image.y.axis, y.first + k);
        if (row < 0) continue;
        const IN x = READ_ONE(in + row * image.y.axis.stride);
        const REAL weight = Y_WEIGHT(WEIGHT(p, image.y, y, k));
        sum = ADD_TAP(sum, weight, LOAD(x, 1));
    }
    return sum;
}

#ifdef COPIES
#define IS_COPY(image) (image.y.ruler.radius == 0)
#else
#define IS_COPY(image) false
#endif

INLINE OUT copied(const Params p, const Image image, const idx row, const idx column, const int channel)
{
    const idx pixel = row * image.y.axis.stride + column * image.x.axis.stride;
    return READ_ONE(image.in + (pixel + channel * image.channel_stride));
}

// A sum of the taps inside, with the constant for those that either axis has outside.
INLINE WORK with_border(const WORK sum, const REAL y_share, const REAL x_share, ENTRIES(WORK) outside)
{
    if (!BORDER || (y_share == 0 && x_share == 0)) return sum;
    return sum + (x_share + y_share * (1 - x_share)) * *outside;
}
