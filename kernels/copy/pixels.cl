// Copy for a GPU of small pixels that lie a few bytes apart in the source, into contiguous rows. The walk is
// along a row, and counts its aligned 16-byte words. A work-item owns STEPS of them, p.walk_spacing apart.
// It reads each as if the row had no ends, and then mends or leaves out the bytes that have no source.
//
// Macros: those of copy.h, but no lookups, and
//   PATTERN  of weaves.h, in bytes; its period is a pixel
//   PTX      whether inline PTX compiles
//   STEPS

#define OWN_PARAMS                                                                                        \
    idx lowest, highest; /* a word whose first pixel lies between these reads only the source's memory */ \
    Divisor window_step; /* the window's stride, if it changes along a row */

#define LANES 16
#include "copy/copy.h"
#include "elements.h"
#include "weaves.h"

#define PIXEL PERIOD_OF(PATTERN)

// How many of a row's pixels come before the window's coordinate has grown by `distance`.
INLINE idx pixels_before(const Params p, idx distance)
{
    distance = max(distance, (idx)0) + p.window_step.value - 1;
    fast_divmod(&distance, p.window_step);
    return min(distance, p.walk_size);
}

// Ones in the bytes of a word that come before that one.
INLINE uint4 bytes_before(const idx end)
{
    const int4 count = clamp((int4)(int)clamp(end, (idx)0, (idx)LANES) - (int4)(0, 4, 8, 12), (int4)0, (int4)4);
    return convert_uint4(((ulong4)1 << convert_ulong4(8 * count)) - 1);
}

KERNEL copy_pixels(const Params p, TABLE(Axis) space, TABLE(idx) lookup, OPERAND(in), OPERAND(out))
{
    if (get_global_id(0) >= p.tasks) return;
    const Visit visit = visit_at(space, lookup, get_global_id(0));
    global const uchar *in = FIRST(uchar, in);
    global uchar *out = FIRST(uchar, out) + visit.out;
    const idx size = p.walk_size * PIXEL, start = visit.walk * LANES - (idx)((size_t)out % LANES);

    idx first = 0, end = size;  // the row's bytes that have a source
    if (WINDOWS && p.window_stride) {
        first = PIXEL * pixels_before(p, -visit.window);
        end = visit.limit ? PIXEL * pixels_before(p, visit.limit - visit.window) : 0;
    } else if (WINDOWS && (uidx)visit.window >= (uidx)visit.limit) {
        end = 0;
    }

#define AT(step) (start + (step) * p.walk_spacing * LANES)
#define PIXEL_AT(at) ((idx)((uidx)((at) + LANES * PIXEL) / PIXEL) - LANES)  // rounded down
    uchar16 loaded[STEPS];
    UNROLL for (int step = 0; step < STEPS; step++) {
        const idx pixel = PIXEL_AT(AT(step)), source = clamp(visit.in + pixel * p.in_stride, p.lowest, p.highest);
        READ_WEAVE(loaded[step], uchar, in + source, AT(step) - pixel * PIXEL, PATTERN)
    }

    UNROLL for (int step = 0; step < STEPS; step++) {
        const idx at = AT(step), source = visit.in + PIXEL_AT(at) * p.in_stride;
        if (at >= size) break;
        uint4 word = as_uint4(loaded[step]);
        if (FILL && (at < first || at + LANES > end))
            word = bitselect(VALUE(uint4, p.value), word, bytes_before(end - at) & (bytes_before(first - at) ^ UINT_MAX));
        const idx from = max(at, FILL ? 0 : first), to = min(at + LANES, FILL ? size : end);
        if (to - from == LANES) {
            *(global uint4 *)(out + at) = word;
        } else {
            UNROLL for (int j = 0; j < LANES; j++)
                if (at + j >= from && at + j < to) out[at + j] = LANE(uint, word, j / 4) >> j % 4 * 8;
        }
        // At the two ends of the source, the word was read from elsewhere.
        if (source < p.lowest || source > p.highest) {
#pragma unroll 1
            for (idx j = max(at, first); j < min(at + LANES, end); j++)
                out[j] = in[visit.in + j / PIXEL * p.in_stride + j % PIXEL];
        }
    }
}
