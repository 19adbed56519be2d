// Finding the cheapest offer at a position. The node between bands b - 1 and b has its cut at b, and as many
// bands under each child as the lowest bit of b is worth.

#include "distance/metrics.h"

// Each points at the first entry of one line.
typedef struct {
    global const COST *costs;
    global const uint2 *bands;  // the hull, and the elements that cost 0
    global idx *cuts;
} Line;

#define LINE_OPERANDS OPERAND(costs), OPERAND(bands), OPERAND(cuts)
#define LINE(number) ((Line){FIRST(COST, costs) + number, FIRST(uint2, bands) + number, FIRST(idx, cuts) + number})

INLINE Offer offer_of(const Params p, const Line line, const idx at)
{
    return (Offer){at, BINARY ? 0 : line.costs[at * p.pitch]};
}

// Whether the elements on both sides of a node cost 0.
INLINE bool meets_at_zeros(const Params p, const Line line, const idx node)
{
    return node < p.bands && (line.bands[(node - 1) * p.lines.value].y >> (BAND - 1) & line.bands[node * p.lines.value].y);
}

// Among the bands from `band` on that lie under a node with children of that size.
INLINE idx cheapest_band(const Params p, const Line line, idx band, idx child, const idx at)
{
    for (; child; child >>= 1)
        if (band + child < p.bands && at >= line.cuts[(band + child) * p.lines.value]) band += child;
    return band;
}

// The element of a band, or -1 if it has no site. Nothing beyond an element that costs 0 can compete.
INLINE idx cheapest_in(const Params p, const Line line, const idx band, const idx at)
{
    const uint2 bits = line.bands[band * p.lines.value];
    const idx start = band * BAND;
    const uint passed = at < start ? 0 : up_to(min(at - start, (idx)BAND - 1));
    const uint before = bits.y & passed, after = bits.y & ~(passed >> 1);
    uint hull = bits.x;
    if (before) hull &= ~0u << highest(before);
    if (after) hull &= up_to(lowest(after));
    while (several(hull)) {
        const uint left = hull & up_to((lowest(hull) + highest(hull)) >> 1), right = hull ^ left;
        const Offer a = offer_of(p, line, start + highest(left)), b = offer_of(p, line, start + lowest(right));
        hull = cost_at(p, b, at) < cost_at(p, a, at) ? right : left;
    }
    return hull ? start + highest(hull) : -1;
}
