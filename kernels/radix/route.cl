// A work-group finds where each digit starts in one pass of a line, and the line's route: a bit for each pass
// that it needs.
//
// Keys that lie close together need no pass for their high bytes, even where those differ, as for small integers
// of both signs. The digits of the last pass then wrap round, and start from that of the lowest key.
//
// Macros
//   those of teams.h

#include "radix/radix.h"
#include "radix/teams.h"

#define AHEAD 32  // loads in flight
#define TURNED(d) ((OWN_DIGIT(d) + turn) % DIGITS)

KERNEL radix_route(const Params p, OPERAND(counts), OPERAND(surveys), OPERAND(starts), OPERAND(routes))
{
    local uint sums[SUMS];
    local Survey all[GROUP];
    idx own_pass = get_group_id(0);
    const idx line = fast_divmod(&own_pass, p.lines);
    own_pass += p.first_pass;

    global const Survey *surveys = FIRST(Survey, surveys) + line * p.pieces;
    Survey survey = surveys[0];
    for (idx piece = get_local_id(0); piece < p.pieces; piece += GROUP) survey = joint_survey(survey, surveys[piece]);
    survey = survey_of_group(all, survey);
    uint route = 0, turn = 0;
    for (int pass = p.first_pass; pass < p.first_pass + p.passes; pass++) {
        if (!digit_of(survey.varying, pass)) continue;
        route |= 1u << pass;
        if ((survey.highest >> 8 * pass) - (survey.lowest >> 8 * pass) >= DIGITS) continue;
        if (pass == own_pass) turn = digit_of(survey.lowest, pass);
        break;
    }
    if (!route) route = 1u << p.first_pass;  // equal keys still have to reach the result
    if (own_pass == p.first_pass && get_local_id(0) == 0) FIRST(uint, routes)[line] = route;

    uint lower[OWN_DIGITS], sum = 0;
    FOR_OWN_DIGITS(d) {
        global const uint *column = FIRST(uint, counts) + counts_at(p, line, own_pass, 0) + TURNED(d);
        lower[d] = sum;
        idx piece = 0;
        for (; piece + AHEAD <= p.pieces; piece += AHEAD) {
            UNROLL for (int k = 0; k < AHEAD; k++) sum += column[(piece + k) * DIGITS];
        }
        for (; piece < p.pieces; piece++) sum += column[piece * DIGITS];
    }
    sum = sum_before(sum, sums);
    FOR_OWN_DIGITS(d) FIRST(uint, starts)[starts_at(p, line, own_pass) + TURNED(d)] = sum + lower[d];
}
