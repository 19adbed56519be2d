// For each bucket of knots.h, and for one more, how many knots lie in earlier ones. A work-item has a run of
// buckets. Whatever the order of the knots, every entry is written, and lies from 0 to their number.
//
// Macros: those of knots.h, and RUN

#pragma OPENCL FP_CONTRACT OFF

#define OWN_PARAMS idx knots, knot_stride, buckets;
#include "signal/signal.h"
#include "signal/knots.h"

INLINE idx knots_before(const Params p, global const KNOT *knots, const Range range, const idx bucket)
{
    idx place = 0;
    for (idx left = p.knots; left > 1; left -= left / 2)
        place += bucket_of(p, range, KNOT_AT(place + left / 2 - 1)) < bucket ? left / 2 : 0;
    return place + (bucket_of(p, range, KNOT_AT(place)) < bucket);
}

KERNEL signal_guide(const Params p, OPERAND(knots), OPERAND(guide))
{
    global const KNOT *knots = FIRST(KNOT, knots);
    global int *guide = FIRST(int, guide);
    const Range range = range_of(p, knots);
    FOR_EACH_OWN_TASK(task, p) {
        const idx first = task * RUN, last = min(first + RUN - 1, p.buckets);
        const idx start = knots_before(p, knots, range, first);
        for (idx bucket = first; bucket <= last; bucket++) guide[bucket] = start;
#if RUN > 1
        // Each knot marks the next bucket, and empty buckets take the last mark before them.
        const idx end = knots_before(p, knots, range, last);
        for (idx k = start; k < end; k++)
            guide[clamp(bucket_of(p, range, KNOT_AT(k)) + 1, first + 1, last)] = k + 1;
        int highest = start;
        for (idx bucket = first; bucket <= last; bucket++) guide[bucket] = highest = max(highest, guide[bucket]);
#endif
    }
}
