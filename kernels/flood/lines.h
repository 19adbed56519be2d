// A cell is cut if a neighbour has another label when it is flooded: a marker, or an earlier cell that is not cut.
//
// Macros
//   LABEL  the bits of a marker

#include "flood/order.h"

typedef char State;

// Of a cell that has a root, and any other.
INLINE bool differ(Fields *f, const idx cell, const idx other)
{
    const POSITION a = f->root[cell], b = f->root[other];
    global const LABEL *labels = (global const LABEL *)f->markers;
    return a != b && b >= 0 && labels[a] != labels[b];
}

INLINE bool pull(Fields *f, const idx at, State *state)
{
    if (f->cut[at] >= 0 || f->root[at] < 0) return false;
    bool is_cut = false, waits = false;
    EACH_LISTED(k, f) {
        const idx cell = at - f->listed[k];
        if (!differ(f, at, cell)) continue;
        if (precedes(f, cell, at))
            is_cut |= f->cut[cell] == 0, waits |= f->cut[cell] < 0;
        else
            is_cut |= f->link[cell] == 0 && f->steps[cell] == 1;
    }
    *state = is_cut;
    return is_cut || !waits;
}

INLINE void commit(Fields *f, const idx at, const State state) { f->cut[at] = state; }
INLINE bool take(Fields *f, const idx from, const idx to, State *state) { return pull(f, to, state); }

INLINE bool reaches(Fields *f, const idx from, const idx to)
{
    return f->cut[to] < 0 && f->cut[from] >= 0 && differ(f, from, to);
}

// No cell asks whether one is cut that has only neighbours of its own root.
INLINE bool may_pull(Fields *f, const idx at)
{
    const Positions roots = READ(f->root, at);
    Positions others = 0;
    EACH_NEIGHBOUR(k, f)
        others |= (roots ^ READ(f->root, at - f->offsets[k])) | (roots ^ READ(f->root, at + f->offsets[k]));
    return ANY(others != 0);
}
