// A rule under which a cell's value falls to the least that a neighbour offers. Its guide does not change.

INLINE bool pull(Fields *f, const idx at, State *state)
{
    const State own = f->VALUES[at];
    const KEY guide = f->GUIDES[at];
    if (is_final(own, guide)) return false;
    State least = own;
    EACH_NEIGHBOUR(k, f) {
        const idx from = at - f->offsets[k];
        least = min(least, offer(f->VALUES[from], f->GUIDES[from], guide));
    }
    *state = least;
    return least < own;
}

INLINE void commit(Fields *f, const idx at, const State state) { f->VALUES[at] = state; }

INLINE bool take(Fields *f, const idx from, const idx to, State *state)
{
    *state = offer(f->VALUES[from], f->GUIDES[from], f->GUIDES[to]);
    return true;
}

INLINE bool reaches(Fields *f, const idx from, const idx to)
{
    return offer(f->VALUES[from], f->GUIDES[from], f->GUIDES[to]) < f->VALUES[to];
}
