// Adds up in each root's entry of `values` the elements of its component that count, until they exceed p.limit:
// the seeds if p.seeded, all if p.whole, and those on the edges of the axes in the table.

#define OWN_PARAMS idx seeded, whole; Bits limit;

#include "label/label.h"

KERNEL label_weigh(const Params p, TABLE(Axis) axes, OPERAND(seeds), FOREST, OPERAND(values))
{
    OPEN_FOREST
    for (idx w = FIRST_WORD; w < END_WORD; w++) {
        const Word word = f.words[w];
        if (!word.BITS) continue;
        uint rest = p.seeded ? truths_of(p, FIRST(uchar, seeds), w) : -(uint)p.whole, run;
        for (int k = 1; k <= axes[0].size.value; k++) {
            const uint2 edges = edges_of(axes[k], w);
            rest |= edges.x | edges.y;
        }
        for (rest &= word.BITS; rest;) {
            const uint piece = next_piece(word, first_run(p, f, w, word), &rest, &run);
            global uint *weight = FIRST(uint, values) + f.parents[run];
            if (PEEK(weight) <= VALUE(uint, p.limit)) atomic_add(weight, popcount(piece));
        }
    }
}
