// Something of each element's site, whose coordinates come from an array of indices along the first axes, and
// from a key along the next ones. A work-item owns an element.
//
// Macros
//   GIVES      INDICES; COSTS, rotated for a pass; DISTANCES; or LABELS, those of the sites that are near enough
//   OUT, ROOT  the result's type, and that in which a root is taken
//   KEYS       whether there are keys, which are rotated
// The tables are the axes and their spacings. The source, indices or labels, is contiguous.

#define OWN_PARAMS idx known, stop; /* axes with indices, and with either */ Bits unit, too_far;

#include "distance/distance.h"
#include "distance/axes.h"
#include "distance/metrics.h"

#define INDICES 0
#define COSTS 1
#define DISTANCES 2
#define LABELS 3

INLINE idx rotated(ENTRIES(Axis) axes, idx flat)
{
    idx at = 0;
    for (idx k = 1; k <= axes[0].size.value; k++) at += take_coordinate(&flat, axes[k]) * axes[k].stride[ROTATED];
    return at;
}

KERNEL distance_sites(const Params p, TABLE(Axis) axes, TABLE(COST) spacings, OPERAND(source), OPERAND(keys), OPERAND(out))
{
    FOR_EACH_OWN_TASK(task, p) {
        const idx key = KEYS ? FIRST(idx, keys)[p.stop < axes[0].size.value ? rotated(axes, task) : task] : 0;
        const idx site = key == NO_KEY ? task : task + key;
        idx own_rest = task, site_rest = site;
        COST cost = 0;
        for (idx k = 0; k < (GIVES == LABELS && !key ? 0 : p.stop); k++) {
            const Axis axis = axes[1 + k];
            const idx own = take_coordinate(&own_rest, axis) + axis.stride[ORIGIN];
            idx index = KEYS ? take_coordinate(&site_rest, axis) : 0;
            if (k < p.known) index = FIRST(int, source)[k * p.tasks + site];
            if (key == NO_KEY) index = phantom(k);
#if GIVES == INDICES
            FIRST(int, out)[k * p.tasks + task] = index;
#else
            cost = further(cost, index - own, spacings[k]);
#endif
        }
#if GIVES == COSTS
        FIRST(COST, out)[rotated(axes, task)] = FIRST(int, source)[task] < 0 ? NONE : cost;
#elif GIVES == DISTANCES
        FIRST(OUT, out)[task] = DISTANCE(cost);
#elif GIVES == LABELS
        FIRST(OUT, out)[task] = key != NO_KEY && cost < VALUE(COST, p.too_far) ? FIRST(OUT, source)[site] : (OUT)0;
#endif
    }
}
