// The cells that are greatest among their neighbours of the same label. A work-item owns cells.
//
// Macros
//   STEP        EXTENTS finds each label's box. MAXIMA looks at the neighbours, nearest first, and notes the labels
//               that have a cell that is no maximum. LONERS keeps, of the others, what no cross in the label covers.
//   KEY, LABEL  the types of the ordered values, and of the labels, which count from 1
//   FLOATING    whether the highest key is NaN
//   BOXED       whether a neighbour outside the label's box is the nearest cell inside, or else is left out
//
// The table has the sides of the image, and then the coordinates of each neighbour, in boxes of rising size. With
// p.bounded, the search ends at the first of those that lies all round the label's box.

#define OWN_PARAMS idx neighbours, bounded;
#include "peaks/peaks.h"

#define EXTENTS 0
#define MAXIMA 1
#define LONERS 2

// -1 outside the image.
INLINE idx cell_of(ENTRIES(idx) sides, const Point point)
{
    idx cell = 0;
    bool inside = true;
    EACH_AXIS(axis) inside &= (uidx)point.at[axis] < sides[axis], cell = (uidx)cell * sides[axis] + point.at[axis];
    return inside ? cell : -1;
}

// Whether the cell that lies one step along an axis has that label.
INLINE bool goes_on(global const LABEL *labels, ENTRIES(idx) sides, Point point, const int along, const int step,
                    const LABEL label)
{
    EACH_AXIS(axis) point.at[axis] += axis == along ? step : 0;
    const idx cell = cell_of(sides, point);
    return cell >= 0 && labels[cell] == label;
}

KERNEL peaks_maxima(const Params p, TABLE(Axis) space, TABLE(idx) table, OPERAND(keys), OPERAND(labels),
                    OPERAND(boxes), OPERAND(varied), OPERAND(out))
{
    global const LABEL *labels = FIRST(LABEL, labels);
    LABEL noted = 0;
    FOR_EACH_OWN_TASK(cell, p) {
        const LABEL label = labels[cell];
#if STEP == MAXIMA
        bool is_peak = false;
#endif
        if (label > 0 && (STEP != LONERS || !FIRST(uchar, varied)[label])) {
            const Point point = locate(space, cell);
            global int *box = FIRST(int, boxes) + (size_t)label * 2 * FORMS;  // the first negated, and the last
#if STEP == EXTENTS
            EACH_AXIS(axis) {
                if (!goes_on(labels, table, point, axis, -1, label)) atomic_max(box + 2 * axis, (int)-point.at[axis]);
                if (!goes_on(labels, table, point, axis, 1, label)) atomic_max(box + 2 * axis + 1, (int)point.at[axis]);
            }
#elif STEP == MAXIMA
            const KEY own = FIRST(KEY, keys)[cell];
            KEY highest = 0;
            uidx reach = p.bounded ? 0 : ~(uidx)0, distance = 0;
            if (p.bounded) {
                EACH_AXIS(axis) {
                    const idx at = point.at[axis];
                    reach = max(reach, (uidx)max(at + box[2 * axis], box[2 * axis + 1] - at));
                }
            }
            for (idx k = 1; k <= p.neighbours && highest <= own && distance <= reach; k++) {
                Point near;
                EACH_AXIS(axis) {
                    near.at[axis] = point.at[axis] + table[k * FORMS + axis];
                    distance = max(distance, (uidx)abs(table[k * FORMS + axis]));
                    if (BOXED) near.at[axis] = clamp(near.at[axis], (idx)-box[2 * axis], (idx)box[2 * axis + 1]);
                }
                const idx other = cell_of(table, near);
                if (other >= 0 && labels[other] == label) highest = max(highest, FIRST(KEY, keys)[other]);
            }
            is_peak = highest == own && !(FLOATING && own == ~(KEY)0);
            if (!is_peak && label != noted) FIRST(uchar, varied)[noted = label] = 1;
#else
            bool is_covered = false;
            for (int k = -1; k < 2 * FORMS && !is_covered; k++) {
                Point centre = point;
                EACH_AXIS(axis) centre.at[axis] += k >> 1 == axis ? (k & 1) * 2 - 1 : 0;
                is_covered = goes_on(labels, table, centre, 0, 0, label);
                for (int arm = 0; arm < 2 * FORMS && is_covered; arm++)
                    is_covered = goes_on(labels, table, centre, arm >> 1, (arm & 1) * 2 - 1, label);
            }
            FIRST(uchar, out)[cell] = !is_covered;
#endif
        }
#if STEP == MAXIMA
        FIRST(uchar, out)[cell] = is_peak;
#endif
    }
}
