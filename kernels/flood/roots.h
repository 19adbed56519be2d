// A cell takes the root of the neighbour that is flooded first. It waits for all that tie in level and steps.

#include "flood/order.h"

typedef struct { ulong past; POSITION link, root; } State;

INLINE bool take(Fields *f, const idx from, const idx to, State *state)
{
    const KEY level = f->level[from];
    idx first = from;
    if (f->root[to] == TIED) {
        const POSITION steps = f->steps[from];
#define TIES(cell) ((cell != from) & (f->level[cell] == level) & (f->steps[cell] == steps))
        idx awaited = 0;
        EACH_NEIGHBOUR(k, f) {
            const idx cell = to - f->offsets[k];
            awaited = TIES(cell) & (f->link[cell] < 0) ? cell : awaited;
        }
        if (awaited) {
            state->link = ~awaited, state->root = TIED, state->past = 0;
            return true;
        }
        EACH_LISTED(k, f) {
            const idx cell = to - f->listed[k];
            if (TIES(cell) && precedes(f, cell, first)) first = cell;
        }
    }
    const POSITION beyond = f->link[first];
    const ulong past = f->past[first], whole = fingerprint(f, first);
    const bool is_level = level == f->level[to];
    state->link = is_level ? beyond : first, state->past = is_level ? past : whole, state->root = f->root[first];
    return true;
}

// A cell that the flood does not reach waits for cell 0, which is a wall.
INLINE bool pull(Fields *f, const idx at, State *state)
{
    const POSITION link = f->link[at];
    return link < 0 && f->link[~link] >= 0 && take(f, ~link, at, state);
}

INLINE void commit(Fields *f, const idx at, const State state)
{
    f->link[at] = state.link, f->past[at] = state.past, f->root[at] = state.root;
}

INLINE bool reaches(Fields *f, const idx from, const idx to) { return f->link[to] == ~from && f->link[from] >= 0; }

INLINE bool may_pull(Fields *f, const idx at) { return ANY(READ(f->link, at) < -1); }
