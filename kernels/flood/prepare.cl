// What a rule needs to start from. A work-item owns runs of LANES cells, walls included.
//
// Macros
//   ROOTS  0: a cell with a lower neighbour gets 1 step.
//          1: a cell waits for a neighbour of least level and steps. A marker's link, which held its root, gets 0.

#include "flood/flood.h"

#define READ(field, at) VLOAD(LANES)(0, f.field + (at))
#define WRITE(field, at, value) VSTORE(LANES)(value, 0, f.field + (at))
#define WHERE(condition) TO(POSITION, LANES, condition)
typedef VEC(KEY, LANES) Keys;
typedef VEC(POSITION, LANES) Positions;

KERNEL flood_prepare(const Params p, TABLE(idx) offsets, OPERAND(state))
{
    Fields f;
    open_fields(&f, p, offsets, FIRST(uchar, state));
    FOR_EACH_OWN_TASK(task, p) {
        const idx at = p.margin + task * LANES;
        const Positions own = READ(steps, at);
        Keys level = READ(level, at);
#if ROOTS
        Positions steps = FAR, offset = 0, root = LONE;
        EACH_NEIGHBOUR(k, &f) {
            const Keys its_level = READ(level, at - f.offsets[k]);
            const Positions read = READ(steps, at - f.offsets[k]), its_steps = read < 0 ? (Positions)FAR : read;
            const Positions is_level = WHERE(its_level == level);
            const Positions is_first = WHERE(its_level < level) | (is_level & WHERE(its_steps < steps));
            root = is_first ? (Positions)LONE : is_level & WHERE(its_steps == steps) ? (Positions)TIED : root;
            steps = is_first ? its_steps : steps, level = min(level, its_level);
            offset = is_first ? (Positions)f.offsets[k] : offset;
        }
        const POSITION lanes[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
        const Positions marker = READ(link, at), first = (POSITION)at + VLOAD(LANES)(0, lanes) - offset;
        WRITE(link, at, marker >= 0 ? (Positions)0 : own < 0 || own == FAR ? (Positions)-1 : ~first);
        WRITE(root, at, marker >= 0 ? marker : root);
#else
        Keys least = level;
        EACH_NEIGHBOUR(k, &f) least = min(least, READ(level, at - f.offsets[k]));
        WRITE(steps, at, WHERE(least < level) ? min(own, (Positions)1) : own);
#endif
    }
}
