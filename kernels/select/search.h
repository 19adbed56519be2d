// The state of the search in one line, and the steps between two passes. All work-items take them together.
//
// Macros
//   TARGETS  a bound on p.targets, at least 2
//   BINS     a bound on the cells of a pass

typedef struct {
    Key low, span;    // its range is from low to low + span; it is found when that is one key
    idx rank, size;   // its place among the keys in the range, and their number
    int slot;         // in the result
    int cell, shift;  // the range's first cell, and the bits of a key that the cells do not tell apart
} Target;

typedef struct __attribute__((aligned(16))) { Key low, span; int cell, shift; } Range;

typedef struct {
    Range ranges[TARGETS];  // the distinct ones that are still open, in order
    Key lows[TARGETS];      // theirs, packed for a bisection
    Target targets[TARGETS];  // in order
    uidx counts[BINS];
    uidx before[GROUP], blocks[(GROUP + 15) / 16];  // of `accumulate`
    idx survivors;          // the keys in the open ranges
    int open, cells;        // how many there are of each
    int coarse;             // whether any cell has several keys
    uint kept, below, spoiled;  // what a pass has met
    uint marks[4];              // of `extremes_of`
} Search;

// Sorts the places into the targets.
INLINE void take_places(const Params p, SHARED Search *s, global const long *places)
{
    IN_TURNS(slot, p.targets) s->counts[slot] = places[slot * p.place_stride];
    SYNC();
    IN_TURNS(slot, p.targets) {
        const uidx place = s->counts[slot];
        int t = 0;
        for (int k = 0; k < p.targets; k++) t += s->counts[k] < place + (k < slot);
        s->targets[t].rank = place;
        s->targets[t].slot = slot;
    }
    SYNC();
}

// Shares the cells out among the ranges of the first `count` targets, and clears them.
INLINE void open_ranges(const Params p, SHARED Search *s, const int count)
{
    if (ME == 0) {
        int open = 0, coarse = 0;
        idx survivors = 0;
        for (int t = 0; t < count; t++)
            open += s->targets[t].span && (!t || s->targets[t].low != s->targets[t - 1].low);
        const int bits = p.bin_bits - (32 - clz(max(open, 1) - 1));
        Range range = {0, 0, 0, 0};
        int cells = 0;
        open = 0;
        for (int t = 0; t < count; t++) {
            const Key low = s->targets[t].low, span = s->targets[t].span;
            if (span && (!open || low != range.low)) {
                range.low = low;
                range.span = span;
                range.cell = cells;
                range.shift = max((int)(8 * sizeof(Key) - clz(span)) - bits, 0);
                cells += (int)(span >> range.shift) + 1;
                coarse |= range.shift;
                survivors += s->targets[t].size;
                s->lows[open] = low;
                s->ranges[open++] = range;
            }
            s->targets[t].cell = range.cell;
            s->targets[t].shift = range.shift;
        }
        s->open = open;
        s->cells = cells;
        s->coarse = coarse;
        s->survivors = survivors;
        s->kept = s->below = s->spoiled = 0;
    }
    SYNC();
    for (int k = ME, cells = s->cells; k < cells; k += GROUP) s->counts[k] = 0;
    SYNC();
}

// Turns the counts into running totals within each work-item's share. It returns the bits of a share's length.
INLINE int accumulate(SHARED Search *s, const int cells)
{
    const int bits = 32 - clz(max(cells - 1, 0) / GROUP);
    uidx sum = 0;
    for (int k = ME << bits, end = min(cells, (ME + 1) << bits); k < end; k++) s->counts[k] = sum += s->counts[k];
#if GROUP == 1
    s->before[0] = 0;
#else
    s->before[ME] = sum;
    SYNC();
    uidx before = 0;
    UNROLL for (int k = 0; k < 15; k++) before += k < ME % 16 ? s->before[ME / 16 * 16 + k] : 0;
    if (ME % 16 == 15) s->blocks[ME / 16] = before + sum;
    SYNC();
    UNROLL for (int k = 0; k < GROUP / 16 - 1; k++) before += k < ME / 16 ? s->blocks[k] : 0;
    s->before[ME] = before;
    SYNC();
#endif
    return bits;
}

// The keys in the cells before this one.
INLINE idx keys_before(SHARED const Search *s, const int bits, const int cell)
{
    return cell ? s->counts[cell - 1] + s->before[(cell - 1) >> bits] : 0;
}

INLINE void move_into_cell(SHARED Search *s, const int bits, SHARED Target *target)
{
    const Target old = *target;
    const idx rank = old.rank + keys_before(s, bits, old.cell);
    int cell = old.cell;
    for (int left = (int)(old.span >> old.shift) + 1; left > 1; left -= left / 2)
        cell += keys_before(s, bits, cell + left / 2) <= rank ? left / 2 : 0;
    const Key skipped = (Key)(cell - old.cell) << old.shift;
    const idx before = keys_before(s, bits, cell);
    target->low = old.low + skipped;
    target->span = min(old.span - skipped, ((Key)1 << old.shift) - 1);
    target->rank = rank - before;
    target->size = keys_before(s, bits, cell + 1) - before;
}

INLINE void put_results(const Params p, SHARED const Search *s, global Element *out)
{
    IN_TURNS(t, p.targets) out[s->targets[t].slot * p.out_stride] = ELEMENT_OF(s->targets[t].low);
}
