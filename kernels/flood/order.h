// The order in which cells are flooded, as docs/watershed.md defines it.

// The fingerprint of a cell's whole history. With it, two equal ones need not be followed to their markers.
INLINE ulong fingerprint(Fields *f, const idx cell)
{
    ulong mixed = (f->past[cell] ^ f->level[cell]) * 0x9e3779b97f4a7c15UL;
    mixed = ((mixed ^ mixed >> 32) + f->steps[cell]) * 0xd6e8feb86659fd93UL;
    return mixed ^ mixed >> 29;
}

// Both have their links and roots, and so have all cells on their ways back.
INLINE bool precedes(Fields *f, const idx one, const idx other)
{
    idx a = one, b = other;
    for (; a && b; a = f->link[a], b = f->link[b]) {
        if (f->level[a] != f->level[b]) return f->level[a] < f->level[b];
        if (f->steps[a] != f->steps[b]) return f->steps[a] < f->steps[b];
        if (f->past[a] == f->past[b]) return f->root[one] < f->root[other];
    }
    return !a;
}
