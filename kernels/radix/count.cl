// A work-group counts the digits of one piece, and notes the counts so far before each tile. The last pieces go
// first: the pass before has just written those, and the first ones are then still in the cache for the scatter.
//
// Macros: none of its own

#include "radix/radix.h"

KERNEL radix_count(
    const Params p, TABLE(Axis) lines, OPERAND(in), OPERAND(spare), OPERAND(routes), OPERAND(counts),
    OPERAND(surveys))
{
    local uint tally[DIGITS];
    local Survey all[GROUP];
    const int me = get_local_id(0);
    idx piece = get_num_groups(0) - 1 - get_group_id(0);
    const idx line = fast_divmod(&piece, p.lines), first_tile = piece * p.piece.value;
    const bool surveying = p.pass == p.first_pass;
    Route route = {1u << p.pass, 0};
    if (!surveying) route = FIRST(Route, routes)[line];
    const int done = passes_done(p, route);
    const idx end = is_needed(p, route) ? min(first_tile + p.piece.value, p.tiles) : 0;
    const idx stride = done ? 1 : p.in_stride;
    global const Element *from =
        done ? FIRST(Element, spare) + spare_at(p, line, done) : FIRST(Element, in) + locate(lines, line).at[IN];

    for (int digit = me; digit < DIGITS; digit += GROUP) tally[digit] = 0;
    const Key first = key_of(from[0], FLIP);
    Survey survey = {first, first, 0};
    for (idx tile = first_tile; tile < end; tile++) {
        const idx start = tile * TILE + me;
        const bool whole = (tile + 1) * TILE <= p.length;
        Element items[ITEMS];
        if (whole && stride == 1) {
            UNROLL for (int k = 0; k < ITEMS; k++) items[k] = (from + start)[k * GROUP];
        } else {
            UNROLL for (int k = 0; k < ITEMS; k++) items[k] = from[min(start + k * GROUP, p.length - 1) * stride];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int digit = me; digit < DIGITS; digit += GROUP)
            FIRST(idx, counts)[tile_row(p, line, tile) + digit] = tally[digit];
        barrier(CLK_LOCAL_MEM_FENCE);
        UNROLL for (int k = 0; k < ITEMS; k++) atomic_inc(&tally[digit_of(key_of(items[k], FLIP), p.pass)]);
        if (!whole && me == 0)  // the last element stood in for those after it
            atomic_sub(&tally[digit_of(key_of(from[(p.length - 1) * stride], FLIP), p.pass)], start + TILE - p.length);
        if (surveying) {
            UNROLL for (int k = 0; k < ITEMS; k++) {
                const Key key = key_of(items[k], FLIP);
                const Survey one = {key, key, key ^ first};
                survey = joint_survey(survey, one);
            }
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int digit = me; end && digit < DIGITS; digit += GROUP)
        FIRST(idx, counts)[piece_row(p, line, piece) + digit] = tally[digit];
    if (surveying) {
        survey = survey_of_group(all, survey);
        if (me == 0) FIRST(Survey, surveys)[line * p.pieces + piece] = survey;
    }
}
