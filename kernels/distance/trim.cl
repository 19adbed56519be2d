// For each band that some position chooses: its hull from the first element that is chosen to the last, and
// the next such band, or 0. A work-item owns a band of one line.

#include "distance/distance.h"
#include "distance/tree.h"

KERNEL distance_trim(const Params p, LINE_OPERANDS, OPERAND(links))
{
    FOR_EACH_OWN_TASK(task, p) {
        idx band = task;
        const idx number = fast_divmod(&band, p.lines);
        const Line line = LINE(number);
        const uint2 bits = line.bands[band * p.lines.value];
        uint hull = bits.x, next = 0;
        // Between elements that cost 0, no other band's positions come here, and its own go no further.
        const bool is_closed = (bits.y & 1) && meets_at_zeros(p, line, band + 1);
        idx from = 0, until = hull && !is_closed ? p.length : 0;
        for (idx child = 1; child <= p.half_tree && from < until; child <<= 1) {
            const idx node = (band & -child) | child;
            if (node >= p.bands) continue;
            const idx cut = line.cuts[node * p.lines.value];
            if (band & child) from = max(from, cut);
            else until = min(until, cut);
        }
        if (from < until) {
            // Rounding may swap the two.
            const int a = cheapest_in(p, line, band, from) % BAND, b = cheapest_in(p, line, band, until - 1) % BAND;
            hull &= ~0u << min(a, b) & up_to(max(a, b));
            if (until < p.length) next = cheapest_band(p, line, 0, p.half_tree, until);
        }
        FIRST(uint2, links)[task] = (uint2)(hull, next);
    }
}
