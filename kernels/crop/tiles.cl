// Crops with any number of taps, for a GPU. A work-group goes down its tile in bands of ROWS rows. It applies a
// band's y taps to whole vectors of the input, with no regard to pixels, into local memory. Then a work-item owns one
// column, and applies its x taps to all those rows. Where the inputs of a band do not fit, they come in pieces.
//
// Macros: those of tasks.h, and
//   ROWS, HEIGHT  rows in a band, and the most in a tile
//   LANES         of a vector, at least 4
//   LOADS         of them that a work-item has in flight
//   CAPACITY      elements in a row of local memory

#include "crop/tasks.h"
#include "shifted.h"

// A gap of 4 elements after every 32 keeps wide vectors from landing in the same banks.
#define SPOT(element) ((element) + (LANES > 4 ? (element) >> 5 << 2 : 0))
#define PITCH SPOT(CAPACITY)
#define MOST_COLUMNS ((CAPACITY - 2 * LANES) / PIXEL)

typedef VEC(IN, LANES) InLanes;
typedef VEC(WORK, LANES) WorkLanes;

#ifdef PROLOGUE
#define HAS_WORDS false
#else
#define HAS_WORDS true
#endif
#define SHIFTS_WORDS (HAS_WORDS && sizeof(IN) < 4 && sizeof(InLanes) == 16)

INLINE InLanes fetch(const Params p, global const IN *at, const bool aligned)
{
    if (aligned) return *(global const InLanes *)at;
    if (SHIFTS_WORDS) return ((union { uint4 word; InLanes lanes; }){shifted_word((global const uchar *)at)}).lanes;
    return READ_RUN(LANES, at);
}

// The y taps on the vector that starts `element` into the rows. The last row is read again to fill a set of LOADS.
INLINE WorkLanes blend_vector(const Params p, const Image image, const Span y, const idx element, const bool inside,
                              const bool aligned)
{
    WorkLanes sum = NO_SUM;
    const int loads = inside ? LOADS : 1;
#pragma unroll 1
    for (idx first = 0; first < y.count; first += loads) {
        InLanes x[LOADS];
        REAL weights[LOADS];
        UNROLL for (int k = 0; k < loads; k++) {
            const idx tap = min(first + k, y.count - 1);
            const idx row = inside ? y.first + tap : input_of(p, image.y.axis, y.first + tap);
            x[k] = fetch(p, image.in + ((inside ? row : max(row, (idx)0)) * image.y.axis.stride + element), aligned);
            const REAL weight = Y_WEIGHT(WEIGHT(p, image.y, y, tap));
            weights[k] = first + k < y.count && (inside || row >= 0) ? weight : 0;
        }
        UNROLL for (int k = 0; k < loads; k++) {
            const WorkLanes value = LOAD(x[k], LANES);
            sum = ADD_TAP(sum, weights[k], value);
        }
    }
    return sum;
}

// Fills local memory with the columns from `left` up to `right`, and returns where the first of them lies in it.
// Vectors take what they can, and the rest is read an element at a time.
INLINE int fill(const Params p, const Image image, local const Span *spans, const int height, const idx left,
                const idx right, local WORK *rows)
{
    const bool aligned = HAS_WORDS && ((size_t)image.in | image.y.axis.stride * sizeof(IN)) % sizeof(InLanes) == 0;
    const idx first = left * PIXEL, start = max(first, (idx)0) & (aligned ? -LANES : -1);
    const idx room = image.x.axis.n * PIXEL - (SHIFTS_WORDS && !aligned ? LANES : 0);
    const idx reach = min(right * PIXEL + LANES - 1, room) - start;
    const int vectors = is_dense(image) && reach > 0 ? reach / LANES : 0;
    const int skew = vectors ? (first - start) & (LANES - 1) : 0, ahead = vectors ? start - first + skew : 0;

    const float inverse = 1.0f / max(vectors, 1);
    for (int item = get_local_id(0); item < height * vectors; item += GROUP) {
        const int row = (item + 0.5f) * inverse, element = (item - row * vectors) * LANES;
        const Span y = spans[row];
        WorkLanes sum;
        if (!is_inside(image.y.axis, y)) sum = blend_vector(p, image, y, start + element, false, aligned);
        else if (aligned) sum = blend_vector(p, image, y, start + element, true, true);
        else sum = blend_vector(p, image, y, start + element, true, false);
        local WORK *spot = rows + (row * PITCH + SPOT(ahead + element));
        UNROLL for (int k = 0; k < LANES / 4; k++) ((local VEC(WORK, 4) *)spot)[k] = LANE(VEC(WORK, 4), sum, k);
    }

    const int before = max(ahead - skew, 0), after = ahead - skew + vectors * LANES;
    const int singles = before + max((int)(right - left) * PIXEL - after, 0);
#pragma unroll 1
    for (int item = GROUP - 1 - get_local_id(0); item < height * singles; item += GROUP) {
        const int row = item / singles, single = item - row * singles;
        const uint element = single < before ? single : single - before + after;
        rows[row * PITCH + SPOT(skew + element)] =
            blend_element(p, image, spans[row], left + element / PIXEL, element % PIXEL);
    }
    return skew;
}

KERNEL crop_tiles(ARGUMENTS)
{
    local WORK rows[ROWS * PITCH] __attribute__((aligned(32)));
    local Span spans[HEIGHT];
    local idx ends[4];
    OPEN_FUSED(in, out)
    OPEN_TILE(get_group_id(0))
    const int item = get_local_id(0);
    const Span x = SPAN(p, image.x, tile.left + max(min(item, tile.width - 1), 0));
    if (item == 0) ends[0] = x.first, ends[1] = x.first + x.count;
    if (item == GROUP - 1) ends[2] = x.first, ends[3] = x.first + x.count;
    for (int row = GROUP - 1 - item; row < tile.height; row += GROUP) {
        Span y = SPAN(p, image.y, tile.top + row);
        if (y.blank) y.count = 0;
        spans[row] = y;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    const idx from = min(ends[0], ends[2]), to = max(ends[1], ends[3]);
    const idx pieces = max((to - from + MOST_COLUMNS - 1) / MOST_COLUMNS, (idx)1);
    const idx piece = (to - from + pieces - 1) / pieces;
    const idx taps = item < tile.width && !x.blank ? x.count : 0;
    WORK sums[ROWS][PIXEL];
    int top = 0;
    idx left = from;
    // One loop over all pieces of all bands, which runs at least once: PoCL mistakes barriers that may be skipped.
    do {
        const int height = min(ROWS, tile.height - top);
        const idx right = min(left + piece, to), first = max(left - x.first, (idx)0);
        const int skew = fill(p, image, spans + top, height, left, right, rows);
        barrier(CLK_LOCAL_MEM_FENCE);
        if (left == from) EACH_ROW EACH_CHANNEL sums[r][c] = NO_SUM;
        // The rows below a short band hold nothing of use, and are blended with the rest.
        uint element = skew + (x.first + first - left) * PIXEL;
        for (idx k = first; k < min(taps, right - x.first); k++, element += PIXEL) {
            const REAL weight = X_WEIGHT(WEIGHT(p, image.x, x, k));
            EACH_CHANNEL EACH_ROW sums[r][c] = ADD_TAP(sums[r][c], weight, rows[r * PITCH + SPOT(element + c)]);
        }
        const idx row = tile.top + top, column = tile.left + item;
        global OUT *out = image.out + (row * image.y.axis.out_stride + column * image.x.axis.out_stride);
        if (right == to && item < tile.width) EACH_ROW if (r < height) EACH_CHANNEL {
            const WORK sum = with_border(sums[r][c], spans[top + r].share, x.share, constants + CHANNEL(c));
            const OUT result = x.blank | spans[top + r].blank ? blanks[CHANNEL(c)]
                               : IS_COPY(image)               ? copied(p, image, row + r, column, c)
                                                              : STORE(sum, 1);
            PUT_ONE(out + (r * image.y.axis.out_stride + c * image.channel_out_stride), result);
        }
        top += right == to ? ROWS : 0;
        left = right == to ? from : right;
        barrier(CLK_LOCAL_MEM_FENCE);
    } while (top < tile.height);
}
