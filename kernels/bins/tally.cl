// Counts each value in its bin, in a row that starts out zero. A work-group takes a stretch of the values. It has a
// row of its own, or shares one through atomics after counting in local memory: all bins, or those that come first.
//
// Macros
//   IN, LOAD(x, n)          the values' type, and the conversion to EDGE or, without edges, to the bin's number
//   EDGES, EDGE, LOAD_EDGE  their type in memory, and as they are compared. The last bin is closed.
//   LINE                    if the bins are in lines: the type of each value's, which is negative for none
//   SHARING                 OWN; or LOCAL if all bins fit local memory, and else GLOBAL
//   LOCAL_BINS              words of local memory, a power of two
//   RACY                    whether a word that is set once, by an atomic, may be read plainly

#include "bins/bins.h"

#define OWN 0
#define LOCAL 1
#define GLOBAL 2

#define CACHED (LOCAL_BINS / 2)
#define AT_ONCE (SHARING == OWN ? 16 : 4)

#ifdef EDGES
#define EDGE_AT(k) LOAD_EDGE(((global const EDGES *)edges)[(k) * p.edge_stride], 1)
#include "bins/edges.h"
#endif

// Negative if the value has no bin.
INLINE idx bin_of(const Params p, const IN element, global const uchar *edges)
{
#ifdef EDGES
    return bin_between(p, edges, p.between_edges, LOAD(element, 1));
#else
    const long x = LOAD(element, 1);
    return x < 0 || x >= p.bins ? -1 : x;
#endif
}

#ifdef LINE
#define LINED 1
#define LINE_AT(k) (idx)FIRST(LINE, lines)[(k) * p.line_stride]
#else
#define LINED 0
#define LINE_AT(k) 0
#endif

INLINE idx cell_of(const Params p, const IN element, global const uchar *edges, const idx line)
{
    const idx bin = line < 0 ? -1 : bin_of(p, element, edges);
    return bin < 0 ? -1 : line * p.line_bins + bin;
}

KERNEL bins_tally(const Params p, OPERAND(values), OPERAND(edges), OPERAND(lines), OPERAND(rows))
{
    const idx first = (idx)get_group_id(0) * p.share, end = min(first + p.share, p.size);
    global uint *row = FIRST(uint, rows) + (idx)get_group_id(0) % p.rows * p.bins;
    global const IN *values = FIRST(IN, values);
#if SHARING != OWN
    local uint counts[LOCAL_BINS];
    volatile local uint *tags = counts + CACHED;  // GLOBAL: which bin has taken each count
    const int used = SHARING == LOCAL ? p.bins : LOCAL_BINS;
    for (int k = get_local_id(0); k < used; k += GROUP) counts[k] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
#endif

    for (idx at = first + get_local_id(0); at < end; at += AT_ONCE * GROUP) {
#if SHARING == OWN
        if (!LINED && p.value_stride == 1 && at + 16 <= end) {
            const ulong2 differs = as_ulong2(convert_char16(VLOAD(16)(0, values + at) != values[at]));
            if (!(differs.x | differs.y)) {
                const idx bin = bin_of(p, values[at], FIRST(uchar, edges));
                if (bin >= 0) row[bin] += 16;
                continue;
            }
        }
#pragma clang loop vectorize(disable)
        for (idx k = at; k < min(at + 16, end); k++) {
            const idx bin = cell_of(p, values[k * p.value_stride], FIRST(uchar, edges), LINE_AT(k));
            if (bin >= 0) row[bin]++;
        }
#else
        IN elements[AT_ONCE];
        UNROLL for (int k = 0; k < AT_ONCE; k++) elements[k] = values[min(at + k * GROUP, end - 1) * p.value_stride];
        UNROLL for (int k = 0; k < AT_ONCE; k++) {
            const idx here = at + k * GROUP;
            const idx bin = here < end ? cell_of(p, elements[k], FIRST(uchar, edges), LINE_AT(here)) : -1;
            if (bin < 0) continue;
#if SHARING == LOCAL
            atomic_inc(counts + bin);
#else
            const uint line = bin & (CACHED - 1), tag = (uidx)bin / CACHED + 1;
            uint owner = RACY ? tags[line] : 0;
            if (!owner) owner = atomic_cmpxchg(tags + line, 0, tag);
            if (!owner || owner == tag) atomic_inc(counts + line);
            else atomic_inc(row + bin);
#endif
        }
#endif
    }

#if SHARING != OWN
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = get_local_id(0); k < (SHARING == LOCAL ? used : CACHED); k += GROUP)
        if (counts[k]) atomic_add(row + k + (SHARING == LOCAL ? 0 : (idx)(tags[k] - 1) * CACHED), counts[k]);
#endif
}
