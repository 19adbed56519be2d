// For each band, the elements that no two others of it hide, and those that cost 0. A work-item owns a band
// of one line. Its stack is the bits of the hull below the element at hand.
//
// Macros, with BINARY
//   IN, IS_SITE(x)  the input's type, and whether an element is a site
// The table is the input's lines.

#include "distance/distance.h"
#include "distance/metrics.h"

#define KEPT(k) kept[(k) * GROUP + get_local_id(0)]
#define OFFER(k) ((Offer){k, KEPT(k)})

#if BINARY
#define READ(k) zeros |= (uint)IS_SITE(from[k * p.pitch]) << k
#else
#define READ(k)                                 \
    {                                           \
        const COST cost = from[k * p.pitch];    \
        KEPT(k) = cost;                         \
        zeros |= (uint)(cost == 0) << k;        \
        hull |= (uint)(cost != NONE) << k;      \
    }
#endif

KERNEL distance_hull(const Params p, TABLE(Axis) lines, OPERAND(source), OPERAND(bands))
{
#if !BINARY
    local COST kept[BAND * GROUP];
#endif
    FOR_EACH_OWN_TASK(task, p) {
        idx band = task;
        const idx line = fast_divmod(&band, p.lines), start = band * BAND;
#if BINARY
        global const IN *from = FIRST(IN, source) + locate(lines, line).at[0] + start * p.pitch;
#else
        global const COST *from = FIRST(COST, source) + line + start * p.pitch;
#endif
        uint hull = 0, zeros = 0;
        if (start + BAND <= p.length) {
            UNROLL for (int k = 0; k < BAND; k++) READ(k);
        } else {
            for (int k = 0; k < p.length - start; k++) READ(k);
        }
#if !BINARY
        for (uint waiting = hull & ~(zeros << 1) & ~3u; waiting; waiting &= waiting - 1) {
            const int next = lowest(waiting);
            for (uint stack = hull & up_to(next - 1); several(stack);) {
                const int top = highest(stack);
                stack ^= 1u << top;
                const int under = highest(stack);
                if ((zeros >> top & 1) || !is_hidden(p, OFFER(under), OFFER(top), OFFER(next))) break;
                hull ^= 1u << top;
            }
        }
#endif
        FIRST(uint2, bands)[task] = (uint2)(hull | zeros, zeros);
    }
}
