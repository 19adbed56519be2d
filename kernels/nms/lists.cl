// Non-maximum suppression on a CPU: a box is tested against a list of the kept ones, LANES at a time. The list
// has five vectors for each LANES boxes, which are their corners and their quotas. With classes it has a sixth, in
// which those are rounded to REAL: that rules out nearly all boxes of other classes.
//
// With p.screens, a task is a box of the block, and its rivals are those of earlier blocks. Otherwise one
// work-item goes through the block, and adds the boxes that it keeps.
//
// Macros: those of nms.h, LANES, and VECTORS, which is 5 or 6

#define OWN_PARAMS idx screens;
#include "nms/nms.h"

typedef VEC(REAL, LANES) Lanes;

KERNEL nms_lists(NMS_ARGUMENTS, OPERAND(list))
{
    global long *result = FIRST(long, result);
    global REAL *list = FIRST(REAL, list);
    const REAL threshold = THRESHOLD;
    idx total = KEPT_SO_FAR;
    const idx start = p.screens ? 0 : total / LANES * LANES, top = (idx)get_group_id(0) * p.tasks_per_group;

    for (idx row = top; row < (p.screens ? min(top + p.tasks_per_group, p.size) : p.size); row++) {
        if (!p.screens && p.first && FIRST(uint, dropped)[row]) continue;
        const idx own = INDEX_AT(p.first + row);
        const Box box = BOX(own);
        const REAL quota = quota_of(box, threshold);
#ifdef CLASS
        const REAL tag = CLASS_OF(own);
#endif
        bool is_dropped = false;
        for (idx k = start; k < total && !is_dropped; k += LANES) {
            global const REAL *at = list + VECTORS * k;
            const Lanes x1 = VLOAD(LANES)(0, at), y1 = VLOAD(LANES)(1, at);
            const Lanes x2 = VLOAD(LANES)(2, at), y2 = VLOAD(LANES)(3, at);
            Lanes excess = INTERSECTION(box, x1, y1, x2, y2) - (quota + VLOAD(LANES)(4, at));
#ifdef CLASS
            excess = VLOAD(LANES)(5, at) == tag ? excess : (Lanes)0;
#endif
            if (!any(excess > 0)) continue;
            for (int lane = 0; lane < LANES && !is_dropped; lane++, at++)
                is_dropped = LANE(REAL, excess, lane) > 0 && ARE_RIVALS(own, (idx)result[k + lane])
                          && suppresses(box, (Box)(at[0], at[LANES], at[2 * LANES], at[3 * LANES]), threshold);
        }
        if (p.screens) {
            FIRST(uint, dropped)[row] = is_dropped;
        } else if (!is_dropped) {
            global REAL *at = list + VECTORS * (total - total % LANES) + total % LANES;
            if (total % LANES == 0)
                for (int k = 0; k < VECTORS; k++) VSTORE(LANES)((Lanes)(k < 4 ? 0 : INFINITY), k, at);
            at[0] = box.s0, at[LANES] = box.s1, at[2 * LANES] = box.s2, at[3 * LANES] = box.s3, at[4 * LANES] = quota;
#ifdef CLASS
            at[5 * LANES] = tag;
#endif
            result[total++] = own;
        }
    }
    if (!p.screens) result[p.count] = total;
}
