// From a label to its slot: the number of its row in the table, or -1 if nobody asks for it.
//
// Macros
//   LOOKUP   RANGE   the labels are consecutive integers
//            LISTED  they are those of `index`, and a hash table has one of the places of each, plus 1
//            EDGES   `index` has the edges of bins, of which the last is closed
//   LABEL_BITS               the unsigned type of a label's size
//   LABEL, LOAD_LABEL(x, n)  the type in which labels are compared, and a label's bits as that
//   ENTRY, LOAD_ENTRY(x, n)  the type of `index` in memory, and an entry as a LABEL
//   IS_LABEL(x, label, n)    whether that conversion has kept the entry's value
//   HASHED(label)            the same ulong for equal labels

#define RANGE 0
#define LISTED 1
#define EDGES 2

#define SLOTS OPERAND(index), OPERAND(hashed)
#define OPEN_SLOTS const Slots slots = {FIRST(uchar, index), FIRST(uint, hashed)};
typedef struct { global const uchar *index; global uint *hashed; } Slots;

// Elements with one key have one slot.
#if LOOKUP == EDGES
typedef idx Key;
#define EDGE LABEL
#define EDGE_AT(k) LOAD_ENTRY(((global const ENTRY *)edges)[(k) * p.index_stride], 1)
#include "bins/edges.h"

INLINE Key key_of(const Params p, const Slots slots, const LABEL_BITS bits)
{
    return bin_between(p, slots.index, p.slots, LOAD_LABEL(bits, 1));
}
#else
typedef LABEL_BITS Key;
#define key_of(p, slots, bits) (bits)
#endif

#if LOOKUP == LISTED
#define ENTRY_AT(k) ((global const ENTRY *)slots.index)[(k) * p.index_stride]
INLINE LABEL label_at(const Params p, const Slots slots, const idx k) { return LOAD_ENTRY(ENTRY_AT(k), 1); }

INLINE uint mixed(const ulong x)
{
    const ulong spread = (x ^ x >> 32) * 0x9e3779b97f4a7c15UL;
    return (spread ^ spread >> 29) * 0xbf58476d1ce4e5b9UL >> 32;
}

// Small labels have cells of their own. After a collision each goes on in its own steps, which leave a block
// of such cells at once. With `claim`, an empty cell takes that value. At least half of the cells stay empty.
INLINE idx probe(const Params p, const Slots slots, const LABEL label, const uint claim)
{
    const ulong bits = HASHED(label);
    for (uint cell = bits > (ulong)p.hash_mask ? mixed(bits) : bits;; cell += mixed(~bits) | 1) {
        global uint *at = slots.hashed + (cell & p.hash_mask);
        const uint found = claim ? atomic_cmpxchg(at, 0, claim) : *at;
        if (!found || label_at(p, slots, found - 1) == label) return (idx)found - 1;
    }
}

INLINE idx slot_of_entry(const Params p, const Slots slots, const idx k, const uint claim)
{
    const LABEL label = label_at(p, slots, k);
    return IS_LABEL(ENTRY_AT(k), label, 1) ? probe(p, slots, label, claim) : -1;
}
#else
#define slot_of_entry(p, slots, k, claim) (k)
#endif

INLINE idx slot_of(const Params p, const Slots slots, const Key key)
{
#if LOOKUP == RANGE
    const ulong slot = (ulong)LOAD_LABEL(key, 1) - VALUE(ulong, p.first);
    return slot < (ulong)p.slots ? (idx)slot : -1;
#elif LOOKUP == LISTED
    return probe(p, slots, LOAD_LABEL(key, 1), 0);
#else
    return key;
#endif
}
