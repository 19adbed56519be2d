// What both kernels make of a task, and of W points in it.

#include "remap/remap.h"
#if ROWS
#include "remap/matrices.h"
#else
#include "remap/grids.h"
#endif
#include "remap/taps.h"
#include "remap/edges.h"

#define ARGUMENTS \
    PARAMS, TABLE(Axis) tiles, TABLE(WORK) cvals, TABLE(OUT) fills, OPERAND(in), OPERAND(map), OPERAND(out) FUSED_ARGUMENTS

// Where it starts in the operands, but for its planes; its first pixel and its size; and the work-item's planes.
typedef struct {
    global const IN *in;
    global const MAP *map;
    global OUT *out;
    int x, y, width, height;
    idx first, end, step;
} Tile;

#define EVERY_PLANE                                                                                  \
    _Pragma("unroll 1") for (idx plane = PLANES ? tile.first : 0; plane < (PLANES ? tile.end : 1); \
                             plane += PLANES ? tile.step : 1)

INLINE Tile tile_at(const Params p, const Point task, global const IN *in, global const MAP *map, global OUT *out)
{
    const idx x = task.at[AT_X], y = task.at[AT_Y], plane = task.at[AT_PLANE];
    return (Tile){
        in + task.at[AT_IN], map + task.at[AT_MAP], out + task.at[AT_OUT], x, y, min(p.tile_width, p.x_m - x),
        min(p.tile_height, p.y_m - y), plane, min(plane + p.tile_planes, p.planes), 1,
    };
}

#if ROWS
// It reaches past the tile's end, where the last lanes of a vector may lie.
INLINE Frame frame_of(const Params p, const Tile tile, SHARED Matrix *matrix)
{
    read_matrix(p, tile.map, matrix);
    const int x = tile.width / 2, y = tile.height / 2;
    return frame_at(matrix, tile.x + x, tile.y + y, x + W - 1, y);
}
#define IS_STEEP frame.steep
#define FIND_FOOTING(footing, x, y, count) find_footing(footing, frame, (x) - tile.width / 2, (y) - tile.height / 2)
#define FIND_ANY_FOOTING(footing, x_, y_, count)                                                  \
    if (frame.steep) find_steep_footing(footing, &matrix, tile.x + (x_), tile.y + (y_), frame.slack); \
    else FIND_FOOTING(footing, x_, y_, count)
#else
#define IS_STEEP false
#define FIND_FOOTING(footing, x, y, count) find_footing(footing, p, tile.map + ((x) * p.x_map + (y) * p.y_map), count)
#define FIND_ANY_FOOTING FIND_FOOTING
#endif

// Whether `blend_inside` can take them all.
INLINE bool are_inside(const Params p, const Footing *footing)
{
    Ints outside = 0;
    EVERY_AXIS outside |= BEYOND(footing->cell[k] - BEFORE, 0, k ? LENGTH(k) - TAPS : (int)p.x_inside - 1);
    return !any(outside);
}

INLINE Offsets first_taps(const Params p, const Footing *footing)
{
    VEC(CAT(u, INDEX), W) firsts = 0;  // those of a point outside may overflow
    EVERY_AXIS firsts += TO(CAT(u, INDEX), W, footing->cell[k] - BEFORE) * (uidx)STRIDE(k);
    return AS(INDEX, W, firsts);
}

// Runs `put` on the `results` of each `plane`.
#define BLEND_PLANES_ANYWHERE(footing, put)                                                                          \
    Weights weights;                                                                                                 \
    Taps taps;                                                                                                       \
    const bool reads = find_taps(&taps, &weights, p, footing);                                                       \
    EVERY_PLANE {                                                                                                    \
        Results results[CHANNELS];                                                                                   \
        EVERY_CHANNEL results[c] = fills[plane + c];                                                                 \
        if (reads)                                                                                                   \
            EVERY_CHANNEL results[c] = blend_anywhere(p, tile.in + plane * p.c_in + CHANNEL(c), &taps, footing, &weights, \
                                                      cvals[plane + c], fills[plane + c]);                           \
        put;                                                                                                         \
    }

// The first `count` of W pixels along x.
INLINE void put_pixels(const Params p, global OUT *out, const int count, const Results *results)
{
    EVERY_CHANNEL {
#if W == 1
        PUT_ONE(out + c * p.c_out, results[c]);
#elif defined(EPILOGUE)
        PUT_LANES(out + c * p.c_out, p.x_out, count, results + c);
#else
        if (p.x_out == 1 && count == W)
            VSTORE(W)(results[c], 0, out + c * p.c_out);
        else
            EVERY_LANE if (lane < count) out[c * p.c_out + lane * p.x_out] = LANE(OUT, results[c], lane);
#endif
    }
}
