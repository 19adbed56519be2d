// Gather and scatter. A step moves one word between its place in the `dense` array and the place in the
// `sparse` one that a position picks. Positions count the points of the third index space, the indexed
// axes. One that is out of range moves nothing, whatever the host has checked.
//
// Macros: those of map.h, and
//   UNIT      what offsets count
//   PARTS     units in a word
//   POSITION  the type of the positions
//   ONE_AXIS  whether the indexed axes are one
//   SCATTER   0: from sparse to dense; 1: the other way
//   CLAIMED   whether to write only for the indices that claims.h holds

#define AT_DENSE 0
#define AT_SPARSE 1
#define AT_INDEX 2

#include "map/map.h"
#include "map/claims.h"

typedef struct { UNIT parts[PARTS]; } Word;

INLINE bool wins(const Params p, global const int *claims, global const POSITION *positions, const idx index)
{
    uint slot = first_slot(p, positions[index]);
    while (claims[slot] != UNCLAIMED && positions[claims[slot]] != positions[index]) slot = next_slot(p, slot);
    return claims[slot] == index;
}

KERNEL map_indexed(const Params p, TABLE(Axis) table, OPERAND(dense), OPERAND(sparse), OPERAND(positions),
                   OPERAND(claims))
{
    global UNIT *from = SCATTER ? FIRST(UNIT, dense) : FIRST(UNIT, sparse);
    global UNIT *to = SCATTER ? FIRST(UNIT, sparse) : FIRST(UNIT, dense);
    global const POSITION *positions = FIRST(POSITION, positions);
    global const Axis *indexed = next_space(table + 3);
    const Axis inner = table[1], outer = table[2];
    const idx stride = ONE_AXIS ? indexed[1].stride[AT_SPARSE] : 0;

    FOR_EACH_OWN_TASK(task, p) {
        const Point point = locate(table + 3, task);
        const idx end = min(point.at[AT_ROW] + p.reach, p.length);
        for (idx at = point.at[AT_ROW]; at < end; at += STEPS * p.spacing) {
            Word words[STEPS];
            idx targets[STEPS];
            bool moved[STEPS];
            UNROLL for (int step = 0; step < STEPS; step++) {
                moved[step] = false;
                if (at + step * p.spacing >= end) continue;
                const Place place = place_of(inner, at + step * p.spacing);
                const idx index = FORM(AT_INDEX, place), dense = FORM(AT_DENSE, place);
                const POSITION position = positions[index];
                if (position < 0 || position >= p.positions) continue;
                if (CLAIMED && !wins(p, FIRST(int, claims), positions, index)) continue;
                const idx sparse = FORM(AT_SPARSE, place)
                                   + (ONE_AXIS ? position * stride : locate(indexed, position).at[AT_SPARSE]);
                words[step] = *(global const Word *)(from + (SCATTER ? dense : sparse));
                targets[step] = SCATTER ? sparse : dense;
                moved[step] = true;
            }
            UNROLL for (int step = 0; step < STEPS; step++)
                if (moved[step]) *(global Word *)(to + targets[step]) = words[step];
        }
    }
}
