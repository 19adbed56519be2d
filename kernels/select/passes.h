// What the launches of a search in pieces hand on, for each line. A pass reads what the one before it wrote.

typedef struct {
    uidx counts[BINS];
    uidx below, spoiled;  // of the first pass: the keys under its range, and whether any is NaN
    uidx cells;           // that are in use
} Totals;

// A pass adds to its own totals, and clears those of the next.
#define TOTALS(pass) (FIRST(Totals, totals) + 3 * line + (pass) % 3)
#define STATE(pass) (FIRST(Target, states) + (2 * line + (pass) % 2) * p.targets)

INLINE void clear(const Params p, global Totals *totals)
{
    for (int k = ME; k < 1 << p.bin_bits; k += GROUP) totals->counts[k] = 0;
    if (ME == 0) totals->below = totals->spoiled = 0;
}
