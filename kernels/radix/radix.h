// A GPU's radix sort of long lines. A pass orders the elements by one byte of their keys, the lowest first, in
// three launches: `count` counts the digits of each piece, `scan` adds the counts up along the line,
// and `scatter` moves the elements. So no work-group waits for another.
//
// The first pass also surveys the keys of each line, and the launches of a pass that the line does not need end at
// once. The first pass that it needs reads the input, the last writes the result, and the others take turns at the
// two halves of `spare`.
//
// Macros
//   those of sort/keys.h
//   ITEMS  elements of a tile for each work-item

#define FORMS 2
#define IN 0
#define OUT 1

#include "common.h"
#include "elements.h"
#include "sort/keys.h"

typedef struct {
    Divisor lines;      // a work-group's number counts these, and then the pieces or the tiles
    idx length, kept;   // of a line, and of its result
    Divisor piece;      // its tiles
    idx pieces, tiles;  // of a line
    idx in_stride, out_stride;
    idx pass, first_pass, last_pass;
    idx width;          // the digits that a work-group of the scan takes
    Bits flip;
} Params;

#define FLIP VALUE(WORD, p.flip)
#define DIGITS 256
#define TILE (GROUP * ITEMS)

typedef struct { Key lowest, highest, varying; } Survey;  // `varying` has the bits in which some keys differ

// Keys that lie close together need no pass for their high bytes, even where those differ, as for small integers
// of both signs. The last pass then has digits that wrap round: they start from `first_digit`.
typedef struct { uint passes, first_digit; } Route;  // a bit for each pass

INLINE bool is_needed(const Params p, const Route route) { return route.passes >> p.pass & 1; }
INLINE int passes_done(const Params p, const Route route) { return popcount(route.passes & ((1u << p.pass) - 1)); }

// Where a line lies in `spare` after some passes, of which there was at least one.
INLINE idx spare_at(const Params p, const idx line, const int done)
{
    return ((done & 1 ? 0 : p.lines.value) + line) * p.length;
}

// A line has a row of counts for each piece, one for their totals, and one for each tile.
INLINE long piece_row(const Params p, const idx line, const idx piece)
{
    return ((long)line * (p.pieces + 1 + p.tiles) + piece) * DIGITS;
}

INLINE long tile_row(const Params p, const idx line, const idx tile) { return piece_row(p, line, p.pieces + 1 + tile); }

INLINE Survey joint_survey(const Survey a, const Survey b)
{
    const Survey both = {min(a.lowest, b.lowest), max(a.highest, b.highest), a.varying | b.varying};
    return both;
}

// That of the whole work-group, which only its first work-item gets.
INLINE Survey survey_of_group(local Survey *all, Survey own)
{
    const int me = get_local_id(0);
    for (int active = GROUP / 2; active; active /= 2) {
        if (me >= active && me < 2 * active) all[me] = own;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (me < active) own = joint_survey(own, all[me + active]);
    }
    return own;
}
