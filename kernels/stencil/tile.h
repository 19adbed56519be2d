// A task makes a tile of results. The inputs under it are staged in fast memory, with their borders, for one piece of
// the window at a time. A work-item makes blocks of ROWS vectors: all of the tile's on a CPU, and on a GPU one,
// or with TALL_TILES several.
//
// Macros
//   ROWS      in a block
//   CAPACITY  cells in fast memory, of which the planner leaves the last few for reads whose results are dropped
//   BLOCKS    in a CPU's largest tile
//   LOADS     that a GPU's work-item has in flight; UNCONVERTED is whether LOAD leaves them as they are
//
// Params
//   tile_width, tile_height  in results
//   tile_vectors             of LANES cells, from one staged row to the next
//   team_bits                1 << team_bits of a GPU's work-items lie side by side
//   fold                     if not 0, a tile has one row, and the rows of a block lie this far apart along it

#include "stencil/stencil.h"

#if GROUP == 1
#define FAST private
#define SYNCHRONIZE()
#define ME 0
#else
#define FAST local
#define SYNCHRONIZE() barrier(CLK_LOCAL_MEM_FENCE)
#define ME ((int)get_local_id(0))
#endif
#define DECLARE_TILE FAST CELL cells[CAPACITY] __attribute__((aligned(64)));
#define PITCH ((int)p.tile_vectors.value * LANES)
#define ROW_STEP (p.fold ? (int)p.fold : PITCH)

// A box of the window, and a kernel's own numbers for it. x and width count pixels.
typedef struct { idx plane, y, x, height, width, first, count, shift; } Piece;

// The results that a task has.
typedef struct { Point first; int width, height; } Tile;

INLINE Tile tile_of(const Params p, ENTRIES(Axis) tiles, const idx task)
{
    const Point first = locate(tiles, task);
    return (Tile){first, min(p.tile_width, p.x_m - first.at[AT_X]), min(p.tile_height, p.y_m - first.at[AT_Y])};
}

// Runs the statement that follows for each block of this work-item: its number, and its place in the tile.
#if GROUP == 1
#define FOR_EACH_BLOCK(block, x, y, tile)                  \
    for (int block = 0, y = 0; y < tile.height; y += ROWS) \
        for (int x = 0; x < tile.width; x += p.fold ? ROWS * PUT_WIDTH : PUT_WIDTH, block++)
#else
#define OWN_X ((ME & ((1 << p.team_bits) - 1)) * PUT_WIDTH)
#define OWN_Y ((ME >> p.team_bits) * ROWS)
#ifdef TALL_TILES
#define FOR_EACH_BLOCK(block, x, y, tile) \
    _Pragma("unroll 1") for (int x = OWN_X, y = OWN_Y; x < tile.width && y < tile.height; y += (GROUP >> p.team_bits) * ROWS)
#else
#define FOR_EACH_BLOCK(block, x, y, tile)     \
    const int block = 0, x = OWN_X, y = OWN_Y; \
    if (x < tile.width && y < tile.height)
#endif
#endif

INLINE void put_block(const Params p, global OUT *out, const Tile tile, const int x, const int y, const Lanes *results)
{
    out += tile.first.at[AT_OUT] + y * p.y_out + x;
    const idx step = p.fold ? p.fold : p.y_out;
    if (p.fold ? x + (ROWS - 1) * p.fold + PUT_WIDTH <= tile.width : x + PUT_WIDTH <= tile.width && y + ROWS <= tile.height) {
        UNROLL for (int row = 0; row < ROWS; row++) put(p, out + row * step, results[row], PUT_WIDTH);
        return;
    }
#if GROUP == 1
    Lanes copies[ROWS];
    UNROLL for (int row = 0; row < ROWS; row++) copies[row] = results[row];
    results = copies;
#pragma unroll 1
#else
    UNROLL
#endif
    for (int row = 0; row < ROWS; row++) {
        const idx count = tile.width - x - row * p.fold;
        if (count > 0 && (p.fold || y + row < tile.height)) put(p, out + row * step, results[row], count);
    }
}

// The element of a row that is seen at x; negative for the constant.
INLINE idx seen_in_row(const Params p, const idx x)
{
    if (p.channels == 1 || (uidx)x < (uidx)p.x_n) return seen_at(x, p.x_n, p.x_mode);
    const idx pixel = (x < 0 ? x - p.channels + 1 : x) / p.channels;
    return (seen_at(pixel, p.x_n / p.channels, p.x_mode) - pixel) * p.channels + x;
}

#if UNCONVERTED && LANES > 4
// As whole words, which a GPU's compiler would otherwise take apart and put together again.
typedef uint4 Loaded, Staged;
#define AS_LOADED as_uint4
#define AS_STAGED as_uint4
#define STAGED_OF(x) (x)
#else
typedef InLanes Loaded;
typedef VEC(CELL, LANES) Staged;
#define AS_LOADED(x) (x)
#define AS_STAGED(x) (x)
#define STAGED_OF(x) cells_of(p, x)
#endif

// Copies the inputs under a piece, and returns where the first of them lies in `cells`.
INLINE int stage(const Params p, FAST CELL *cells, global const IN *in, ENTRIES(Outer) axes, const Tile tile,
                 const Piece piece)
{
    idx offset = tile.first.at[AT_IN];
    const bool inside = find_plane(p, axes, tile.first.at[AT_Z], piece.plane, &offset);
    const idx left = tile.first.at[AT_X] + p.x_start + piece.x * p.channels;
    const idx top = tile.first.at[AT_Y] + p.y_start + piece.y;
    const int width = tile.width + (piece.width - 1) * p.channels, height = tile.height + piece.height - 1;
    in += offset;
#if GROUP == 1
    const int skew = 0, begin = clamp(-left, (idx)0, (idx)width), inner = clamp(p.x_n - left, (idx)begin, (idx)width) - begin;
    const int end = begin + (inner < LANES ? 0 : inner);
    for (int row = 0; row < height; row++) {
        const idx y = inside ? seen_at(top + row, p.y_n, p.y_mode) : -1;
        CELL *line = cells + row * PITCH;
        global const IN *source = in + y * p.y_in + left;
        for (int k = begin; k < end; k += LANES) {
            const int x = min(k, end - LANES);
            READ_AHEAD(source + x + 2 * p.y_in);
            VSTORE(LANES)(y < 0 ? (VEC(CELL, LANES))(CVAL) : cells_of(p, READ_LANES(source + x)), 0, line + x);
        }
    }
    for (int k = 0; k < width - (end - begin); k++) {
        const int column = k < begin ? k : k + end - begin;
        const idx x = inside ? seen_in_row(p, left + column) : -1;
        if (x >= 0 && x - left >= begin && x - left < end) {  // it shows a column that is there already
            for (int row = 0; row < height; row++) cells[row * PITCH + column] = cells[row * PITCH + (int)(x - left)];
            continue;
        }
        for (int row = 0; row < height; row++) {
            const idx y = seen_at(top + row, p.y_n, p.y_mode);
            cells[row * PITCH + column] = (x | y) < 0 ? CVAL : cell_of(p, READ_ONE(in + y * p.y_in + x));
        }
    }
#else
    // Whole vectors, several loads at a time, and the columns that those leave out. No load waits for another.
    const int skew = left & (LANES - 1), vectors = height * p.tile_vectors.value;
    const idx whole = (max(p.x_n - FETCH_REACH, (idx)0) + LANES - 1) & -LANES, stop = min(whole, left + width);
    const int begin = clamp(-left, (idx)0, (idx)width), end = clamp(whole - left, (idx)begin, (idx)width);
    const int columns = width - (end - begin);
    int first = ME, rest = ME;
    do {
        IN edge;
        int place = 0, is_edge = 0;  // as `found`
        if (rest < columns * height) {
            const int k = columns == 1 ? 0 : rest / height, row = rest - k * height, column = k < begin ? k : k + end - begin;
            const idx x = inside ? seen_in_row(p, left + column) : -1, y = seen_at(top + row, p.y_n, p.y_mode);
            place = row * PITCH + skew + column, is_edge = (x | y) < 0 ? -1 : 1;
            if (is_edge > 0) edge = READ_ONE(in + y * p.y_in + x);
        }
        Loaded loaded[LOADS];
        int found[LOADS];  // 1 for the input, and -1 for the constant
        UNROLL for (int k = 0; k < LOADS; k++) {
            idx row = first + k * GROUP;
            const idx x = left - skew + fast_divmod(&row, p.tile_vectors) * LANES;
            found[k] = 0;
            if (row < height && x >= 0 && x < stop) {
                const idx y = seen_at(top + row, p.y_n, p.y_mode);
                found[k] = inside && y >= 0 ? 1 : -1;
                if (found[k] > 0) loaded[k] = AS_LOADED(READ_LANES(in + y * p.y_in + x));
            }
        }
        UNROLL for (int k = 0; k < LOADS; k++) {
            local Staged *vector = (local Staged *)cells + first + k * GROUP;
            if (found[k]) *vector = found[k] > 0 ? STAGED_OF(loaded[k]) : AS_STAGED((VEC(CELL, LANES))(CVAL));
        }
        if (is_edge) cells[place] = is_edge > 0 ? cell_of(p, edge) : CVAL;
        first += LOADS * GROUP, rest += GROUP;
    } while (first < vectors || rest < columns * height);
#endif
    return skew;
}
