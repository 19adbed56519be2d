// Before a pass of merge_tiles: a work-item finds where one tile begins, or ends, in the first of its two runs.
// Each step of the search waits for memory, which would hold up a whole work-group there.

#include "sort/merging.h"

KERNEL sort_splits(const Params p, OPERAND(runs), OPERAND(splits))
{
    const idx bound = get_global_id(0);
    if (bound >= p.tasks) return;
    const Share share = share_of(p, bound / 2);
    global const Entry *a = FIRST(Entry, runs) + share.first;
    const idx merged = bound % 2 ? share.end : share.begin;
    FIND_SPLIT(idx, taken, a, share.a_count, a + p.run, share.b_count, merged)
    FIRST(idx, splits)[bound] = taken;
}
