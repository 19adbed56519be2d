// Flooding: a rule is applied to each cell until none changes. The fields of the cells lie in one workspace,
// with walls round the image, so that a neighbour is a flat offset that needs no check.
//
// A launch takes the tiles of one colour, which do not touch, and of those only the ones that have been woken.
//
// Macros
//   KEY, POSITION  the types of a level, and of a count of steps or the number of a cell
//   HALF           how many neighbours follow a cell, and how many precede it; 0 for p.half_count.
//                  An offset of 0 fills up either half.
//   LANES          the width of a CPU's vectors
//   OWN            GPU: how many cells of a tile a work-item has
//   RULE           the header that says how a cell changes:
//
//   pull(f, at, &state)        whether its neighbours give the cell a new state
//   commit(f, at, state)       stores that
//   reaches(f, from, to)       whether a cell may change one that it floods
//   take(f, from, to, &state)  `pull`, once that is known
//   may_pull(f, at)            false if none of LANES cells would

#include "common.h"
#include "elements.h"

typedef struct {
    idx level, ground, steps, link, past, cut, woken, fresh;  // where the fields start, in units of 16 bytes
    idx half_count;
    idx margin;                         // the position of the first cell
    Divisor row, column, pile;          // the last three axes, with their walls
    idx width, height, depth;           // and without
    idx x_bits, y_bits, z_bits;         // a tile's sides are these powers of two
    idx x_tiles, y_tiles, z_tiles;
    idx x_reach, y_reach, z_reach;      // of the neighbours
    idx chequered;                      // whether the two colours alternate, as on a chessboard
    idx clears, reports;                // whether this launch clears `busy`, and sets it on waking a tile
    idx tasks, tasks_per_group;
    OWN_PARAMS
} Params;

#define TOP (~(KEY)0)  // the level of walls, and of what the flood has not reached
#define UNSIGNED CAT(u, POSITION)
#define FAR ((POSITION)(~(UNSIGNED)0 >> 1))  // the steps of a cell that has not been reached; a wall has -1
#define LONE (-1)  // in place of the root of a cell that has one first neighbour ...
#define TIED (-2)  // ... or several of equal level and steps

typedef struct {
    global KEY *ground, *level;
    global POSITION *steps;  // from where the flood entered the plateau of that level
    global POSITION *link;   // the lower cell from which it did, or 0 for a marker; ~cell while it waits for one
    global ulong *past;      // the fingerprint of that cell's history
    global POSITION *root;   // the marker that it comes from, in C order. It replaces the ground.
    global char *cut;        // whether it is on a line between basins; -1 until that is known
    global uchar *woken, *fresh;  // of a tile: whether to look at its rim, and at all of it
    global int *busy;
    global const uchar *markers;
    ENTRIES(idx) listed;  // the offsets, for a loop that is not unrolled
#if HALF
    idx offsets[2 * HALF];
#else
    ENTRIES(idx) offsets;
#endif
    int half_count;
} Fields;

#if HALF
#define HALVES(f) HALF
#define EACH(k, first, end) UNROLL for (int k = first; k < end; k++)
#else
#define HALVES(f) (f)->half_count
#define EACH(k, first, end) for (int k = first; k < end; k++)
#endif
#define EACH_NEIGHBOUR(k, f) EACH(k, 0, 2 * HALVES(f))
#define EACH_LISTED(k, f) _Pragma("unroll 1") for (int k = 0; k < 2 * HALVES(f); k++)

typedef VEC(KEY, LANES) Keys;
typedef VEC(POSITION, LANES) Positions;
#define READ(field, at) VLOAD(LANES)(0, (field) + (at))
#define WRITE(field, at, value) VSTORE(LANES)(value, 0, (field) + (at))
#define WHERE(condition) TO(POSITION, LANES, condition)
#if LANES == 1
#define ANY(condition) (condition)
#else
#define ANY(condition) any(condition)
#endif

INLINE void open_fields(Fields *f, const Params p, ENTRIES(idx) offsets, global uchar *state)
{
#define FIELD(type, start) (global type *)(state + (size_t)(start) * 16)
    f->ground = FIELD(KEY, p.ground), f->level = FIELD(KEY, p.level);
    f->steps = FIELD(POSITION, p.steps), f->link = FIELD(POSITION, p.link), f->root = FIELD(POSITION, p.ground);
    f->past = FIELD(ulong, p.past), f->cut = FIELD(char, p.cut);
    f->woken = FIELD(uchar, p.woken), f->fresh = FIELD(uchar, p.fresh);
    f->busy = FIELD(int, 0), f->listed = offsets, f->half_count = p.half_count;
#if HALF
    EACH_NEIGHBOUR(k, f) f->offsets[k] = offsets[k];
#else
    f->offsets = offsets;
#endif
}

// The cells from one on to the end of its tile, or of the image.
typedef struct { idx first, number, width, height, depth; } Tile;

INLINE Tile tile_from(const Params p, const idx first)
{
    idx plane = first - p.margin;
    const idx x = fast_divmod(&plane, p.row), y = fast_divmod(&plane, p.column), z = fast_divmod(&plane, p.pile);
    const Tile tile = {
        first, ((plane * p.z_tiles + (z >> p.z_bits)) * p.y_tiles + (y >> p.y_bits)) * p.x_tiles + (x >> p.x_bits),
        min(p.width - x, (idx)1 << p.x_bits), min(p.height - y, (idx)1 << p.y_bits),
        min(p.depth - z, (idx)1 << p.z_bits)};
    return tile;
}

// This work-group's, if it has been woken. The forms of a tile are its first cell, its x, and the sum of its
// coordinates. On a chessboard they are those of a pair of tiles.
INLINE bool open_tile(Tile *tile, Fields *f, const Params p, ENTRIES(Axis) tiles)
{
    if (p.clears && get_global_id(0) == 0) *f->busy = 0;
    const Point point = locate(tiles, get_group_id(0));
    const idx shift = (p.chequered & point.at[2]) << p.x_bits;
    *tile = tile_from(p, point.at[0] + shift);
    const bool is_open = point.at[1] + shift < p.width && f->woken[tile->number];
    tile->width = is_open ? tile->width : 0;
    return is_open;
}

// PoCL 3.1 miscompiles a return before a loop of barriers, so there the group goes on with an empty tile.
#define LEAVE_UNLESS(is_open) if (!CLANG_CPU && !(is_open)) return

INLINE void wake(Fields *f, const Params p, const idx cell)
{
    f->woken[tile_from(p, cell).number] = 1;
    if (p.reports) *f->busy = 1;
}

INLINE idx cell_at(const Params p, const Tile tile, const int x, const int y, const int z)
{
    return tile.first + (z * p.column.value + y) * p.row.value + x;
}

// Whether a row, or a cell, has neighbours in other tiles.
INLINE bool is_face(const Params p, const Tile tile, const int y, const int z)
{
    return y < p.y_reach || y >= tile.height - p.y_reach || z < p.z_reach || z >= tile.depth - p.z_reach;
}

INLINE bool is_rim(const Params p, const Tile tile, const int x, const int y, const int z)
{
    return x < p.x_reach || x >= tile.width - p.x_reach || is_face(p, tile, y, z);
}

// GPU: the coordinates of the work-item's cell number j, and whether the tile has it.
INLINE bool own_cell(const Params p, const Tile tile, const int j, int *x, int *y, int *z)
{
    const int cell = get_local_id(0) + j * GROUP;
    *x = cell & ((1 << p.x_bits) - 1), *y = cell >> p.x_bits & ((1 << p.y_bits) - 1);
    *z = cell >> (p.x_bits + p.y_bits);
    return *x < tile.width && *y < tile.height && *z < tile.depth;
}

#if OWN <= 16
#define EACH_OWN(j) UNROLL for (int j = 0; j < OWN; j++)
#else
#define EACH_OWN(j) for (int j = 0; j < OWN; j++)
#endif

#include RULE
