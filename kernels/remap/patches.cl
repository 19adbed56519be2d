// Remapping on a GPU, with the macros of remap.h and its other headers. A work-item has up to 32 pixels of the tile. Those
// that run together make a patch, whose inputs lie in few cache lines at any angle.
//
// Macros
//   PATCH_WIDTH, PATCH_HEIGHT  in work-items
//   DOWN                       whether a work-item's pixels lie in a column, or else in the tile's only row
//   AT_ONCE                    pixels whose loads are in flight together
//   STAGED_PITCH               if defined, the result's rows have their pixels' CHANNELS one after the other. Up to
//                              TILE_ROWS of them are collected in local memory, so many bytes apart and each as far
//                              from a multiple of 16 as in the result, and are then written in whole words.

#define ON_CPU 0

#include "remap/tiles.h"

#if defined(STAGED_PITCH) && !defined(EPILOGUE)
#define STAGED
#define ROW_TEAM (GROUP < 4 ? GROUP : 4)  // work-items that write a row

INLINE local OUT *staged_row(const Params p, const Tile tile, local uchar *staged, const int y)
{
    const uint address = (uint)(size_t)tile.out + (uint)y * (uint)p.y_out * (uint)sizeof(OUT);
    return (local OUT *)(staged + y * STAGED_PITCH + address % 16);
}

INLINE void flush(const Params p, const Tile tile, local uchar *staged)
{
    const int me = get_local_id(0), lanes = 16 / sizeof(OUT), length = tile.width * CHANNELS;
#pragma unroll 1
    for (int y = me / ROW_TEAM; y < tile.height; y += GROUP / ROW_TEAM) {
        local const OUT *from = staged_row(p, tile, staged, y);
        global OUT *to = tile.out + y * p.y_out;
        const int head = min((int)(-(uint)(size_t)to % 16 / sizeof(OUT)), length), words = (length - head) / lanes;
#pragma unroll 1
        for (int k = me % ROW_TEAM; k < words; k += ROW_TEAM)
            ((global uint4 *)(to + head))[k] = ((local const uint4 *)(from + head))[k];
#pragma unroll 1
        for (int k = me % ROW_TEAM; k < length - words * lanes; k += ROW_TEAM) {
            const int end = k < head ? k : k + words * lanes;
            to[end] = from[end];
        }
    }
}

#define PUT_PIXEL(k) EVERY_CHANNEL staged_row(p, tile, staged, Y(k))[X(k) * CHANNELS + c] = results[c]
#else
#define PUT_PIXEL(k) put_pixels(p, tile.out + (plane * p.c_out + X(k) * p.x_out + Y(k) * p.y_out), 1, results)
#endif

// Of the work-item's pixel k.
#define X(k) (DOWN ? x : x + (k) * gap)
#define Y(k) (DOWN ? y + (k) * PATCH_HEIGHT : y)
#if defined(STAGED) && ROWS  // then those past the end do no harm
#define NUMBER(j) (first + j)
#else
#define NUMBER(j) min(first + j, count - 1)
#endif
#define EVERY_PIXEL UNROLL for (int j = 0; j < AT_ONCE; j++)

KERNEL remap_patches(ARGUMENTS)
{
    OPEN_FUSED(in, out)
#ifdef STAGED
    local uchar staged[STAGED_PITCH * TILE_ROWS] __attribute__((aligned(16)));
#endif
    const uint me = get_local_id(0), depth_bits = PLANES ? p.depth_bits : 0, place = me >> depth_bits;
    const int x = place % PATCH_WIDTH + place / (PATCH_WIDTH * PATCH_HEIGHT) * PATCH_WIDTH;
    const int y = place / PATCH_WIDTH % PATCH_HEIGHT, gap = GROUP >> depth_bits;
    Tile tile = tile_at(p, locate(tiles, get_group_id(0)), FIRST(IN, in), FIRST(MAP, map), FIRST(OUT, out));
    tile.first += me - (place << depth_bits), tile.step <<= depth_bits;
#if ROWS
    local Matrix matrix;
    local Frame shared_frame;
    if (me == 0) shared_frame = frame_of(p, tile, &matrix);
    barrier(CLK_LOCAL_MEM_FENCE);
    const Frame frame = shared_frame;
#endif
    const int count = x >= tile.width ? 0
        : DOWN ? (uint)(tile.height - y + PATCH_HEIGHT - 1) / PATCH_HEIGHT : (tile.width - x + gap - 1) >> (31 - clz(gap));
    uint pending = count ? 0xffffffffU >> (32 - count) : 0;  // a bit for each pixel
#pragma unroll 1
    for (int first = 0; first < count && !IS_STEEP; first += AT_ONCE) {
        Footing footings[AT_ONCE];
        Offsets firsts[AT_ONCE];
        uint inside = 0;
        EVERY_PIXEL {
            FIND_FOOTING(footings + j, X(NUMBER(j)), Y(NUMBER(j)), 1);
            const bool is_inside = are_inside(p, footings + j);
            firsts[j] = is_inside ? first_taps(p, footings + j) : 0, inside |= (uint)is_inside << j;
        }
        inside &= pending >> first;
        if (!inside) continue;
        pending ^= inside << first;
        EVERY_PLANE {
            Results all_results[AT_ONCE][CHANNELS];
            EVERY_PIXEL blend_inside(all_results[j], p, tile.in + plane * p.c_in, firsts + j, footings + j);
            EVERY_PIXEL {
                const Results *results = all_results[j];
                PUT_PIXEL(NUMBER(j));  // even if it is pending, or a compiler would put its loads behind that test
            }
        }
    }

    // Afterwards, so that the two paths share their registers.
#pragma unroll 1
    for (; pending; pending &= pending - 1) {
        const int k = 31 - clz(pending & -pending);
        Footing footing;
        FIND_ANY_FOOTING(&footing, X(k), Y(k), 1);
        BLEND_PLANES_ANYWHERE(&footing, PUT_PIXEL(k))
    }
#ifdef STAGED
    barrier(CLK_LOCAL_MEM_FENCE);
    flush(p, tile, staged);
#endif
}
