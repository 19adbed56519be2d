// Fills the table of claims.h, which starts out UNCLAIMED. A step enters one index.
//
// Macros: those of map.h, and
//   POSITION  the type of the positions, which are contiguous

#include "map/map.h"
#include "map/claims.h"

KERNEL map_claim(const Params p, TABLE(Axis) table, OPERAND(positions), OPERAND(claims))
{
    global const POSITION *positions = FIRST(POSITION, positions);
    volatile global int *claims = FIRST(int, claims);
    FOR_EACH_OWN_TASK(task, p) {
        const idx start = locate(table + 3, task).at[AT_ROW], end = min(start + p.reach, p.length);
        for (idx at = start; at < end; at += p.spacing) {
            const POSITION position = positions[at];
            if (position < 0 || position >= p.positions) continue;
            for (uint slot = first_slot(p, position);; slot = next_slot(p, slot)) {
                const int holder = atomic_cmpxchg(claims + slot, UNCLAIMED, (int)at);
                if (holder == UNCLAIMED) break;
                if (positions[holder] != position) continue;
                atomic_max(claims + slot, (int)at);
                break;
            }
        }
    }
}
