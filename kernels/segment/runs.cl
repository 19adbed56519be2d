// Updates that are sorted by position. An item is one of them; the first of a run of equal positions folds the whole
// run into its target. A position that is out of range changes nothing, whatever the host has checked.
//
// Macros: those of segment.h and fold.h

#include "segment/segment.h"
#include "segment/fold.h"

// By steps that double, and then by bisection.
INLINE idx end_of_run(const Params p, const Column column, idx last, const POSITION position)
{
    idx step = 1;
    for (; last + step < p.count && position_at(column, last + step) == position; step *= 2) last += step;
    for (step /= 2; step; step /= 2)
        if (last + step < p.count && position_at(column, last + step) == position) last += step;
    return last + 1;
}

KERNEL segment_runs(SHARED_ARGUMENTS, OPERAND(tree), OPERAND(target))
{
    FOR_EACH_OWN_TASK(task, p) {
        idx k = task;
        OPEN_COLUMN(split_task(p, &k));
        const POSITION position = position_at(column, k);
        if (position >= 0 && position < p.choices && (k == 0 || position_at(column, k - 1) != position)) {
            global RUNNING *target = FIRST(RUNNING, target) + target_place(p, column, position);
            *target = folded(p, column, FIRST(uchar, tree), *target, k, end_of_run(p, column, k, position));
        }
    }
}
