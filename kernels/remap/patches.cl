// Remapping on a GPU, with the macros of remap.h and its other headers. A work-item has runs of AT_ONCE pixels, whose loads
// are in flight together. Those that run side by side make a patch, whose inputs lie in few cache lines at any angle.
// A run that meets the border is queued, and at the end the group shares those pixels out.
//
// Macros
//   PATCH_WIDTH, PATCH_HEIGHT  in work-items
//   DOWN                       whether a work-item's pixels lie in a column, or else in the tile's only row
//   AT_ONCE, RUNS_EACH         the pixels of a run, and the most runs that a work-item has
//   STAGED_PITCH               if defined, the result's rows have their pixels' CHANNELS one after the other. They are
//                              collected in local memory, at most so many bytes apart, and written in whole words.

#define ON_CPU 0

#include "remap/tiles.h"

// A work-item's first pixel and plane in the tile, and how many pixels it has.
typedef struct { int x, y, plane, count; } Seat;

#define DEPTH_BITS (PLANES ? (int)p.depth_bits : 0)
#define X(k) (DOWN ? seat.x : seat.x + (k) * (GROUP >> DEPTH_BITS))
#define Y(k) (DOWN ? seat.y + (k) * PATCH_HEIGHT : 0)
#define EVERY_PIXEL UNROLL for (int j = 0; j < AT_ONCE; j++)

INLINE Seat seat_of(const Params p, const Tile tile, const uint item)
{
    const uint place = item >> DEPTH_BITS;
    Seat seat = {
        place % PATCH_WIDTH + place / (PATCH_WIDTH * PATCH_HEIGHT) * PATCH_WIDTH, place / PATCH_WIDTH % PATCH_HEIGHT,
        item - (place << DEPTH_BITS), 0,
    };
    if (DOWN) seat.count = seat.x < tile.width ? (uint)(tile.height - seat.y + PATCH_HEIGHT - 1) / PATCH_HEIGHT : 0;
    else EVERY_PIXEL seat.count += X(j) < tile.width;
    return seat;
}

INLINE Tile planes_of(const Params p, Tile tile, const Seat seat)
{
    tile.first += seat.plane, tile.step <<= DEPTH_BITS;
    return tile;
}

#if defined(STAGED_PITCH) && !defined(EPILOGUE)
#define STAGED
#define ROW_TEAM (GROUP < 4 ? GROUP : 4)  // work-items that write a row

// It is as far from a multiple of 16 bytes as in the result.
INLINE local OUT *staged_row(const Params p, const Tile tile, local uchar *staged, const int y)
{
    const uint pitch = STAGED_PITCH - (STAGED_PITCH - (uint)p.y_out * (uint)sizeof(OUT)) % 16;
    return (local OUT *)(staged + ((uint)(size_t)tile.out % 16 + y * pitch));
}

INLINE void flush(const Params p, const Tile tile, local uchar *staged)
{
    const uint me = get_local_id(0), lanes = 16 / sizeof(OUT), length = tile.width * CHANNELS;
#pragma unroll 1
    for (int y = me / ROW_TEAM; y < tile.height; y += GROUP / ROW_TEAM) {
        local const OUT *from = staged_row(p, tile, staged, y);
        global OUT *to = tile.out + y * p.y_out;
        const uint head = min(-(uint)(size_t)to % 16 / (uint)sizeof(OUT), length), words = (length - head) / lanes;
        UNROLL for (uint first = 0; first < STAGED_PITCH / 16; first += ROW_TEAM) {
            const uint k = first + me % ROW_TEAM;
            if (k < words) ((global uint4 *)(to + head))[k] = ((local const uint4 *)(from + head))[k];
        }
#pragma unroll 1
        for (uint k = me % ROW_TEAM; k < length - words * lanes; k += ROW_TEAM) {
            const uint end = k < head ? k : k + words * lanes;
            to[end] = from[end];
        }
    }
}

#define PUT_PIXEL(k, results) EVERY_CHANNEL staged_row(p, tile, staged, Y(k))[X(k) * CHANNELS + c] = (results)[c]
#else
#define PUT_PIXEL(k, results) put_pixels(p, tile.out + (plane * p.c_out + X(k) * p.x_out + Y(k) * p.y_out), 1, results)
#endif

// Of a run's pixel. Where one past the end would do harm, the last is made again.
#if defined(STAGED) && ROWS
#define NUMBER(j) (first + (j))
#else
#define NUMBER(j) min(first + (j), seat.count - 1)
#endif

KERNEL remap_patches(ARGUMENTS)
{
    OPEN_FUSED(in, out)
#ifdef STAGED
    local uchar staged[STAGED_PITCH * RUNS_EACH * AT_ONCE * PATCH_HEIGHT + 16] __attribute__((aligned(16)));
#endif
    local ushort queue[GROUP * RUNS_EACH];
    local uint queued;
    const uint me = get_local_id(0);
    const Tile whole = tile_at(p, locate(tiles, get_group_id(0)), FIRST(IN, in), FIRST(MAP, map), FIRST(OUT, out));
#if ROWS
    local Matrix matrix;
    local Frame shared_frame;
    if (me == 0) shared_frame = frame_of(p, whole, &matrix);
#endif
    if (me == 0) queued = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
#if ROWS
    const Frame frame = shared_frame;
#endif
    const Seat seat = seat_of(p, whole, me);
    const Tile tile = planes_of(p, whole, seat);
#pragma unroll 1
    for (int first = 0; first < seat.count; first += AT_ONCE) {
        Footing footings[AT_ONCE];
        bool inside = !IS_STEEP;
        EVERY_PIXEL {
            FIND_FOOTING(footings + j, X(NUMBER(j)), Y(NUMBER(j)), 1);
            // An affine map keeps the order of a run's points, even as they are rounded.
            if (ROWS != 2 || j == 0 || j == AT_ONCE - 1) inside &= are_inside(p, footings + j);
        }
        if (inside) {
            Offsets firsts[AT_ONCE];
            EVERY_PIXEL firsts[j] = first_taps(p, footings + j);
            EVERY_PLANE {
                Results results[AT_ONCE][CHANNELS];
                EVERY_PIXEL blend_inside(results[j], p, tile.in + plane * p.c_in, firsts + j, footings + j);
                EVERY_PIXEL PUT_PIXEL(NUMBER(j), results[j]);
            }
            continue;
        }
        bool filled = !IS_STEEP;
        EVERY_PIXEL filled &= filled_points(p, footings + j) < 0;
        if (filled)
            EVERY_PLANE UNROLL_PUTS for (int j = 0; j < AT_ONCE; j++) {
                Results results[CHANNELS];
                EVERY_CHANNEL results[c] = fills[plane + c];
                PUT_PIXEL(NUMBER(j), results);
            }
        else
            queue[atomic_inc(&queued)] = first / AT_ONCE * GROUP + me;
    }

    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll 1
    for (uint turn = me; turn < queued * AT_ONCE; turn += GROUP) {
        const uint run = queue[turn / AT_ONCE];
        const int k = run / GROUP * AT_ONCE + turn % AT_ONCE;
        const Seat seat = seat_of(p, whole, run % GROUP);
        const Tile tile = planes_of(p, whole, seat);
        if (k >= seat.count) continue;
        Footing footing;
        FIND_ANY_FOOTING(&footing, X(k), Y(k), 1);
        BLEND_PLANES_ANYWHERE(&footing, PUT_PIXEL(k, results))
    }
#ifdef STAGED
    barrier(CLK_LOCAL_MEM_FENCE);
    flush(p, tile, staged);
#endif
}
