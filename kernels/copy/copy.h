// What the copy kernels share.
//
// A copy visits an index space. Each visit starts at a point of `space` and walks along one more
// axis, whose strides are in Params.
//
// Macros
//   WINDOWS  how many coordinates are checked against a limit; a point outside any of them has
//            no source. The origin of the second index space holds the limits.
//   FILL     1: a point outside is written with `value`; 0: it is not written
//   LOOKUPS  how many coordinates index `lookup`, whose entries add to the source offset
//
// Only the first window and the first lookup may change along the walk.

#define AT_IN 0
#define AT_OUT 1
#define AT_WALK 2
#define AT_WINDOW 3
#define AT_LOOKUP (AT_WINDOW + WINDOWS)

#include "common.h"

#define LINE 64  // bytes in a cache line

typedef struct {
    idx tasks, tasks_per_group;
    idx walk_size;     // length of the walked axis
    idx walk_spacing;  // distance along it between two steps
    idx walk_steps;    // steps in one visit
    idx in_stride, out_stride, window_stride, lookup_stride;  // of one step
    idx run_bytes;     // what one step moves, where that is not a compile-time size
    Bits value;        // the fill value, repeated to 16 bytes
    OWN_PARAMS
} Params;

typedef struct {
    idx in, out, walk;
    idx window, limit;  // the first window; no limit admits a point that is outside another one
    idx lookup;         // the first lookup
} Visit;

INLINE Visit visit_of(ENTRIES(Axis) space, ENTRIES(idx) lookup, const Point point)
{
    Visit visit = {point.at[AT_IN], point.at[AT_OUT], point.at[AT_WALK], 0, 1, 0};
#if WINDOWS
    const Axis limits = *next_space(space);
    visit.window = point.at[AT_WINDOW];
    visit.limit = limits.stride[AT_WINDOW];
    UNROLL for (int form = AT_WINDOW + 1; form < AT_LOOKUP; form++)
        if ((uidx)point.at[form] >= (uidx)limits.stride[form]) visit.limit = 0;
#endif
#if LOOKUPS
    visit.lookup = point.at[AT_LOOKUP];
    UNROLL for (int form = AT_LOOKUP + 1; form < FORMS; form++) visit.in += lookup[point.at[form]];
#endif
    return visit;
}

INLINE Visit visit_at(ENTRIES(Axis) space, ENTRIES(idx) lookup, const idx flat)
{
    return visit_of(space, lookup, locate(space, flat));
}

// The source offset at step k.
INLINE idx source_at(const Params p, ENTRIES(idx) lookup, const Visit visit, const idx k)
{
    return visit.in + k * p.in_stride + (LOOKUPS ? lookup[visit.lookup + k * p.lookup_stride] : 0);
}
