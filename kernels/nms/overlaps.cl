// Tests the boxes of a block against those before them. A work-group stages COLUMNS rivals, and each work-item
// owns a box. If the rivals are in the block too, it writes a bit for each: masks[w * p.pitch + row] has those
// from 32 w on. If they are kept boxes of earlier blocks, it only marks its box as dropped.
//
// Macros: those of nms.h, and
//   COLUMNS  a multiple of 32

#define OWN_PARAMS idx rows, pitch;
#include "nms/nms.h"

KERNEL nms_overlaps(NMS_ARGUMENTS, OPERAND(masks))
{
    local Box rivals[COLUMNS];
    local REAL quotas[COLUMNS];
    local idx indices[COLUMNS];
    const idx task = get_group_id(0), item = get_local_id(0), top = task % p.rows * GROUP;
    const idx in_block = (p.size + COLUMNS - 1) / COLUMNS * COLUMNS, column = task / p.rows * COLUMNS;
    const bool is_inside = column < in_block;
    const idx left = is_inside ? column : column - in_block;
    const idx end = is_inside ? min(p.size, top + GROUP) : KEPT_SO_FAR;

    // PoCL miscompiles a return before the barrier, so a group without rivals goes through empty loops.
    for (idx k = item; k < COLUMNS && left < end; k += GROUP) {
        const idx place = min(left + k, end - 1);
        indices[k] = is_inside ? INDEX_AT(p.first + place) : (idx)FIRST(long, result)[place];
        rivals[k] = BOX(indices[k]);
        quotas[k] = left + k < end ? quota_of(rivals[k], THRESHOLD) : INFINITY;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    const idx row = top + item;
    if (row >= p.size || left >= end) return;
    const idx own = INDEX_AT(p.first + row);
    const Box box = BOX(own);
    const REAL quota = quota_of(box, THRESHOLD);

    for (int start = 0; start < COLUMNS && left + start < end; start += 32) {
        uint near = 0, found = 0;
        UNROLL for (int k = 0; k < 32; k++) {
            const Box rival = rivals[start + k];
            if (INTERSECTION(box, rival.s0, rival.s1, rival.s2, rival.s3) > quota + quotas[start + k]) near |= 1u << k;
        }
        while (near) {
            const int k = 31 - clz(near);
            near ^= 1u << k;
            if ((!is_inside || left + start + k < row) && ARE_RIVALS(own, indices[start + k])
                && suppresses(box, rivals[start + k], THRESHOLD)) {
                found |= 1u << k;
                if (!is_inside) break;
            }
        }
        if (is_inside) {
            FIRST(uint, masks)[(left + start) / 32 * p.pitch + row] = found;
        } else if (found) {
            atomic_or(FIRST(uint, dropped) + row, 1);
            return;
        }
    }
}
