// The order in which cells are flooded, as docs/watershed.md defines it.
//
// Macros
//   HISTORY  how many plateaus on the way back are compared

// Both have their links and roots, and so have all cells on their ways back.
INLINE bool precedes(Fields *f, const idx one, const idx other)
{
    idx a = one, b = other;
    for (int back = 0; back < HISTORY && a != b; back++) {
        if (!a || !b) return !a;
        if (f->level[a] != f->level[b]) return f->level[a] < f->level[b];
        if (f->steps[a] != f->steps[b]) return f->steps[a] < f->steps[b];
        a = f->link[a], b = f->link[b];
    }
    return f->root[one] < f->root[other];
}
