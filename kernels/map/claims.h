// When several indices name one position, the last is to win, as in NumPy. The claims are a hash table
// of the numbers of indices, keyed by the positions that they hold. It is never more than half full,
// or else has a slot for every position.

#define UNCLAIMED (-1)

INLINE uint first_slot(const Params p, const idx position)
{
    if (p.positions <= p.claims) return position;
    return (uint)(((ulong)position * 0x9E3779B97F4A7C15UL) >> 32) & (p.claims - 1);
}

INLINE uint next_slot(const Params p, const uint slot) { return (slot + 1) & (p.claims - 1); }
