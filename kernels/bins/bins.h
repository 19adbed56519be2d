// Counting values into bins. A work-group takes a stretch of the values, and the result has 64-bit counts.
//
// Macros
//   IN, LOAD(x, n)          the values' type, and the conversion to VALUE_TYPE
//   VALUE_TYPE              the type in which they are compared with edges; without edges, an unsigned bin's number
//   EDGES, LOAD_EDGE(x, n)  their type in memory, and the same conversion. The last bin is closed.
//   FLOATING                whether VALUE_TYPE is a float
//   LINE                    if the bins are in lines: the type of each value's, which is negative for none
//   LANES, ACCESS           see access.h
//   FUSED                   fusion/fused.h. With a PROLOGUE the values are a formula.

#include "common.h"
#include "elements.h"
#include "access.h"
#ifdef FUSED
#include FUSED
#endif

typedef struct {
    idx size, share;               // values: in all, and of a work-group
    idx bins;
    idx between_edges, line_bins;  // of those bins
    idx value_stride, edge_stride, line_stride;
    idx surveys;                   // whether the greatest value follows the counts, or UINT_MAX if that is less
    idx is_extra;                  // whether this launch only clears the result, or adds it up
    idx rows, copies, pitch;       // CPU: tables of counts, copies in each, and words of a copy
    idx is_alone;
    FUSED_PARAMS
} Params;
DEFINE_GIVEN

#ifdef PROLOGUE
#define READ_LANES(at) \
    CAT(prologue, LANES)(p.fused, INPUT_INDEX(p.fused, values + (at) * STRIDE), STRIDE, LANES)
#define READ_ONE(at) prologue1(p.fused, INPUT_INDEX(p.fused, values + (at) * STRIDE), 1, 1)
#else
#define READ_LANES(at) fetch(values + (at) * STRIDE, STRIDE)
#define READ_ONE(at) values[(at) * STRIDE]
#define READ_AHEAD PREFETCH
#endif
#define STRIDE (ACCESS == SPACED ? p.value_stride : 1)

#ifdef LINE
#define LINED 1
#define LINE_AT(k) (idx)FIRST(LINE, lines)[(k) * p.line_stride]
#else
#define LINED 0
#define LINE_AT(k) 0
#endif

#ifdef EDGES
#define EDGE VALUE_TYPE
#define EDGE_AT(k) LOAD_EDGE(((global const EDGES *)edges)[(k) * p.edge_stride], 1)
#include "bins/edges.h"
#include "bins/even.h"
#define SEARCHED(x) bin_between(p, edges, p.between_edges, x)
#else
#define SEARCHED(x) ((x) < (VALUE_TYPE)p.bins ? (idx)(x) : -1)
#endif

#define SATURATED(x) (uint)min(x, (VALUE_TYPE)UINT_MAX)
