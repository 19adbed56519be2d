// Selection by a mask. A first launch makes its ledger: a count for each piece of the mask, and then a bit for each
// element. The host adds up the counts for the result's size. A second launch starts each piece at the sum of the
// counts before it.

#include "common.h"
#include "elements.h"

typedef struct {
    idx tasks, tasks_per_group;
    idx size, piece_size;  // elements of the mask, and of a piece: a multiple of 64
    idx counts;            // words of the ledger before its bits
    OWN_PARAMS
} Params;
