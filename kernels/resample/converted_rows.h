// `fill_rows` of tiles.h, where the prologue converts colours. A work-item owns four pixels in SHARED rows of the
// tile. It walks down the input, converts each row once, and adds it to the sums of which it is a tap.
//
// Macros: those of tiles.h, and
//   PIXEL  the channels
//   FOURS  whether the tile's vectors are aligned so that four pixels begin at a multiple of 4

#include "resample/whole_pixels.h"

#define SHARED (ROWS < 4 ? ROWS : 4)
#define FOR_EACH_SHARED UNROLL for (int r = 0; r < SHARED; r++)

// Those that lie past the end of the image's row are of no use, and repeat others.
INLINE void read_four(const Params p, Corner corner, const idx y, idx x, WORK *values)
{
    const idx width = corner.sample.geometry.width - corner.sample.x;
#if FOURS
    VEC(INTO_TYPE, 4) vectors[4];
    INTO_TYPE converted[4 * PIXEL];
    x = min(x, width - 4);
    corner.sample.y += y;
    converted_pixels4(corner.sample, corner.sample.x + x, 4, vectors);
    UNROLL for (int k = 0; k < 4 * PIXEL; k++) converted[k] = SAMPLE_OF(INTO_TYPE, 4, vectors, k);
    load_converted(p, corner, y, x, 4 * PIXEL, converted, values);
#else
    UNROLL for (int j = 0; j < 4; j++) read_pixel(p, corner, y, min(x + j, width - 1), values + j * PIXEL);
#endif
}

INLINE void fill_converted_rows(const Params p, ENTRIES(idx) starts, ENTRIES(REAL) weights, const Tile tile,
                                global const IN *image, local WORK *rows)
{
    const Corner corner = corner_at(p, image);
    const int band_width = p.tile_vectors.value * LANES, skipped = FOURS ? (uidx)tile.left % (4 * PIXEL) : 0;
    const uint fours = (skipped + band_width + 4 * PIXEL - 1) / (4 * PIXEL);
    for (uint item = get_local_id(0); item < ((uint)tile.height + SHARED - 1) / SHARED * fours; item += GROUP) {
        const uint top = item / fours * SHARED;
        const int element = item % fours * (4 * PIXEL) - skipped;
        Taps y[SHARED];
        WORK sums[SHARED][4 * PIXEL];
        idx first = p.y_period.value, last = 0;
        FOR_EACH_SHARED {
            y[r] = y_taps_of(p, starts, weights, tile.top + min((idx)(top + r), tile.height - 1));
            first = min(first, y[r].start), last = max(last, y[r].start);
            UNROLL for (int e = 0; e < 4 * PIXEL; e++) sums[r][e] = y[r].bias;
        }
#pragma unroll 1
        for (idx row = first; row < last + Y_COUNT(p); row++) {
            bool is_tap = false;
            FOR_EACH_SHARED is_tap |= (uidx)(row - y[r].start) < Y_COUNT(p);
            if (!is_tap) continue;
            WORK values[4 * PIXEL];
            read_four(p, corner, row, (uidx)(tile.left + element) / PIXEL, values);
            FOR_EACH_SHARED if ((uidx)(row - y[r].start) < Y_COUNT(p)) {
                const REAL weight = FIRST_WEIGHT(y[r].weights[row - y[r].start]);
                UNROLL for (int e = 0; e < 4 * PIXEL; e++) sums[r][e] = ADD_TAP(sums[r][e], weight, values[e]);
            }
        }
        FOR_EACH_SHARED UNROLL for (int e = 0; e < 4 * PIXEL; e += 4) {
            const uint spot = (top + r) % ROWS * PITCH + SPOT((top + r) / ROWS * band_width + element + e);
            if ((uint)(element + e) < band_width && top + r < tile.height)
                *(local VEC(WORK, 4) *)(rows + spot) =
                    (VEC(WORK, 4))(sums[r][e], sums[r][e + 1], sums[r][e + 2], sums[r][e + 3]);
        }
    }
}
