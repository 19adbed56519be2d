// What the elementwise kernels share.
//
// The elements are cut into rows. A row is the fastest axis or, where that is short, the two or three
// fastest: the first index space in the table, whose origin is 0. The second lists the tasks. A task is a
// stretch of one row, in which it takes steps p.spacing apart.
//
// Macros
//   TWO_AXES  whether a row has more than one axis
//   PERIOD    unless it is 0, the elements along all of them but the slowest ...
//   INNER     ... and along the fastest. If that is fewer, a middle axis follows the other two in the table.
//   WALKS     1, on a CPU: a task is many steps in a row; 0: it is STEPS of them
//   FLAT      whether there is one row, from offset 0, and each work-group takes a stretch of it
//   STEPS     steps whose loads are in flight at once

#define AT_ROW (FORMS - 1)  // where in its row a task starts; the other forms are those of the row's start

#include "common.h"
#include "elements.h"

typedef struct {
    idx tasks, tasks_per_group;
    idx length;     // of a row
    idx spacing;    // between the steps of a task
    idx reach;      // from a task's start to its end
    idx positions;  // for indexing: how many there are to choose from
    idx claims;     // and the size of the table of claims, a power of two
} Params;

#define THREE_AXES (INNER < PERIOD)

// A CPU's loop would widen a 32-bit offset again for each address.
#if WALKS
typedef long Along;
#else
typedef idx Along;
#endif
typedef struct { Along inner, outer; } Place;  // `inner` counts along a middle axis too

INLINE Place place_of(const Axis inner, const Along at)
{
    if (!TWO_AXES) return (Place){at, 0};
#if PERIOD
    const uidx moved = at + (WALKS ? 0 : 16 * PERIOD);  // a GPU's step may start before its row
    return (Place){moved % PERIOD, (idx)(moved / PERIOD) - (WALKS ? 0 : 16)};
#else
    idx outer = at;
    const idx within = fast_divmod(&outer, inner.size);
    return (Place){within, outer};
#endif
}

// Through a pointer, since Mesa's Rusticl 25.0 miscompiles `place = after(place)` in the loop over lanes.
INLINE void advance(Place *place, const Axis inner, const bool moves)
{
    if (!moves) return;
    const bool wraps = TWO_AXES && place->inner + 1 == (PERIOD ? PERIOD : inner.size.value);
    place->inner = wraps ? 0 : place->inner + 1;
    place->outer += wraps;
}

// A form at a place in the row. It needs the row's axes `inner`, `middle` and `outer`, and the task's `point`.
#if THREE_AXES
#define FORM(form, place)                                                         \
    (point.at[form] + (idx)((uint)(place).inner % INNER) * inner.stride[form] + \
     (idx)((uint)(place).inner / INNER) * middle.stride[form] + (place).outer * outer.stride[form])
#else
#define FORM(form, place) \
    (point.at[form] + (place).inner * inner.stride[form] + (place).outer * outer.stride[form])
#endif
