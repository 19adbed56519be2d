// Remapping on a CPU, with the macros of remap.h and its other headers. A work-item has a tile, and takes a row at a
// time: it finds all points, blends the vectors that lie inside, and then the others.
//
// Macros
//   PACKED  whether the result's rows have their pixels' CHANNELS one after the other

#define ON_CPU 1
#define VECTORS 64  // the most in a row

#include "remap/tiles.h"

INLINE void put_packed(const Params p, global OUT *to, const Results *results)
{
#if CHANNELS > 2 && W == 8 && !defined(EPILOGUE)
    if (sizeof(OUT) == 1) {
        Words pixels = 0;
        EVERY_CHANNEL pixels |= (TO(uint, W, results[c]) & 255) << 8 * c;
        const uchar16 low = as_uchar16(pixels.lo), high = as_uchar16(pixels.hi);
        global uchar *bytes = (global uchar *)to;
        if (CHANNELS == 4) {
            VSTORE(16)(low, 0, bytes), VSTORE(16)(high, 1, bytes);
        } else {
            const uchar16 rest = high.s01245689acde0000;
            VSTORE(16)(low.s01245689acde0000, 0, bytes);
            VSTORE(8)(rest.lo, 0, bytes + 12), VSTORE(4)(rest.s89ab, 0, bytes + 20);
        }
        return;
    }
#endif
    EVERY_CHANNEL {
        Results part;
        EVERY_LANE LANE(OUT, part, lane) = LANE(OUT, results[(c * W + lane) % CHANNELS], (c * W + lane) / CHANNELS);
#ifdef EPILOGUE
        PUT_LANES(to + c * W, 1, W, &part);
#else
        VSTORE(W)(part, c, to);
#endif
    }
}

// From pixel x of a row on.
INLINE void put_vector(const Params p, global OUT *row, const int x, const int count, const Results *results)
{
    if (PACKED && count == W) put_packed(p, row + x * CHANNELS, results);
    else put_pixels(p, row + x * p.x_out, count, results);
}

KERNEL remap_lines(ARGUMENTS)
{
    OPEN_FUSED(in, out)
    FOR_EACH_TASK(task, p) {
        const Tile tile = tile_at(p, locate(tiles, task), FIRST(IN, in), FIRST(MAP, map), FIRST(OUT, out));
#if ROWS
        Matrix matrix;
        const Frame frame = frame_of(p, tile, &matrix);
        // To the inputs of the next tile.
        const idx ahead = frame.steep ? 0 : (uidx)(int)(frame.across[0] * tile.width) * STRIDE(0)
                                            + (uidx)(int)(frame.across[1] * tile.width) * p.y_in;
#else
        const idx ahead = tile.width * STRIDE(0);
#endif
#pragma unroll 1
        for (int y = 0; y < tile.height; y++) {
            Footing footings[VECTORS];
            Offsets firsts[VECTORS];
            ulong inside = 0, others = 0;  // a bit for each vector
#pragma unroll 1
            for (int k = 0, x = 0; x < tile.width; k++, x += W) {
                if (!ROWS) PREFETCH(tile.map + (x + tile.width) * p.x_map + y * p.y_map);
                FIND_ANY_FOOTING(footings + k, x, y, min(W, tile.width - x));
                firsts[k] = first_taps(p, footings + k);
                if (are_inside(p, footings + k) && x + W <= tile.width) inside |= 1UL << k;
                else others |= 1UL << k;
            }
            EVERY_PLANE {
                global const IN *in = tile.in + plane * p.c_in;
                global OUT *row = tile.out + plane * p.c_out + y * p.y_out;
#pragma unroll 1
                for (int k = 0; k < VECTORS && inside >> k; k++) {
                    if (!(inside >> k & 1)) continue;
                    Results results[CHANNELS];
                    PREFETCH(in + firsts[k].s0 + ahead);
                    blend_inside(results, p, in, firsts + k, footings + k);
                    put_vector(p, row, k * W, W, results);
                }
            }
#pragma unroll 1
            for (int k = 0; k < VECTORS && others >> k; k++) {
                if (!(others >> k & 1)) continue;
                const int count = min(W, tile.width - k * W);
                global OUT *row = tile.out + y * p.y_out;
                BLEND_PLANES_ANYWHERE(footings + k, put_vector(p, row + plane * p.c_out, k * W, count, results))
            }
        }
    }
}
