// How a tile learns where its entries go, within one launch. For each digit it reports how many entries it has, and
// later where they end. A tile adds up the reports of those before it, back to one that knows its end.
//
// A report is one word that is right whenever it is not 0, so nothing depends on the order of writes. A tile whose
// report does not come is counted again by those that need it, so no work-group needs another to make progress.
//
// Macros
//   RACY   whether a word may be read plainly while another work-item writes it
//   LOOKS  reports that a work-item asks for at once

#define COUNTED 1           // is added to a count, ...
#define PLACED (TILE + 2u)  // ... and this to an end
#define SETTLED -2

#if RACY
#define REPORT(word, value) (*(volatile global uint *)(word) = (value))
#define REPORTED(word) (*(volatile global uint *)(word))
#else
#define REPORT atomic_xchg
#define REPORTED(word) atomic_or(word, 0)
#endif

typedef struct {
    uint sum;
    int tile;  // the next one to add: -1 stands for the lower digits, and then it is SETTLED
} Lookback;

// As far as it gets. `column` has the digit's report of the line's first tile.
INLINE Lookback looked_back(const Params p, global uint *column, const uint start, Lookback look)
{
    for (int tries = 0; look.tile >= 0 && tries < p.patience;) {
        uint words[LOOKS];
        UNROLL for (int k = 0; k < LOOKS; k++)
            words[k] = k <= look.tile ? REPORTED(column + (long)look.tile * DIGITS - k * DIGITS) : 0;
        bool goes_on = true;
        UNROLL for (int k = 0; k < LOOKS; k++) {
            const bool is_placed = words[k] >= PLACED;
            if (goes_on && words[k]) {
                look.sum += words[k] - (is_placed ? PLACED : COUNTED);
                look.tile = is_placed ? SETTLED : look.tile - 1;
            }
            goes_on = goes_on && words[k] && !is_placed;
        }
        tries += !words[0];
    }
    if (look.tile == -1) look.sum += start, look.tile = SETTLED;
    return look;
}
