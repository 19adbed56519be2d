// Writes as bools the components whose weight exceeds p.limit, and the seeds if p.seeded, all inverted by p.invert.

#define OWN_PARAMS idx seeded, invert; Bits limit;

#include "label/label.h"

KERNEL label_select(const Params p, OPERAND(seeds), FOREST, OPERAND(values), OPERAND(out))
{
    OPEN_FOREST
    for (idx w = FIRST_WORD; w < END_WORD; w++) {
        const Word word = f.words[w];
        const uint first = first_run(p, f, w, word);
        uint bits = p.seeded ? truths_of(p, FIRST(uchar, seeds), w) : 0;
        for (uint run, rest = word.BITS; rest;) {
            const uint piece = next_piece(word, first, &rest, &run);
            bits |= FIRST(uint, values)[f.parents[run]] > VALUE(uint, p.limit) ? piece : 0;
        }
        bits ^= -(uint)p.invert;
        global uchar *out = FIRST(uchar, out) + 32 * w;
        if (32 * w + 32 > p.size) {
            for (int k = 0; k < p.size - 32 * w; k++) out[k] = bits >> k & 1;
            continue;
        }
        const uint8 bytes = ((uint8)bits >> (uint8)(0, 4, 8, 12, 16, 20, 24, 28) & 15) * 0x00204081u & 0x01010101u;
        ((global uint4 *)out)[0] = bytes.lo;
        ((global uint4 *)out)[1] = bytes.hi;
    }
}
