// Greedy non-maximum suppression. The boxes are taken in the order of their scores, a block at a time: one
// launch marks in `dropped` those that a kept box of an earlier block suppresses, and the next resolves the
// block by itself. It appends to the indices in `result`, whose number is at result[p.count].
//
// Macros
//   IN, LOAD(x, n)   the type of a corner in memory, and its conversion
//   REAL             the type of the arithmetic
//   SCORE            for float scores, an unsigned type as wide as they are
//   CLASS, STORED_CLASS, LOAD_CLASS(x, n)   for boxes that suppress only those of their class

#include "common.h"
#include "elements.h"

#pragma OPENCL FP_CONTRACT OFF

typedef struct {
    idx tasks, tasks_per_group;
    idx count, first, size;  // all boxes, those before this block, and those in it
    idx box_stride, corner_stride, score_stride, class_stride;
    OWN_PARAMS
} Params;

#define NMS_ARGUMENTS                                                                                     \
    const Params p, SCALAR(threshold), OPERAND(boxes), OPERAND(scores), OPERAND(classes), OPERAND(order), \
        OPERAND(dropped), OPERAND(result)

#define THRESHOLD VALUE(REAL, threshold_bits)
#define BOX(index) box_at(p, FIRST(IN, boxes), index)
#define KEPT_SO_FAR (p.first ? (idx)FIRST(long, result)[p.count] : 0)

#ifdef CLASS
#define CLASS_OF(index) LOAD_CLASS(FIRST(STORED_CLASS, classes)[(index) * p.class_stride], 1)
#define ARE_RIVALS(a, b) (CLASS_OF(a) == CLASS_OF(b))
#else
#define ARE_RIVALS(a, b) true
#endif

typedef VEC(REAL, 4) Box;

INLINE Box box_at(const Params p, global const IN *boxes, const idx index)
{
    global const IN *at = boxes + index * p.box_stride;
    const idx step = p.corner_stride;
    return (Box)(LOAD(at[0], 1), LOAD(at[step], 1), LOAD(at[2 * step], 1), LOAD(at[3 * step], 1));
}

// The index of the box at a rank. The sort leaves NaN scores at the end, and here they come first.
#ifdef SCORE
#define INDEX_AT(rank) index_at(p, FIRST(long, order), FIRST(SCORE, scores), rank)

INLINE bool is_nan(const SCORE bits)
{
    const ulong sign = 1UL << (8 * sizeof bits - 1);
    return (bits & (sign - 1)) > sign - (1UL << (sizeof bits == 2 ? 10 : sizeof bits == 4 ? 23 : 52));
}

INLINE idx index_at(const Params p, global const long *order, global const SCORE *scores, const idx rank)
{
    idx numbers = 0, beyond = p.count - 1;
    if (!is_nan(scores[order[beyond] * p.score_stride])) return order[rank];
    while (numbers < beyond) {
        const idx middle = (numbers + beyond) / 2;
        if (is_nan(scores[order[middle] * p.score_stride])) beyond = middle;
        else numbers = middle + 1;
    }
    return order[(rank + numbers) % p.count];
}
#else
#define INDEX_AT(rank) ((idx)FIRST(long, order)[rank])
#endif

INLINE REAL area_of(const Box box) { return (box.s2 - box.s0) * (box.s3 - box.s1); }

// An IoU above t needs an intersection above t / (1 + t) times the sum of the areas. A box's quota is a little
// less than its part of that, so a test without a division rules nearly all pairs out.
INLINE REAL quota_of(const Box box, const REAL t)
{
    const REAL quota = area_of(box) * (t / (1 + t) * (REAL)0.9999f) - FLT_MIN;
    return box.s2 > box.s0 && box.s3 > box.s1 ? fmax(quota, 0) : INFINITY;
}

#define LESSER(a, b) ((a) < (b) ? (a) : (b))
#define GREATER(a, b) ((a) > (b) ? (a) : (b))
// Of a box and the corners of others. It is not positive where they do not meet.
#define INTERSECTION(box, x1, y1, x2, y2) \
    (GREATER(LESSER(x2, (box).s2) - GREATER(x1, (box).s0), (REAL)0) * (LESSER(y2, (box).s3) - GREATER(y1, (box).s1)))

// For a pair that exceeds its quotas. The second step rounds the quotient correctly where the device does not.
INLINE bool suppresses(const Box a, const Box b, const REAL t)
{
    const REAL inter = INTERSECTION(a, b.s0, b.s1, b.s2, b.s3), both = area_of(a) + area_of(b) - inter;
    const REAL iou = inter / both;
    return iou + fma(-iou, both, inter) / both > t;
}
