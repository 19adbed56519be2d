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

#if ON_CPU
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
#if ON_CPU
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
#if ON_CPU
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
    idx pixel = x < 0 ? p.channels - 1 - x : x;
    fast_divmod(&pixel, p.pixel);
    pixel = x < 0 ? -pixel : pixel;
    return (seen_at(pixel, p.x_pixels, p.x_mode) - pixel) * p.channels + x;
}

#if UNCONVERTED && LANES > 4
// As whole words, which a GPU's compiler would otherwise take apart and put together again.
typedef uint4 Loaded, Staged;
#define AS_LOADED as_uint4
#define STAGED_OF(x) (x)
#else
typedef InLanes Loaded;
typedef VEC(CELL, LANES) Staged;
#define AS_LOADED(x) (x)
#define STAGED_OF(x) cells_of(p, x)
#endif

#if !ON_CPU
// The cells of the columns outside [0, whole) and then of the rows outside the input, or of all if it is not `inside`.
INLINE void stage_border(const Params p, local CELL *cells, global const IN *in, const bool inside, const idx left,
                         const idx top, const int width, const int height, const idx whole)
{
    const int begin = clamp(-left, (idx)0, (idx)width), end = clamp(whole - left, (idx)begin, (idx)width);
    const int above = inside ? clamp(-top, (idx)0, (idx)height) : height, below = clamp(p.y_n - top, (idx)above, (idx)height);
    const int tall = 32 - clz(height - 1), wide = 32 - clz(max(end - begin, 1) - 1);  // in bits
    const int sides = (width - (end - begin)) << tall, all = sides + ((height - (below - above)) << wide);
#pragma unroll 1
    for (int k = ME; k < all; k += GROUP) {
        int row = k & ((1 << tall) - 1), column = k >> tall;
        column += column < begin ? 0 : end - begin;
        if (k >= sides) {
            row = (k - sides) >> wide, column = begin + ((k - sides) & ((1 << wide) - 1));
            row += row < above ? 0 : below - above;
        }
        if (k < sides ? row >= height : column >= end) continue;
        const idx x = inside ? seen_in_row(p, left + column) : -1, y = seen_at(top + row, p.y_n, p.y_mode);
        cells[row * PITCH + column] = (x | y) < 0 ? CVAL : cell_of(p, READ_ONE(in + y * p.y_in + x));
    }
}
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
#if ON_CPU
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
    // The whole vectors of the rows that the input has come several at a time. The rest is staged while they are on the way.
    const int skew = left & (LANES - 1), vectors = height * p.tile_vectors.value;
    const idx whole = (max(p.x_n - FETCH_REACH, (idx)0) + LANES - 1) & -LANES, stop = min(whole, left + width);
    const uidx rows = inside ? clamp(top + height, (idx)0, p.y_n) : 0, span = max(stop, (idx)0);
    const bool has_border = top < 0 || top + height > p.y_n || !inside || left < 0 || left + width > whole;
#pragma unroll 1
    for (int done = 0; done < vectors; done += LOADS * GROUP) {
        Loaded loaded[LOADS];
        bool found[LOADS];
        UNROLL for (int k = 0; k < LOADS; k++) {
            idx y = done + k * GROUP + ME;
            const idx x = left - skew + fast_divmod(&y, p.tile_vectors) * LANES;
            found[k] = (uidx)(y += top) < rows && (uidx)x < span;
            if (found[k]) loaded[k] = AS_LOADED(READ_LANES(in + (idx)((uidx)y * p.y_in + x)));
        }
        if (has_border && !done) stage_border(p, cells + skew, in, inside, left, top, width, height, whole);
        UNROLL for (int k = 0; k < LOADS; k++)
            if (found[k]) ((local Staged *)cells)[done + k * GROUP + ME] = STAGED_OF(loaded[k]);
    }
#endif
    return skew;
}
