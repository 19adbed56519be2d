// A work-group moves one tile. Each team ranks a stretch of it. The tile is then put in order in local memory, so
// that neighbouring work-items write neighbouring elements. Neighbouring tiles are moved at about the same time,
// and so complete each other's cache lines.
//
// Macros
//   those of teams.h
//   POSITIONS  whether the result is where each element was, or else the element

#include "radix/radix.h"
#include "radix/teams.h"

#define OWN_DIGITS (DIGITS / GROUP)  // whose counts a work-item adds up
#define FOR_OWN_DIGITS(d) for (int d = 0; d < OWN_DIGITS; d++)
#define DIGIT(x) digit_of(key_of(x, FLIP), p.pass)

// A whole tile has no branch between its steps, which can then overlap.
#define FOR_EACH_PLACE(at, step)                                                          \
    if (count == TILE) {                                                                  \
        UNROLL for (int k = 0, at = me; k < ITEMS; k++, at += GROUP) step;                \
    } else {                                                                              \
        UNROLL for (int k = 0, at = me; k < ITEMS; k++, at += GROUP) if (at < count) step; \
    }

#if POSITIONS
typedef long Result;
#else
typedef Element Result;
#endif

KERNEL radix_scatter(
    const Params p, TABLE(Axis) lines, OPERAND(in), OPERAND(spare), OPERAND(routes), OPERAND(counts),
    OPERAND(positions), OPERAND(out))
{
    local union {
        struct { uint counts[TEAMS * DIGITS], masks[BALLOTS ? 1 : TEAMS * DIGITS]; } teams;
        Element elements[TILE];
        idx positions[POSITIONS ? TILE : 1];
    } shared;
    local idx shifts[DIGITS];  // from a place in the ordered tile to that in the line
    local idx sums[SUMS];
    const int me = get_local_id(0), own_digit = me * OWN_DIGITS;
    idx tile = get_group_id(0);
    const idx line = fast_divmod(&tile, p.lines);
    const Route route = FIRST(Route, routes)[line];
    if (is_needed(p, route)) {
        const int done = passes_done(p, route), count = min(p.length - tile * TILE, (idx)TILE);
        const bool last = route.passes >> p.pass == 1;
        const Point origin = locate(lines, line);
        const idx stride = done ? 1 : p.in_stride, earlier = spare_at(p, line, done);
        global const Element *from = done ? FIRST(Element, spare) + earlier : FIRST(Element, in) + origin.at[IN];

        // A work-item's elements are TEAM apart. The last tile is filled with the highest digit, which stays behind.
        const idx first = tile * TILE + OWN_TEAM * TEAM * ITEMS + MEMBER;
        Element items[ITEMS];
        if (count == TILE && stride == 1) {
            UNROLL for (int k = 0; k < ITEMS; k++) items[k] = (from + first)[k * TEAM];
        } else {
            UNROLL for (int k = 0; k < ITEMS; k++)
                items[k] = first + k * TEAM < p.length ? from[(first + k * TEAM) * stride] : last_element(FLIP);
        }

        // Where the tile's first element with each digit belongs: after lower digits, earlier pieces and tiles.
        idx piece = tile, lower[OWN_DIGITS], before[OWN_DIGITS], sum = 0;
        fast_divmod(&piece, p.piece);
        global const idx *counts = FIRST(idx, counts);
        const int turn = last ? route.first_digit : 0;
        FOR_OWN_DIGITS(d) {
            before[d] = counts[piece_row(p, line, piece) + own_digit + d] + counts[tile_row(p, line, tile) + own_digit + d];
            lower[d] = sum;
            sum += counts[piece_row(p, line, p.pieces) + (own_digit + d + turn) % DIGITS];
        }
        local uint *const team_counts = shared.teams.counts + OWN_TEAM * DIGITS;
        local uint *const team_masks = shared.teams.masks + (BALLOTS ? 0 : OWN_TEAM * DIGITS);
        for (int k = 0; k < DIGITS / TEAM; k++) {
            team_counts[k * TEAM + MEMBER] = 0;
            if (!BALLOTS) team_masks[k * TEAM + MEMBER] = 0;
        }
        sum = sum_before(sum, sums);
        FOR_OWN_DIGITS(d) shifts[(own_digit + d + turn) % DIGITS] = sum + lower[d];

        uint places[ITEMS];  // at first a rank above the digit, which spares a register
        UNROLL for (int k = 0; k < ITEMS; k++) {
            const uint digit = DIGIT(items[k]);
            places[k] = rank_in_team(digit, team_counts, team_masks) * DIGITS + digit;
            OPAQUE_WORD(places[k]);
        }
        barrier(CLK_LOCAL_MEM_FENCE);

        uint place = 0;
        FOR_OWN_DIGITS(d) {
            UNROLL for (int team = 0; team < TEAMS; team++) place += shared.teams.counts[team * DIGITS + own_digit + d];
        }
        place = sum_before(place, sums);
        FOR_OWN_DIGITS(d) {
            shifts[own_digit + d] += before[d] - (idx)place;
            UNROLL for (int team = 0; team < TEAMS; team++) {
                const uint these = shared.teams.counts[team * DIGITS + own_digit + d];
                shared.teams.counts[team * DIGITS + own_digit + d] = place;
                place += these;
            }
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        UNROLL for (int k = 0; k < ITEMS; k++) places[k] = team_counts[places[k] % DIGITS] + places[k] / DIGITS;
        barrier(CLK_LOCAL_MEM_FENCE);
        UNROLL for (int k = 0; k < ITEMS; k++) shared.elements[places[k]] = items[k];

        const idx later = spare_at(p, line, done + 1);
        global Result *const out = FIRST(Result, out) + origin.at[OUT];
#if POSITIONS
        idx positions[ITEMS], targets[ITEMS];
        if (done) {
            global const idx *given = FIRST(idx, positions) + earlier + first;
            UNROLL for (int k = 0; k < ITEMS; k++) positions[k] = first + k * TEAM < p.length ? given[k * TEAM] : 0;
        } else {
            UNROLL for (int k = 0; k < ITEMS; k++) positions[k] = first + k * TEAM;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        UNROLL for (int k = 0, at = me; k < ITEMS; k++, at += GROUP) {
            const Element x = shared.elements[at];
            targets[k] = shifts[DIGIT(x)] + at + (last ? 0 : later);
            if (!last && at < count) FIRST(Element, spare)[targets[k]] = x;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        UNROLL for (int k = 0; k < ITEMS; k++) shared.positions[places[k]] = positions[k];
        barrier(CLK_LOCAL_MEM_FENCE);
        if (last) {
            UNROLL for (int k = 0, at = me; k < ITEMS; k++, at += GROUP) {
                const idx position = shared.positions[at];
                if (at < count && targets[k] < p.kept) out[targets[k] * p.out_stride] = position;
            }
        } else {
            FOR_EACH_PLACE(at, FIRST(idx, positions)[targets[k]] = shared.positions[at])
        }
#else
        barrier(CLK_LOCAL_MEM_FENCE);
        global Element *const to = last ? out : FIRST(Element, spare) + later;
        const idx step = last ? p.out_stride : 1;
        FOR_EACH_PLACE(at, to[(shifts[DIGIT(shared.elements[at])] + at) * step] = shared.elements[at])
#endif
    }
}
