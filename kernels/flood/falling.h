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

// What LANES cells would fall to, by the neighbours from number `first` on.
INLINE States lowered(Fields *f, const idx at, const int first, const int count)
{
    States least = READ(f->VALUES, at);
    const Keys guides = READ(f->GUIDES, at);
    EACH(k, 0, count) {
        const idx from = at - f->offsets[first + k];
        least = min(least, offers(READ(f->VALUES, from), READ(f->GUIDES, from), guides));
    }
    return least;
}

INLINE bool may_pull(Fields *f, const idx at)
{
    return ANY(lowered(f, at, 0, 2 * HALVES(f)) < READ(f->VALUES, at));
}
