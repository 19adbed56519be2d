// What a rule needs to start from. A work-item owns runs of LANES cells, walls included.
//
// Macros
//   ROOTS  0: a cell with a lower neighbour gets 1 step.
//          1: a cell waits for a neighbour of least level and steps. A marker's link, which held its root, gets 0.

#include "flood/flood.h"

KERNEL flood_prepare(const Params p, TABLE(idx) offsets, OPERAND(state))
{
    Fields f;
    open_fields(&f, p, offsets, FIRST(uchar, state));
    FOR_EACH_OWN_TASK(task, p) {
        const idx at = p.margin + task * LANES;
        const Positions own = READ(f.steps, at);
        Keys level = READ(f.level, at);
#if ROOTS
        Positions steps = FAR, offset = 0, root = LONE;
        EACH_NEIGHBOUR(k, &f) {
            const Keys its_level = READ(f.level, at - f.offsets[k]);
            const Positions read = READ(f.steps, at - f.offsets[k]), its_steps = read < 0 ? (Positions)FAR : read;
            const Positions by_level = WHERE(its_level < level) ? (Positions)-1 : (Positions)1;
            const Positions later = WHERE(its_level == level) ? its_steps - steps : by_level;
            root = later < 0 ? (Positions)LONE : later == 0 ? (Positions)TIED : root;
            steps = later < 0 ? its_steps : steps, level = min(level, its_level);
            offset = later < 0 ? (Positions)f.offsets[k] : offset;
        }
        const POSITION lanes[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
        const Positions marker = READ(f.link, at), first = (POSITION)at + VLOAD(LANES)(0, lanes) - offset;
        const Positions awaited = own < 0 ? (Positions)0 : own == FAR ? (Positions)0 : first;
        WRITE(f.link, at, marker >= 0 ? (Positions)0 : ~awaited);
        WRITE(f.root, at, marker >= 0 ? marker : root);
#else
        Keys least = level;
        EACH_NEIGHBOUR(k, &f) least = min(least, READ(f.level, at - f.offsets[k]));
        WRITE(f.steps, at, WHERE(least < level) ? min(own, (Positions)1) : own);
#endif
    }
}
