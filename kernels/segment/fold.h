// Folding a range of a column's values into a running result: one by one, or if it is long and there is a REDUCER,
// through the tree.
//
// Macros: those of step.h, and with a REDUCER those of tree.h and
//   SEED(x, n)               a running result as a value of the reducer's
//   OUT                      the type in memory of the reducer's result
//   SETTLED(x, n)            that as a running result
//   SURVIVES(x, settled, n)  whether it stands; if not, the values are taken one by one after all

#include "segment/step.h"
#ifdef REDUCER
#include "segment/tree.h"
#endif

#define LOADS (GROUP == 1 ? 1 : 16)  // in flight at once

INLINE RUNNING folded(const Params p, const Column column, global const uchar *tree, RUNNING running, const idx from,
                      const idx to)
{
#ifdef REDUCER
    if (to - from > p.longest) {
        const Total1 seed = only1(TO(TOTAL, 1, SEED(running, 1)), 1);
        const TOTAL total = result1(with_range(p, column, (global const Node *)tree, seed, from, to));
        const OUT result = STORE(total, 1);
        const RUNNING settled = SETTLED(result, 1);
        if (SURVIVES(result, settled, 1)) return settled;
    }
#endif
    idx k = from;
    _Pragma("unroll 1") for (; LOADS > 1 && k + LOADS <= to; k += LOADS) {
        IN loaded[LOADS];
        UNROLL for (int j = 0; j < LOADS; j++) loaded[j] = VALUE_AT(column, value_place(p, column, k + j));
        UNROLL for (int j = 0; j < LOADS; j++) running = stepped(running, loaded[j]);
    }
    _Pragma("unroll 1") for (; k < to; k++) running = stepped(running, VALUE_AT(column, value_place(p, column, k)));
    return running;
}
