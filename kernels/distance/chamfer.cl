// One of the two raster passes of a chamfer transform: an element that is not a site takes one more than its
// least neighbour, the first of equal ones, if that is less than it has. A work-group owns rows, which it takes
// in turn, and a work-item a run of each. The second pass counts all positions from the end.
//
// Macros
//   KEYS  whether keys are kept too
// The tables are the axes; each neighbour in an earlier row, as how far back it lies and the borders at which
// it is missing; and the groups' rows, without which one group takes them all.

#define OWN_PARAMS idx neighbours, run; idx along_row; /* whether the element before is a neighbour */ \
    idx backwards, listed, size;

#include "distance/distance.h"
#include "distance/axes.h"

#define UNREACHED UINT_MAX
#define AT(position) (p.backwards ? p.size - 1 - (position) : (position))
#define STEPS(position) FIRST(uint, steps)[AT(position)]
#define KEY(position) FIRST(idx, keys)[AT(position)]

// Two bits for each axis, the last one lowest: whether a position is the first along it, and the last.
INLINE int borders_of(ENTRIES(Axis) axes, idx flat, idx above)
{
    int borders = 0;
    for (idx k = 1; k < axes[0].size.value; k++) {
        const idx stride = axes[k].size.value, coordinate = take_coordinate(&flat, axes[k]);
        borders = (borders | (coordinate == 0) | ((coordinate + 1) * stride == above) << 1) << 2;
        above = stride;
    }
    return borders;
}

KERNEL distance_chamfer(const Params p, TABLE(Axis) axes, TABLE(idx) neighbours, TABLE(idx) rows, OPERAND(steps), OPERAND(keys))
{
    local uint last_steps[GROUP];
    local idx last_sites[GROUP];
    const int own = get_local_id(0);
    const idx begin = min(own * p.run, p.length), end = min(begin + p.run, p.length);
    const idx first_row = p.listed ? rows[get_group_id(0)] : 0;
    for (idx row = first_row; row < first_row + p.tasks_per_group; row++) {
        const idx start = row * p.length;
        const int row_borders = borders_of(axes, start, p.size);
        uint least = UNREACHED;
        idx key = 0;
        for (idx x = begin; x < end; x++) {
            const idx at = start + x;
            const uint before = p.along_row ? least : UNREACHED;
            least = STEPS(at);
            idx back = 0;
            if (least) {
                const int borders = row_borders | (x == 0) | (x == p.length - 1) << 1;
                if (!p.backwards) least = UNREACHED;
                for (idx k = 0; k < p.neighbours; k++) {
                    const uint other = borders & neighbours[2 * k + 1] ? UNREACHED : STEPS(at - neighbours[2 * k]);
                    if (other < least - 1) least = other + 1, back = neighbours[2 * k];
                }
                if (before < least - 1) least = before + 1, back = 1;
                STEPS(at) = least;
            }
#if KEYS
            KEY(at) = key = back ? KEY(at - back) + AT(at - back) - AT(at) : p.backwards ? KEY(at) : 0;
#endif
        }

#if GROUP > 1
        // What the runs before offer replaces a prefix of this one.
        last_steps[own] = least, last_sites[own] = AT(start + end - 1) + key;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (p.along_row && begin < end) {
            uint best = STEPS(start + begin);
            idx site = 0;
            for (idx other = own - 1, gap = 1; other >= 0 && gap < best; other--, gap += p.run)
                if (last_steps[other] < best - gap) best = last_steps[other] + gap, site = last_sites[other];
            for (idx at = start + begin; at < start + end && best < STEPS(at); at++, best++) {
                STEPS(at) = best;
                if (KEYS) KEY(at) = site - AT(at);
            }
        }
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
#endif
    }
}
