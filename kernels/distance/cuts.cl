// The cuts of several levels of the tree. A work-group owns a subtree of a few neighbouring lines, and its
// work-items share the nodes of each level.

#define OWN_PARAMS Divisor blocks; /* of lines */ idx across_bits; /* lines in a block */ \
    idx first_child, last_child; /* the children's bands in the lowest and the highest level */

#include "distance/distance.h"
#include "distance/tree.h"

#define FREE_GUESSES 6  // after so many, every other probe bisects

// The first position at which the right child is cheaper. Each probe guesses the next from the two offers.
INLINE idx cut_of(const Params p, const Line line, const idx node, const idx child)
{
    idx at = node * BAND, low = 0, high = p.length;
    if (meets_at_zeros(p, line, node)) return at;
    for (int probes = 1; low < high; probes++) {
        const idx left = cheapest_in(p, line, cheapest_band(p, line, node - child, child >> 1, at), at);
        const idx right = cheapest_in(p, line, cheapest_band(p, line, node, child >> 1, at), at);
        if (left < 0 || right < 0) return left < 0 ? 0 : p.length;
        const Offer a = offer_of(p, line, left), b = offer_of(p, line, right);
        if (cost_at(p, b, at) < cost_at(p, a, at)) high = at;
        else low = at + 1;
        if (probes > FREE_GUESSES && (probes & 1)) at = low + (high - low) / 2;
        else at = min(max(takeover(p, a, b, at), (long)low), (long)high - 1);
    }
    return low;
}

KERNEL distance_cuts(const Params p, LINE_OPERANDS)
{
    FOR_EACH_TASK(task, p) {
        idx subtree = task;
        const idx first_line = fast_divmod(&subtree, p.blocks) << p.across_bits;
        const idx first_band = subtree * 2 * p.last_child;
        idx nodes = p.last_child / p.first_child;
        for (idx child = p.first_child; nodes; child <<= 1, nodes >>= 1) {
            for (idx k = get_local_id(0); k < nodes << p.across_bits; k += GROUP) {
                const idx number = first_line + (k & ((1 << p.across_bits) - 1));
                const idx node = first_band + (2 * (k >> p.across_bits) + 1) * child;
                if (number < p.lines.value && node < p.bands)
                    FIRST(idx, cuts)[node * p.lines.value + number] = cut_of(p, LINE(number), node, child);
            }
#if GROUP > 1
            barrier(CLK_GLOBAL_MEM_FENCE);
#endif
        }
    }
}
