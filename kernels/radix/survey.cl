// A work-group counts the digits of one piece, and finds the range of its keys. The last pieces go first, so that
// the first ones are still in the cache for a pass. Together they also clear the first half of the reports.
//
// Macros
//   ITEMS  loads in flight for each work-item

#include "radix/radix.h"

INLINE Survey with_key(const Survey survey, const Key key, const Key first)
{
    const Survey one = {key, key, key ^ first};
    return joint_survey(survey, one);
}

KERNEL radix_survey(
    const Params p, TABLE(Axis) lines, OPERAND(in), OPERAND(counts), OPERAND(surveys), OPERAND(reports))
{
    local uint tally[KEY_BYTES * DIGITS];
    local Survey all[GROUP];
    const int me = get_local_id(0), end_pass = p.first_pass + p.passes;
    idx piece = get_num_groups(0) - 1 - get_group_id(0);
    const idx line = fast_divmod(&piece, p.lines), end = min((piece + 1) * p.piece, p.length);
    global const Element *in = FIRST(Element, in) + locate(lines, line).at[IN];

    for (long at = get_global_id(0); at < (long)p.lines.value * p.tiles.value * DIGITS; at += get_global_size(0))
        FIRST(uint, reports)[at] = 0;
    for (int at = me; at < KEY_BYTES * DIGITS; at += GROUP) tally[at] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    const Key first = key_of(in[0], FLIP);
    Survey survey = {first, first, 0};
    idx at = piece * p.piece + me;
    for (; at + (ITEMS - 1) * GROUP < end; at += ITEMS * GROUP) {
        Key keys[ITEMS];
        UNROLL for (int k = 0; k < ITEMS; k++) keys[k] = key_of(in[(at + k * GROUP) * p.in_stride], FLIP);
        UNROLL for (int k = 0; k < ITEMS; k++) survey = with_key(survey, keys[k], first);
        UNROLL for (int pass = 0; pass < KEY_BYTES; pass++)
            if (pass >= p.first_pass && pass < end_pass) {
                UNROLL for (int k = 0; k < ITEMS; k++) atomic_inc(&tally[pass * DIGITS + digit_of(keys[k], pass)]);
            }
    }
    for (; at < end; at += GROUP) {
        const Key key = key_of(in[at * p.in_stride], FLIP);
        survey = with_key(survey, key, first);
        for (int pass = p.first_pass; pass < end_pass; pass++) atomic_inc(&tally[pass * DIGITS + digit_of(key, pass)]);
    }

    survey = survey_of_group(all, survey);
    if (me == 0) FIRST(Survey, surveys)[line * p.pieces + piece] = survey;
    for (int pass = p.first_pass; pass < end_pass; pass++)
        for (int digit = me; digit < DIGITS; digit += GROUP)
            FIRST(uint, counts)[counts_at(p, line, pass, piece) + digit] = tally[pass * DIGITS + digit];
}
