// Counts on a GPU. A work-group counts in local memory, all bins or those that come first, and adds that to the result
// through atomics. A first launch clears the result.
//
// Macros: those of bins.h, and
//   SHARING     LOCAL if all bins fit local memory, and else GLOBAL
//   LOCAL_BINS  words of local memory, a power of two
//   RACY        whether a word that is set once, by an atomic, may be read plainly

#include "bins/bins.h"

#define LOCAL 1
#define GLOBAL 2

#define CACHED (LOCAL_BINS / 2)
#define AT_ONCE 4                                  // loads in flight, ...
#define VECTORS (LANES > 4 ? 16 / LANES : AT_ONCE)  // ... unless that makes too long a loop

INLINE void add_to(global ulong *total, const uint count)
{
    global uint *halves = (global uint *)total;
    if (sizeof(idx) == 4) atomic_add(halves, count);
    else if (atomic_add(halves, count) + count < count) atomic_inc(halves + 1);
}

INLINE void count_in(const Params p, local uint *counts, global ulong *result, idx bin, const idx line)
{
    if (bin < 0 || line < 0) return;
    bin += line * p.line_bins;
#if SHARING == LOCAL
    atomic_inc(counts + bin);
#else
    volatile local uint *tags = counts + CACHED;  // which bin has taken each count
    const uint place = bin & (CACHED - 1), tag = (uidx)bin / CACHED + 1;
    uint owner = RACY ? tags[place] : 0;
    if (!owner) owner = atomic_cmpxchg(tags + place, 0, tag);
    if (!owner || owner == tag) atomic_inc(counts + place);
    else add_to(result + bin, 1);
#endif
}

#ifdef EDGES
INLINE idx measured(const Params p, global const uchar *edges, const Ruler ruler, const EDGE x)
{
    const bool is_inside = x >= ruler.low && x <= ruler.high;
    const float place = PLACE(1, ruler, x), rounded = place + ROUNDER, beyond = place - (rounded - ROUNDER);
    const int nearest = as_int(rounded) - as_int(ROUNDER);
    bool is_below = beyond < 0;
    if (is_inside && fabs(beyond) <= ruler.margin) is_below = nearest == p.between_edges || x < EDGE_AT(nearest);
    return is_inside ? nearest - is_below : -1;
}
#define FOUND(x) measured(p, edges, ruler, x)
#define NOTE(x)
#else
#define FOUND SEARCHED
#define NOTE(x) greatest = max(greatest, x)
#endif

KERNEL bins_tally(PARAMS, OPERAND(values), OPERAND(edges), OPERAND(lines), OPERAND(result) FUSED_ARGUMENTS)
{
    OPEN_FUSED(values, result)
    local uint counts[LOCAL_BINS], top;
    global const IN *values = FIRST(IN, values);
    global const uchar *edges = FIRST(uchar, edges);
    global ulong *result = FIRST(ulong, result);
    const int item = get_local_id(0), used = p.is_extra ? 0 : SHARING == LOCAL ? p.bins : LOCAL_BINS;
    if (p.is_extra)
        for (idx k = get_global_id(0); k < p.bins + p.surveys; k += get_global_size(0)) result[k] = 0;
    for (int k = item; k < used; k += GROUP) counts[k] = 0;
    if (!item) top = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    idx at = (idx)get_group_id(0) * p.share;
    const idx end = min(at + p.share, p.size);
#ifdef EDGES
    Ruler ruler = ruler_of(p, edges, item, GROUP);
    atomic_max(&top, as_uint(ruler.margin));
    barrier(CLK_LOCAL_MEM_FENCE);
    ruler.margin = as_float(top);
    const bool is_quick = IS_EVEN(ruler);
#else
    const bool is_quick = true;
    VALUE_TYPE greatest = 0;
#endif

    for (; is_quick && at + VECTORS * GROUP * LANES <= end; at += VECTORS * GROUP * LANES) {
        InLanes elements[VECTORS];
        UNROLL for (int k = 0; k < VECTORS; k++) elements[k] = READ_LANES(at + (k * GROUP + item) * LANES);
        UNROLL for (int k = 0; k < VECTORS; k++)
            UNROLL for (int lane = 0; lane < LANES; lane++) {
                const IN element = LANE(IN, elements[k], lane);
                const VALUE_TYPE x = LOAD(element, 1);
                NOTE(x);
                count_in(p, counts, result, FOUND(x), LINE_AT(at + (k * GROUP + item) * LANES + lane));
            }
    }
    for (at += item; at < end; at += AT_ONCE * GROUP) {
        IN elements[AT_ONCE];
        UNROLL for (int k = 0; k < AT_ONCE; k++) elements[k] = READ_ONE(min(at + k * GROUP, end - 1));
        UNROLL for (int k = 0; k < AT_ONCE; k++) {
            const VALUE_TYPE x = LOAD(elements[k], 1);
            NOTE(x);
            if (at + k * GROUP < end) count_in(p, counts, result, SEARCHED(x), LINE_AT(at + k * GROUP));
        }
    }

#ifndef EDGES
    if (p.surveys) atomic_max(&top, SATURATED(greatest));
#endif
    barrier(CLK_LOCAL_MEM_FENCE);
    if (p.surveys && used && !item) atomic_max((global uint *)(result + p.bins), top);
    for (int k = item; k < (SHARING == LOCAL ? used : used / 2); k += GROUP)
        if (counts[k]) add_to(result + k + (SHARING == LOCAL ? 0 : (idx)(counts[CACHED + k] - 1) * CACHED), counts[k]);
}
