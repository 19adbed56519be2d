// Adds each value's weight, or 1, to its bin in a row that starts out zero. Counts may be shared through
// integer atomics. Weights are added only by a row's one owner, so that their sums repeat bit for bit.
//
// Macros
//   IN, LOAD(x, n)             the values' type, and the conversion to EDGE or, without edges, to the bin's number
//   EDGES, EDGE, LOAD_EDGE     their type in memory, and as they are compared. The last bin is closed.
//   WEIGHT, LOAD_WEIGHT(x, n)  their type, and the conversion to SUM
//   SUM                        the type of a row
//   SHARING                    OWN, or where the atomics are: LOCAL or GLOBAL
//   LOCAL_BINS                 for LOCAL

#include "bins/bins.h"

#define OWN 0
#define LOCAL 1
#define GLOBAL 2

// Negative if the value has no bin.
INLINE idx bin_of(const Params p, const IN element, global const uchar *edges)
{
#ifdef EDGES
#define EDGE_AT(k) LOAD_EDGE(((global const EDGES *)edges)[(k) * p.edge_stride], 1)
    const EDGE x = LOAD(element, 1);
    if (!(x >= EDGE_AT(0) && x <= EDGE_AT(p.bins))) return -1;
    idx bin = 0;
    for (idx left = p.bins; left > 1; left -= left / 2)
        bin += EDGE_AT(bin + left / 2) <= x ? left / 2 : 0;
    return bin;
#else
    const long x = LOAD(element, 1);
    return x < 0 || x >= p.bins ? -1 : x;
#endif
}

KERNEL bins_tally(const Params p, OPERAND(values), OPERAND(edges), OPERAND(weights), OPERAND(rows))
{
    const idx worker = get_global_id(0), end = min(worker * p.start + p.reach, p.size);
    global SUM *row = FIRST(SUM, rows) + (SHARING == OWN ? worker : (idx)get_group_id(0) % p.rows) * p.bins;
#if SHARING == LOCAL
    local uint counts[LOCAL_BINS];
    for (int bin = get_local_id(0); bin < p.bins; bin += GROUP) counts[bin] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
#endif

    if (worker < p.workers)
        for (idx at = worker * p.start; at < end; at += p.step) {
            const idx bin = bin_of(p, FIRST(IN, values)[at * p.value_stride], FIRST(uchar, edges));
            if (bin < 0) continue;
#if SHARING == LOCAL
            atomic_inc(counts + bin);
#elif SHARING == GLOBAL
            atomic_inc(row + bin);
#elif defined(WEIGHT)
            const WEIGHT weight = FIRST(WEIGHT, weights)[at * p.weight_stride];
            row[bin] += LOAD_WEIGHT(weight, 1);
#else
            row[bin]++;
#endif
        }

#if SHARING == LOCAL
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int bin = get_local_id(0); bin < p.bins; bin += GROUP)
        if (counts[bin]) atomic_add(row + bin, counts[bin]);
#endif
}
