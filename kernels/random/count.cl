// How many units of each piece Lemire's method accepts.
//
// Macros: those of tiles.h

#include "random/random.h"
#include "random/tiles.h"

KERNEL random_count(
    const Params p, TABLE(Jump) jumps, STATE_ARGUMENTS, SCALAR(piece), SCALAR(span), SCALAR(threshold), OPERAND(counts))
{
    SHARED Tile tile;
    SHARED long sums[GROUP];
    FOR_EACH_TASK(task, p) {
        Reader reader = OPEN_PIECE(task);
        long own = 0;
        while (reader.next < reader.end) {
            next_tile(&reader, &tile);
            own += accepted_in_run(reader, &tile, ULONG(span), ULONG(threshold));
        }
        const long total = prefix_and_total(own, sums).s1;
        if (MEMBER == 0) FIRST(long, counts)[task] = total;
    }
}
