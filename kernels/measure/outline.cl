// How each pixel counts in the perimeter of its object: 1 for a straight step, 2 for a diagonal one, 3 for half of
// each, and otherwise 0. That depends on how many of its neighbours are on the object's border too. A task is a
// pixel on a GPU, and a row on a CPU.
//
// Macros
//   LABEL  the labels' type

#define OWN_PARAMS idx row_stride, column_stride;
#include "measure/measure.h"

INLINE bool has(const Params p, global const LABEL *labels, const idx y, const idx x, const LABEL label)
{
    return (uidx)y < (uidx)p.rows && (uidx)x < (uidx)p.width && labels[y * p.row_stride + x * p.column_stride] == label;
}

INLINE bool is_inside(const Params p, global const LABEL *labels, const idx y, const idx x, const LABEL label)
{
    if (y == 0 || x == 0 || y == p.rows - 1 || x == p.width - 1) return false;
    global const LABEL *at = labels + y * p.row_stride + x * p.column_stride;
    return (at[-p.row_stride] == label) & (at[p.row_stride] == label) & (at[-p.column_stride] == label)
         & (at[p.column_stride] == label);
}

INLINE uchar step_at(const Params p, global const LABEL *labels, const idx y, const idx x)
{
    const LABEL label = labels[y * p.row_stride + x * p.column_stride];
    if (label <= 0 || is_inside(p, labels, y, x, label)) return 0;
    int sides = 0, corners = 0;
    UNROLL for (int k = 0; k < 9; k++) {
        const idx v = y + k / 3 - 1, u = x + k % 3 - 1;
        if (k == 4 || !has(p, labels, v, u, label)) continue;
        const bool is_border = !is_inside(p, labels, v, u, label);
        if (k % 2) sides += is_border;
        else corners += is_border;
    }
    if (sides == 0) return corners == 2 ? 2 : 0;
    if (sides == 1) return corners == 3 ? 2 : corners == 1 || corners == 2 ? 3 : 0;
    return sides < 4 && corners < 3;
}

KERNEL measure_outline(const Params p, OPERAND(labels), OPERAND(steps))
{
    FOR_EACH_OWN_TASK(task, p) {
        idx y = task;
        const idx first = fast_divmod(&y, p.strips), end = p.strips.value > 1 ? first + 1 : p.width;
        for (idx x = first; x < end; x++)
            FIRST(uchar, steps)[y * p.width + x] = step_at(p, FIRST(LABEL, labels), y, x);
    }
}
