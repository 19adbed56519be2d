// A GPU's radix sort of long lines. `survey` counts the digits of each piece for all passes at once, `route` adds
// those counts up, and then each launch of `scatter` orders the entries by one byte of their keys, the lowest first.
//
// The launch of a pass that a line does not need ends at once. The first pass that it needs reads the input, the
// last writes the result, and they take turns at the two halves of `spare`, and of `reports`.
//
// Macros
//   those of sort/entries.h

#define FORMS 2
#define IN 0
#define OUT 1

#include "common.h"
#include "sort/entries.h"

typedef struct {
    Divisor lines, tiles;  // the second are those of a line
    Divisor bundle;        // lines that share cache lines, and so are moved side by side
    idx length, kept;      // of a line, and of its result
    idx piece, pieces;     // their length, and their number in a line
    idx in_stride, out_stride;
    idx pass, first_pass, passes;
    idx patience;          // how often a work-item asks for a tile's report, before the tile is counted again
    Bits flip;
} Params;

#define DIGITS 256
#define OWN_DIGITS (DIGITS / GROUP)  // that a work-item looks after, which are neighbours
#define OWN_DIGIT(d) ((int)get_local_id(0) * OWN_DIGITS + (d))
#define FOR_OWN_DIGITS(d) for (int d = 0; d < OWN_DIGITS; d++)

typedef struct { Key lowest, highest, varying; } Survey;  // `varying` has the bits in which some keys differ

// Where the counts of a pass lie: a line has a row of them for each piece.
INLINE long counts_at(const Params p, const idx line, const idx pass, const idx piece)
{
    return (((long)line * p.passes + pass - p.first_pass) * p.pieces + piece) * DIGITS;
}

// The same for the place of each digit's first entry.
INLINE long starts_at(const Params p, const idx line, const idx pass)
{
    return ((long)line * p.passes + pass - p.first_pass) * DIGITS;
}

INLINE Survey joint_survey(const Survey a, const Survey b)
{
    const Survey both = {min(a.lowest, b.lowest), max(a.highest, b.highest), a.varying | b.varying};
    return both;
}

// That of the whole work-group.
INLINE Survey survey_of_group(local Survey *all, const Survey own)
{
    const int me = get_local_id(0);
    all[me] = own;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int active = GROUP / 2; active; active /= 2) {
        if (me < active) all[me] = joint_survey(all[me], all[me + active]);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    return all[0];
}
