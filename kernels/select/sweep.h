// One pass over contiguous elements. It counts those in the open ranges, or keeps them, or both. They are kept in any
// order, and s->kept ends above `room` if they did not fit.
//
// Macros
//   KEPT   the address space of the kept elements
//   AHEAD  CPU: how many bytes before they are read the elements are asked for
//   LOADS  GPU: 16-byte words that a work-item asks for at once, which hold at most 32 elements

// What a pass with one open range learns besides, for each work-item.
typedef struct { uint below; Key highest; } Seen;

INLINE bool is_within(const Range range, const Key key) { return key - range.low <= range.span; }
INLINE int cell_of(const Range range, const Key key) { return range.cell + (int)((key - range.low) >> range.shift); }

// For the few elements at the ends.
INLINE void visit(const Params p, SHARED Search *s, const Element x, const bool counts, KEPT Element *kept,
                  const uint room, Seen *seen)
{
    const Key key = ORDERED(1, (WORD)x);
    int at = 0;
    for (int left = s->open; left > 1; left -= left / 2) at += s->lows[at + left / 2] <= key ? left / 2 : 0;
    const Range range = s->ranges[at];
    seen->below += key < range.low;
    seen->highest = max(seen->highest, key);
    if (is_within(range, key)) {
        if (counts) (void)ADD(s->counts + cell_of(range, key), 1);
        const uint place = room ? ADD(&s->kept, 1) : 0;
        if (place < room) kept[place] = x;
    }
}

#if GROUP == 1
#define NO_CELL 0xffffffffu

INLINE Seen sweep(const Params p, private Search *s, global const Element *from, const idx size, const bool counts,
                  KEPT Element *kept, const uint room)
{
    const Range first = s->ranges[0];
    const int open = s->open;
    Keys below = 0, highest = 0;
    uint taken = 0;
    idx at = 0;
    for (; at + BLOCK <= size; at += BLOCK) {
        Keys keys[BLOCK / LANES], found[BLOCK / LANES];
        UNROLL for (int k = 0; k < BLOCK * BITS / 8; k += 64) PREFETCH((global const uchar *)(from + at) + k + AHEAD);
        UNROLL for (int k = 0; k < BLOCK / LANES; k++) {
            keys[k] = KEYS_AT(from + at + k * LANES);
            below = TALLIED(below, keys[k] < first.low);
            highest = keys[k] > highest ? keys[k] : highest;
            found[k] = keys[k] - first.low <= first.span ? (keys[k] - first.low) >> first.shift : (Keys)NO_CELL;
        }
        for (int r = 1; r < open; r++) {
            const Range range = s->ranges[r];
            UNROLL for (int k = 0; k < BLOCK / LANES; k++) {
                const Keys offsets = keys[k] - range.low;
                found[k] = offsets <= range.span ? (offsets >> range.shift) + (Key)range.cell : found[k];
            }
        }
        uint cells[BLOCK];
        Flags halves[2] = {(Flags)0, (Flags)0}, differs = 0;
        UNROLL for (int k = 0; k < BLOCK / LANES; k++) {
            const Flags some = TO(uint, LANES, found[k]);
            VSTORE(LANES)(some, k, cells);
            halves[k * LANES / 32] |= some != NO_CELL ? lane_bits(k) : (Flags)0;
            differs |= some ^ (uint)found[0].s0;
        }
        ulong hits = mask_of(halves);

        if (room && taken <= room) {
            for (; hits; hits &= hits - 1, taken++) {
                const int k = lowest_bit(hits);
                if (counts) s->counts[cells[k]]++;
                if (taken < room) kept[taken] = from[at + k];
            }
        } else if (hits != ULONG_MAX) {
            for (; hits; hits &= hits - 1) s->counts[cells[lowest_bit(hits)]]++;
        } else if (FOLDED(EITHER, differs)) {
#pragma unroll 8
            for (int k = 0; k < BLOCK; k++) s->counts[cells[k]]++;
        } else {  // additions to one count would wait for each other
            s->counts[cells[0]] += BLOCK;
        }
    }
    s->kept = taken;
    Seen seen = {TALLY(below), FOLDED(max, highest)};
    for (; at < size; at++) visit(p, s, from[at], counts, kept, room, &seen);
    return seen;
}
#else
#define PER_WORD (128 / BITS)

INLINE Element element_in(const uint4 word, const int k)
{
    const uint parts[4] = {word.x, word.y, word.z, word.w};
    return BITS == 64 ? upsample(parts[2 * k % 4 + 1], parts[2 * k % 4]) : parts[k * BITS / 32 % 4] >> k * BITS % 32;
}

// These count the elements of a word, and return a bit for each that is in a range.
INLINE uint hits_of_one(const Params p, local Search *s, const Range range, const uint4 word, const bool counts,
                        Seen *seen)
{
    uint hits = 0;
    UNROLL for (int k = 0; k < PER_WORD; k++) {
        const Key key = ORDERED(1, (WORD)element_in(word, k));
        seen->below += key < range.low;
        seen->highest = max(seen->highest, key);
        if (is_within(range, key)) {
            if (counts) atomic_inc((local uint *)(s->counts + (int)((key - range.low) >> range.shift)));
            hits |= 1u << k;
        }
    }
    return hits;
}

INLINE uint hits_of_many(const Params p, local Search *s, const int open, const uint4 word, const bool counts)
{
    Key keys[PER_WORD];
    int at[PER_WORD];
    uint hits = 0;
    UNROLL for (int k = 0; k < PER_WORD; k++) keys[k] = ORDERED(1, (WORD)element_in(word, k)), at[k] = 0;
#pragma unroll 1
    for (int left = open; left > 1; left -= left >> 1)
        UNROLL for (int k = 0; k < PER_WORD; k++) at[k] += s->lows[at[k] + (left >> 1)] <= keys[k] ? left >> 1 : 0;
    UNROLL for (int k = 0; k < PER_WORD; k++) {
        const Range range = s->ranges[at[k]];
        if (is_within(range, keys[k])) {
            if (counts) atomic_inc((local uint *)(s->counts + cell_of(range, keys[k])));
            hits |= 1u << k;
        }
    }
    return hits;
}

INLINE Seen sweep(const Params p, local Search *s, global const Element *from, const idx size, const bool counts,
                  KEPT Element *kept, const uint room)
{
    const int head = min(size, (idx)(-(uint)(size_t)from % 16 / sizeof(Element))), open = s->open;
    const idx count = (size - head) / PER_WORD;
    global const uint4 *words = (global const uint4 *)(from + head);
    const Range first = s->ranges[0];
    Seen seen = {0, 0};
    bool keeps = room;

    for (idx at = ME; at < count; at += LOADS * GROUP) {
        uint4 loaded[LOADS];
        uint hits = 0;
        UNROLL for (int j = 0; j < LOADS; j++) loaded[j] = words[min(at + j * GROUP, count - 1)];
        if (open == 1) {
            UNROLL for (int j = 0; j < LOADS; j++)
                if (at + j * GROUP < count) hits |= hits_of_one(p, s, first, loaded[j], counts, &seen) << j * PER_WORD;
        } else {
            UNROLL for (int j = 0; j < LOADS; j++)
                if (at + j * GROUP < count) hits |= hits_of_many(p, s, open, loaded[j], counts) << j * PER_WORD;
        }
        if (keeps && hits) {
            const uint place = atomic_add(&s->kept, popcount(hits));
            KEPT Element *to = kept + min(place, room);
            keeps = place + popcount(hits) <= room;
            hits = keeps ? hits : 0;
            UNROLL for (int k = 0; k < LOADS * PER_WORD; k++)
                if (hits & 1u << k) *to++ = element_in(loaded[k / PER_WORD], k % PER_WORD);
        }
    }
    IN_TURNS(k, size - count * PER_WORD)
        visit(p, s, from[k < head ? k : k + count * PER_WORD], counts, kept, room, &seen);
    return seen;
}
#endif
