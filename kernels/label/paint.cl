// Writes each element's label, and after the last the number of labels. A work-item makes LANES elements of type
// OUT at a time: on a GPU STEPS such vectors, a work-group apart, and on a CPU those of its words.

#include "label/label.h"

typedef VEC(uint, LANES) Lanes;

INLINE Lanes labels_at(const Params p, const Forest f, global const uint *values, const idx at)
{
    const Word word = f.words[at >> 5];
    const uint first = first_run(p, f, at >> 5, word), shift = at & 31;
    Lanes labels = 0, lane_bits;
    UNROLL for (int lane = 0; lane < LANES; lane++) LANE(uint, lane_bits, lane) = 1u << lane;
    for (uint run, rest = word.BITS & ((1u << LANES) - 1) << shift; rest;) {
        const uint piece = next_piece(word, first, &rest, &run) >> shift;
        labels = select(labels, (Lanes)values[f.parents[run]], (lane_bits & piece) != 0);
    }
    return labels;
}

KERNEL label_paint(const Params p, FOREST, OPERAND(values), OPERAND(totals), OPERAND(out))
{
    OPEN_FOREST
    global OUT *out = FIRST(OUT, out);
    if (get_global_id(0) == 0) out[p.size] = FIRST(uint, totals)[p.blocks];
#if GROUP > 1
    const idx first = ((idx)get_group_id(0) * STEPS * GROUP + get_local_id(0)) * LANES;
    UNROLL for (int step = 0; step < STEPS; step++) {
        const idx at = first + step * GROUP * LANES;
        if (at >= p.size) return;
#else
    for (idx at = 32 * FIRST_WORD; at < min(32 * END_WORD, p.size); at += LANES) {
#endif
        const Lanes labels = labels_at(p, f, FIRST(uint, values), at);
        if (at + LANES > p.size) {
            UNROLL for (int lane = 0; lane < LANES; lane++)
                if (at + lane < p.size) out[at + lane] = LANE(uint, labels, lane);
        } else if (GROUP > 1) {
            *(global VEC(OUT, LANES) *)(out + at) = TO(OUT, LANES, labels);
        } else {
            VSTORE(LANES)(TO(OUT, LANES, labels), 0, out + at);
        }
    }
}
