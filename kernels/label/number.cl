// Gives each root its label in `values`. `totals` has the roots before each block.

#include "label/label.h"

KERNEL label_number(const Params p, FOREST, OPERAND(values), OPERAND(totals))
{
    OPEN_FOREST
    local uint room[2 * GROUP];
    uint label = FIRST(uint, totals)[get_group_id(0)], roots = 0;
    if (label == FIRST(uint, totals)[get_group_id(0) + 1]) return;
    const uint2 runs = own_runs(p, f);
    for (uint run = runs.x; GROUP > 1 && run < runs.y; run++) roots += f.parents[run] == run;
    label += scanned(roots, room).x;
    for (uint run = runs.x; run < runs.y; run++)
        if (f.parents[run] == run) FIRST(uint, values)[run] = ++label;
}
