// An item is a segment: from its start to the next one's, or to the end. Its first value counts even where the next
// start is no greater. A start that is out of range is moved into it, whatever the host has checked.
//
// Macros: those of segment.h and fold.h, and
//   TARGET        the result's type in memory
//   OPENING(n)    a function's body that makes a running result of the first value, x0
//   CLOSED(x, n)  a running result as a TARGET

#include "segment/segment.h"
#include "segment/fold.h"

INLINE RUNNING opened(const IN x0) { OPENING(1); }

KERNEL segment_segments(SHARED_ARGUMENTS, OPERAND(tree), OPERAND(starts), OPERAND(target))
{
    global const long *starts = FIRST(long, starts);
    const long last = p.count - 1;
    FOR_EACH_OWN_TASK(task, p) {
        idx k = task;
        OPEN_COLUMN(split_task(p, &k));
        const idx from = clamp(starts[k], 0L, last), to = k + 1 < p.choices ? clamp(starts[k + 1], 0L, last) : p.count;
        const RUNNING first = opened(column.values[value_place(p, column, from)]);
        const RUNNING result = folded(p, column, FIRST(uchar, tree), first, from + 1, to);
        FIRST(TARGET, target)[target_place(p, column, k)] = CLOSED(result, 1);
    }
}
