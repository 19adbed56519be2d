// One pass of a search in long lines. A work-group takes a piece of one. It first moves the targets by the totals of
// the pass before, as all the line's other groups do, and then adds its counts to the new totals. The last launch has
// one group for each line, and only writes the result.
//
// A piece tries to keep its elements that lie in the open ranges. Once they have fitted, it reads only those.

#define OWN_PARAMS idx number, last, piece, room;  /* passes are numbered from 0 */

#include "select/select.h"

#define KEPT global

#include "select/search.h"
#include "select/sweep.h"
#include "select/passes.h"

INLINE void add_to(global uidx *total, const uint count)
{
    global uint *words = (global uint *)total;
    if (sizeof(uidx) == 4)
        atomic_add(words, count);
    else if (atomic_add(words, count) > UINT_MAX - count)
        atomic_inc(words + 1);
}

// The first range was a guess. A target outside it gets all keys on that side, which no piece has kept.
INLINE bool is_missed(SHARED Target *target, const idx below, const idx within)
{
    const idx rank = target->rank - below;
    if (rank < 0) {
        target->span = target->low - 1;
        target->low = 0;
    } else if (rank >= within) {
        target->low += target->span + 1;
        target->span = HIGHEST - target->low;
        target->rank = rank - within;
    } else {
        target->rank = rank;
    }
    return rank < 0 || rank >= within;
}

// Returns whether what the pieces have kept is of no use.
INLINE bool move_targets(const Params p, SHARED Search *s, global const Target *state, global const Totals *totals)
{
    const int cells = p.number ? totals->cells : 0;
    const idx lowest = state[0].rank, highest = state[p.targets - 1].rank;
    const idx below = p.number == 1 ? totals->below : 0;
    const bool spoiled = p.number == 1 && totals->spoiled;
    IN_TURNS(t, p.targets) s->targets[t] = state[t];
#pragma unroll 8
    for (int k = ME; k < cells; k += GROUP) s->counts[k] = totals->counts[k];
    SYNC();
    const int bits = accumulate(s, cells);
    const idx within = keys_before(s, bits, cells);
    IN_TURNS(t, p.number ? p.targets : 0) {
        SHARED Target *target = s->targets + t;
        if (spoiled) {
            target->low = QUIET_NAN;
            target->span = 0;
        } else if (target->span && !(p.number == 1 && is_missed(target, below, within))) {
            move_into_cell(s, bits, target);
        }
    }
    SYNC();
    return !p.number || (p.number == 1 && (lowest < below || highest >= below + within));
}

KERNEL select_pieces(const Params p, TABLE(Axis) lines, OPERAND(in), OPERAND(states), OPERAND(totals), OPERAND(kept),
                     OPERAND(sizes), OPERAND(out))
{
    SHARED Search search;
    FOR_EACH_TASK(task, p) {
        idx piece = task;
        const idx line = fast_divmod(&piece, p.lines);
        const Point origin = locate(lines, line);
        const uint earlier = p.number ? FIRST(uint, sizes)[task] : 0;
        const bool anew = move_targets(p, &search, STATE(p.number), TOTALS(p.number + 2)) || earlier > p.room;
        open_ranges(p, &search, p.targets);
        if (p.last) {
            put_results(p, &search, FIRST(Element, out) + origin.at[OUT]);
        } else if (piece == 0) {
            IN_TURNS(t, p.targets) STATE(p.number + 1)[t] = search.targets[t];
            if (search.coarse || !p.number) clear(p, TOTALS(p.number + 1));
        }

        global Element *kept = FIRST(Element, kept) + task * p.room;
        global const Element *own = FIRST(Element, in) + origin.at[IN] + piece * p.piece;
        const idx size = anew ? min(p.piece, p.length - piece * p.piece) : earlier;
        const uint room = anew && search.coarse ? p.room : 0;
        const Seen seen = sweep(p, &search, anew ? own : kept, search.open ? size : 0, true, kept, room);
        if (!p.number) (void)ADD(&search.below, seen.below);
        global Totals *totals = TOTALS(p.number);
        if (!p.number && p.spoils && seen.highest > LAST_NUMBER) (void)ADD(&search.spoiled, 1);
#if GROUP > 1
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
#endif

        for (int k = ME, cells = search.cells; k < cells; k += GROUP)
            if (search.counts[k]) add_to(totals->counts + k, search.counts[k]);
        if (ME == 0) {
            if (piece == 0) totals->cells = search.cells;
            if (search.below) add_to(&totals->below, search.below);
            if (search.spoiled) atomic_or((global uint *)&totals->spoiled, 1);
            if (anew) FIRST(uint, sizes)[task] = room ? search.kept : UINT_MAX;
        }
    }
}
