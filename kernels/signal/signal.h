// What the kernels of one-dimensional signals share. A task is a block of neighbouring results, of which each of
// its work-items has VECTORS vectors. Those lie SPACING apart, so that neighbouring work-items meet in memory.
//
// Macros
//   LANES    results in a vector
//   VECTORS  vectors that a work-item holds at once

#include "common.h"
#include "elements.h"

typedef struct {
    idx tasks, tasks_per_group;
    idx count;  // of the results
    OWN_PARAMS
} Params;

#define SPACING (GROUP * LANES)
#define OWN_START(block) ((block) * (VECTORS * SPACING) + (idx)get_local_id(0) * LANES)
#define FOR_EACH_VECTOR(k) UNROLL for (int k = 0; k < VECTORS; k++)
