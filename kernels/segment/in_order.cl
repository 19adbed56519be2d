// Updates, one after the other. An item is p.share of them: all, unless the positions are distinct. The table's
// columns lack their fastest axis, which has p.length and is cut into p.pieces of p.stretch; a task takes one piece.
// A position that is out of range changes nothing, whatever the host has checked.
//
// Macros: those of segment.h and step.h, and
//   STRETCHED  whether a piece may be more than one column

#define OWN_PARAMS idx share, stretch, length; Divisor pieces; idx column_value_step, column_target_step;

#include "segment/segment.h"
#include "segment/step.h"

KERNEL segment_in_order(SHARED_ARGUMENTS, OPERAND(target))
{
    global RUNNING *targets = FIRST(RUNNING, target);
    FOR_EACH_OWN_TASK(task, p) {
        idx item = task, outer = split_task(p, &item);
        const idx first = fast_divmod(&outer, p.pieces) * p.stretch;
        const idx count = STRETCHED ? min(p.stretch, p.length - first) : 1;
        OPEN_COLUMN(outer);
        for (idx k = item * p.share, end = min(k + p.share, p.count); k < end; k++) {
            const POSITION position = position_at(column, k);
            if (position < 0 || position >= p.choices) continue;
            const idx from = value_place(p, column, k), to = target_place(p, column, position);
            for (idx j = first; j < first + count; j++) {
                global RUNNING *target = targets + (to + j * p.column_target_step);
                *target = stepped(*target, VALUE_AT(column, from + j * p.column_value_step));
            }
        }
    }
}
