// Each count becomes the sum of that digit's counts in the earlier pieces. A work-group takes p.width digits of a
// line, and a work-item one of those in a stretch of the pieces. In the first pass, the line's first work-group
// also chooses its route.

#include "radix/radix.h"

#define AHEAD 8  // loads in flight

INLINE Route route_of(const Params p, const Survey survey)
{
    Route route = {0, 0};
    for (int pass = p.first_pass; pass <= p.last_pass; pass++) {
        if (!digit_of(survey.varying, pass)) continue;
        route.passes |= 1u << pass;
        if ((survey.highest >> 8 * pass) - (survey.lowest >> 8 * pass) < DIGITS) {
            route.first_digit = digit_of(survey.lowest, pass);
            break;
        }
    }
    if (!route.passes) route.passes = 1u << p.first_pass;  // equal keys still have to reach the result
    return route;
}

KERNEL radix_scan(const Params p, OPERAND(surveys), OPERAND(routes), OPERAND(counts))
{
    local idx sums[GROUP];
    local Survey all[GROUP];
    const int me = get_local_id(0), width = p.width, stretches = GROUP / width, stretch = me / width;
    idx part = get_group_id(0);
    const idx line = fast_divmod(&part, p.lines), share = (p.pieces + stretches - 1) / stretches;
    const bool surveying = p.pass == p.first_pass;
    const bool needed = surveying || is_needed(p, FIRST(Route, routes)[line]);
    const idx begin = stretch * share, end = needed ? min(begin + share, p.pieces) : 0;
    global idx *column = FIRST(idx, counts) + piece_row(p, line, 0) + part * width + me % width;

    idx sum = 0;
    for (idx piece = begin; piece < end; piece += AHEAD) {
        UNROLL for (int k = 0; k < AHEAD; k++) sum += piece + k < end ? column[(piece + k) * DIGITS] : 0;
    }
    sums[me] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    sum = 0;
    for (int other = me - width; other >= 0; other -= width) sum += sums[other];
    for (idx piece = begin; piece < end; piece += AHEAD) {
        idx counts[AHEAD];
        UNROLL for (int k = 0; k < AHEAD; k++) counts[k] = piece + k < end ? column[(piece + k) * DIGITS] : 0;
        UNROLL for (int k = 0; k < AHEAD; k++) {
            if (piece + k < end) column[(piece + k) * DIGITS] = sum;
            sum += counts[k];
        }
    }
    if (stretch == stretches - 1) column[p.pieces * DIGITS] = sum;

    if (surveying && part == 0) {
        global const Survey *surveys = FIRST(Survey, surveys) + line * p.pieces;
        Survey survey = surveys[0];
        for (idx piece = me; piece < p.pieces; piece += GROUP) survey = joint_survey(survey, surveys[piece]);
        survey = survey_of_group(all, survey);
        if (me == 0) FIRST(Route, routes)[line] = route_of(p, survey);
    }
}
