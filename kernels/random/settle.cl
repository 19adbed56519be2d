// One work-group turns the pieces' counts into `places`: the number of results before each piece, their total, and
// then how many units the first p.count results take. That is 0 if the pieces have too few.
//
// Macros: those of tiles.h

#define OWN_PARAMS idx pieces;
#include "random/random.h"
#include "random/tiles.h"

KERNEL random_settle(
    const Params p, TABLE(Jump) jumps, STATE_ARGUMENTS, SCALAR(piece), SCALAR(span), SCALAR(threshold), OPERAND(counts),
    OPERAND(places))
{
    SHARED Tile tile;
    SHARED long sums[GROUP];
    global const long *counts = FIRST(long, counts);
    global long *places = FIRST(long, places);

    const idx share = (p.pieces + GROUP - 1) / GROUP, first = MEMBER * share, end = min(first + share, p.pieces);
    long own = 0;
    for (idx k = first; k < end; k++) own += counts[k];
    const long2 before = prefix_and_total(own, sums);
    long place = before.s0, last_piece = 0, last_place = 0;
    for (idx k = first; k < end; place += counts[k++]) {
        places[k] = place;
        if (place < p.count && p.count <= place + counts[k]) last_piece = k, last_place = place;
    }
    const bool is_short = before.s1 < p.count;
    if (MEMBER == 0) places[p.pieces] = before.s1;
    if (MEMBER == 0 && is_short) places[p.pieces + 1] = 0;

    last_piece = prefix_and_total(last_piece, sums).s1;
    last_place = prefix_and_total(last_place, sums).s1;
    Reader reader = OPEN_PIECE(last_piece);
    for (long left = is_short ? 0 : p.count - last_place; left > 0;) {
        const long start = reader.next - skipped(reader.carried);
        next_tile(&reader, &tile);
        const int accepted = accepted_in_run(reader, &tile, ULONG(span), ULONG(threshold));
        const long2 earlier = prefix_and_total(accepted, sums);
        if (earlier.s0 < left && left <= earlier.s0 + accepted) {
            int k = RUN_START(reader);
            for (int wanted = left - earlier.s0; wanted; k++)
                wanted -= is_accepted(unit_at(&tile, k), ULONG(span), ULONG(threshold));
            places[p.pieces + 1] = start + k;
        }
        left -= earlier.s1;
    }
}
