// warp_affine, warp_perspective and grid_sample, with the macros of remap.h and its other headers.
//
// On a CPU a work-item has a tile, and walks its rows. On a GPU it has a column of the tile, or else W points of a
// single row. Those that run together make a patch, whose inputs lie in few cache lines at any angle.
//
// Macros
//   PATCH_WIDTH, PATCH_HEIGHT  GPU: in work-items

#include "remap/remap.h"
#if ROWS
#include "remap/matrices.h"
#else
#include "remap/grids.h"
#endif
#include "remap/taps.h"
#include "remap/edges.h"
#include "remap/stores.h"

// What a work-item has of its task: the first elements of the tile's first plane, and its planes.
typedef struct { global const IN *in; global OUT *out; idx first, end, step; } Share;

#define EVERY_PLANE \
    _Pragma("unroll 1") for (idx plane = PLANES ? share.first : 0; plane < (PLANES ? share.end : 1); plane += PLANES ? share.step : 1)

// A CPU asks for the inputs that lie `ahead` of these.
INLINE void make_pixels(const Params p, const Share share, ENTRIES(WORK) cvals, ENTRIES(OUT) fills, local uchar *staged,
                        const Footing *footing, const int x, const int y, const int count, const idx ahead)
{
    Weights weights;
    Results results[CHANNELS];
    Ints inside = -1;
    weigh(&weights, footing);
    EVERY_AXIS {
        const uint cells = k ? max(LENGTH(k) - TAPS + 1, 0) : p.x_inside;
        inside &= AS(uint, W, footing->cell[k] - BEFORE) < cells;
    }
    if (all(inside)) {
        Offsets firsts = 0;
        EVERY_AXIS firsts += TO(INDEX, W, footing->cell[k] - BEFORE) * STRIDE(k);
        EVERY_PLANE {
            global const IN *in = share.in + plane * p.c_in;
            if (ON_CPU) PREFETCH(in + firsts.s0 + ahead);
            blend_inside(results, p, in, firsts, &weights);
            put_pixels(p, share.out + plane * p.c_out, staged, x, y, count, results);
        }
        return;
    }
    Taps taps;
    const bool reads = find_taps(&taps, &weights, p, footing);
    EVERY_PLANE {
        EVERY_CHANNEL results[c] = fills[plane + c];
        if (reads)
            EVERY_CHANNEL results[c] = blend_anywhere(p, share.in + plane * p.c_in + CHANNEL(c), &taps, footing, &weights,
                                                      cvals[plane + c], fills[plane + c]);
        put_pixels(p, share.out + plane * p.c_out, staged, x, y, count, results);
    }
}

KERNEL remap_points(PARAMS, TABLE(Axis) tiles, TABLE(WORK) cvals, TABLE(OUT) fills, OPERAND(in), OPERAND(map),
                    OPERAND(out) FUSED_ARGUMENTS)
{
    OPEN_FUSED(in, out)
    local uchar staged[PITCH ? PITCH * TILE_ROWS : 16] __attribute__((aligned(16)));
#if ROWS
    SHARED Matrix matrix;
    SHARED Frame shared_frame;
#endif
    const int me = ON_CPU ? 0 : get_local_id(0), depth_bits = PLANES && !ON_CPU ? p.depth_bits : 0, place = me >> depth_bits;
    const int x_own = place % PATCH_WIDTH + place / (PATCH_WIDTH * PATCH_HEIGHT) * PATCH_WIDTH;
    const int y_own = place / PATCH_WIDTH % PATCH_HEIGHT;
    FOR_EACH_TASK(task, p) {
        const Point tile = locate(tiles, task);
        const int width = min(p.tile_width, p.x_m - tile.at[AT_X]), height = min(p.tile_height, p.y_m - tile.at[AT_Y]);
        global const MAP *map = FIRST(MAP, map) + tile.at[AT_MAP];
        const Share share = {
            FIRST(IN, in) + tile.at[AT_IN], FIRST(OUT, out) + tile.at[AT_OUT], tile.at[AT_PLANE] + me - (place << depth_bits),
            min(tile.at[AT_PLANE] + p.tile_planes, p.planes), 1 << depth_bits,
        };
#if ROWS
        const int x_middle = tile.at[AT_X] + width / 2, y_middle = tile.at[AT_Y] + height / 2;
        if (me == 0) {
            read_matrix(p, map, &matrix);
            // Lanes past the tile's end have points too.
            shared_frame = frame_at(&matrix, x_middle, y_middle, width / 2 + !DOWN * W * GAP, height / 2 + DOWN * (W - 1) * GAP);
        }
        if (GROUP > 1) barrier(CLK_LOCAL_MEM_FENCE);
        const Frame frame = shared_frame;
        const idx ahead = !ON_CPU || frame.steep ? 0 : (uidx)(int)(frame.across[0] * width) * STRIDE(0) + (uidx)(int)(frame.across[1] * width) * p.y_in;
#else
        const idx ahead = p.tile_width * STRIDE(0);
#endif
#pragma unroll 1
        for (int y = y_own; y < height; y += DOWN ? W * GAP : 1)
#if ON_CPU
            for (int x = 0; x < width; x += W)
#else
            for (int x = x_own; x < width; x = width)
#endif
            {
                int count = 1;
                UNROLL for (int lane = 1; lane < W; lane++) count += lane * GAP < (DOWN ? height - y : width - x);
                if (ON_CPU) count = min(W, width - x);
                Footing footing;
#if ROWS
                find_footing(&footing, p, frame, &matrix, x_middle, y_middle, x - width / 2, y - height / 2);
#else
                if (ON_CPU) PREFETCH(map + (x + p.tile_width) * p.x_map + y * p.y_map);
                find_footing(&footing, p, map + (x * p.x_map + y * p.y_map), count);
#endif
                make_pixels(p, share, cvals, fills, staged, &footing, x, y, count, ahead);
            }
#if PITCH
        if (GROUP > 1) barrier(CLK_LOCAL_MEM_FENCE);
        flush(p, share.out, staged, width, height);
#endif
    }
}
