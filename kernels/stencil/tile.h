// A task makes a tile of results. The inputs under it are staged in fast memory, with their borders, for one piece of
// the window at a time. A work-item makes blocks of ROWS vectors: one on a GPU, and all of the tile's on a CPU.
//
// Macros
//   ROWS      in a block
//   CAPACITY  cells in fast memory, of which the planner leaves the last few for reads whose results are dropped
//   BLOCKS    in a CPU's largest tile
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
#define FOR_EACH_BLOCK(block, x, y, tile)                                                                \
    const int block = 0, x = (ME & ((1 << p.team_bits) - 1)) * PUT_WIDTH, y = (ME >> p.team_bits) * ROWS; \
    if (x < tile.width && y < tile.height)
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
        for (int row = 0; row < height; row++) {
            const idx y = seen_at(top + row, p.y_n, p.y_mode);
            cells[row * PITCH + column] = (x | y) < 0 ? CVAL : cell_of(p, READ_ONE(in + y * p.y_in + x));
        }
    }
#else
    // Whole vectors come first, several loads at a time; then the columns that those leave out.
    const int skew = left & (LANES - 1), vectors = height * p.tile_vectors.value;
    const idx whole = (max(p.x_n - FETCH_REACH, (idx)0) + LANES - 1) & -LANES, stop = min(whole, left + width);
    for (int first = ME; first < vectors; first += LOADS * GROUP) {
        InLanes loaded[LOADS];
        int found[LOADS];  // 1 for the input, and -1 for the constant
        UNROLL for (int k = 0; k < LOADS; k++) {
            idx row = first + k * GROUP;
            const idx x = left - skew + fast_divmod(&row, p.tile_vectors) * LANES;
            found[k] = 0;
            if (row < height && x >= 0 && x < stop) {
                const idx y = seen_at(top + row, p.y_n, p.y_mode);
                found[k] = inside && y >= 0 ? 1 : -1;
                if (found[k] > 0) loaded[k] = READ_LANES(in + y * p.y_in + x);
            }
        }
        UNROLL for (int k = 0; k < LOADS; k++) {
            local VEC(CELL, LANES) *place = (local VEC(CELL, LANES) *)cells + first + k * GROUP;
            if (found[k] > 0) *place = cells_of(p, loaded[k]);
            if (found[k] < 0) *place = (VEC(CELL, LANES))(CVAL);
        }
    }
    const int begin = clamp(-left, (idx)0, (idx)width), end = clamp(whole - left, (idx)begin, (idx)width);
    const int columns = width - (end - begin);
#pragma unroll 1
    for (int k = ME; k < columns * height; k += GROUP) {
        const int row = k / columns, rest = k - row * columns, column = rest < begin ? rest : rest + end - begin;
        const idx x = inside ? seen_in_row(p, left + column) : -1, y = seen_at(top + row, p.y_n, p.y_mode);
        cells[row * PITCH + skew + column] = (x | y) < 0 ? CVAL : cell_of(p, READ_ONE(in + y * p.y_in + x));
    }
#endif
    return skew;
}
