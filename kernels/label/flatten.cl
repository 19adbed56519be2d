// Makes each run's parent its root. With p.counting it counts the roots of each block, and with p.clearing it
// sets their entries in `values` to zero. Neighbouring work-items take neighbouring runs.

#define OWN_PARAMS idx counting, clearing;

#include "label/label.h"

KERNEL label_flatten(const Params p, FOREST, OPERAND(values), OPERAND(totals))
{
    OPEN_FOREST
    local uint room[2 * GROUP];
    const idx block = get_group_id(0);
    const uint first = f.before[block], count = f.before[block + 1] - first;
    uint roots = 0;
    for (uint k = get_local_id(0); k < count; k += GROUP) {
        const uint run = first + k, parent = PEEK(f.parents + run);
        if (parent == run) {
            roots++;
            if (p.clearing) FIRST(uint, values)[run] = 0;
            continue;
        }
        const uint root = root_of(f.parents, run);
        if (root != parent) LOWER(f.parents + run, root);
    }
    if (!p.counting) return;
    roots = scanned(roots, room).y;
    if (get_local_id(0) == 0) FIRST(uint, totals)[block] = roots;
}
