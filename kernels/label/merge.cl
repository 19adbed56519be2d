// Joins runs that touch, in two launches. With p.linking, each run takes an earlier one as its parent, which
// needs no atomics, and a word that has other contacts too is noted as pending. The second launch unites those.
//
// Macros
//   AXES  entries in the table of axes

#define OWN_PARAMS idx neighbours, linking;

#include "label/label.h"

// An earlier neighbour: how far back it lies, and as bits the axes at whose start or end there is none. If the
// neighbour beside it in the same column counts too, it only matters where two runs meet at their corners.
typedef struct { idx distance, starts, ends, corner; } Neighbour;
#define LEFT 1
#define RIGHT 2

INLINE void unite(global uint *parents, uint a, uint b)
{
    while (true) {
        a = root_of(parents, a), b = root_of(parents, b);
        if (a == b) return;
        const uint low = min(a, b), high = max(a, b);
        a = atomic_cmpxchg(parents + high, high, low), b = low;
        if (a == high) return;
    }
}

KERNEL label_merge(
    const Params p, TABLE(Axis) axes, TABLE(Neighbour) neighbours, OPERAND(in), FOREST, OPERAND(pending))
{
    OPEN_FOREST
    for (idx w = FIRST_WORD; w < END_WORD; w++) {
        if (!p.linking && !FIRST(uchar, pending)[w]) continue;
        const Word word = f.words[w];
        const uint first = first_run(p, f, w, word);
        uint linked = 0, is_pending = 0;  // a bit for each run that starts here
        uint2 edges[AXES];
        UNROLL for (int k = 0; k < AXES; k++) edges[k] = word.BITS ? edges_of(axes[1 + k], w) : 0;

        for (int n = 0; word.BITS && n < p.neighbours; n++) {
            const Neighbour neighbour = neighbours[n];
            const idx at = 32 * w - neighbour.distance, v = at >> 5;
            uint contacts = neighbour.corner == LEFT ? word.STARTS : neighbour.corner ? word.ENDS : word.BITS;
            UNROLL for (int k = 0; k < AXES; k++)
                contacts &= ~((neighbour.starts >> k & 1 ? edges[k].x : 0) | (neighbour.ends >> k & 1 ? edges[k].y : 0));
            if (!contacts) continue;

            const Word low = v >= 0 ? f.words[v] : 0, high = f.words[v + 1];
            const uint shift = at & 31;
            const Word other = low >> shift | high << 1 << (31 - shift);
            contacts &= neighbour.corner == LEFT ? other.ENDS
                        : neighbour.corner       ? other.STARTS
                                                 : other.BITS & (word.STARTS | other.STARTS);
            if (!contacts) continue;

            const uint others = v >= 0 ? first_run(p, f, v, low) + popcount(low.STARTS & ((1u << shift) - 1)) : 0;
            for (; contacts; contacts &= contacts - 1) {
                const uint upto = through_lowest(contacts);
#ifdef VALUE_OF
                global const VALUE_OF *here = FIRST(VALUE_OF, in) + 32 * w + (popcount(upto) - 1);
                if (here[0] != here[-neighbour.distance]) continue;
#endif
                const int own = popcount(word.STARTS & upto) - 1;
                const uint partner = others + popcount(other.STARTS & upto) - 1;
                if (own >= 0 && !(linked >> own & 1)) {
                    linked |= 1u << own;
                    if (p.linking) f.parents[first + own] = partner;
                } else if (p.linking) {
                    is_pending = 1;
                } else {
                    unite(f.parents, first + own, partner);
                }
            }
        }
        if (!p.linking) continue;
        FIRST(uchar, pending)[w] = is_pending;
        for (uint alone = BELOW(popcount(word.STARTS)) & ~linked; alone; alone &= alone - 1) {
            const uint run = first + popcount(through_lowest(alone)) - 1;
            f.parents[run] = run;
        }
    }
}
