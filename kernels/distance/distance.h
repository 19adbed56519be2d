// Distance transforms, an axis at a time. Each element of a line has a cost: that of its nearest site along
// the axes so far. It then offers itself to all positions of the line, which take the cheapest offer, or the
// first of equal ones. Those choices never go backwards, so a line is cut into bands of 32 elements:
//   hull    keeps, as the bits of a word, the elements of a band that may be chosen from it
//   cuts    finds, up a binary tree of bands, from which position on the right child has the cheaper offer
//   trim    keeps of each hull what the whole line chooses, and links the bands that are left
//   paint   walks along those, for the 32 positions of a band
// A pass reads a matrix with a line in each column and writes one with a line in each row, so after all
// passes the axes are in their first order again.
//
// Macros
//   METRIC      EUCLIDEAN, whose costs are squares, TAXICAB or CHESSBOARD
//   COST, NONE  their type, and the cost of an element that has no site
//   SPACED      whether they are floats, for which each axis has a spacing
//   BINARY      whether this is the first pass, in which every cost is 0 or NONE and none is stored

#include "common.h"

// Costs round as SciPy's do, and so break the same ties.
#pragma OPENCL FP_CONTRACT OFF

typedef struct {
    idx tasks, tasks_per_group;
    Divisor lines;
    idx length, bands;  // of a line
    idx half_tree;      // bands under the left child of the root
    idx pitch;          // between the costs of a line
    OWN_PARAMS
    Bits spacing;
} Params;

#define BAND 32

INLINE int highest(const uint bits) { return 31 - clz(bits); }
INLINE int lowest(const uint bits) { return highest(bits & -bits); }
INLINE bool several(const uint bits) { return popcount(bits) > 1; }
INLINE uint up_to(const int bit) { return ~0u >> (31 - bit); }
