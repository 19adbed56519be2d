// The first step for a rank of a large footprint: a work-group copies the inputs under one tile of results, with their
// borders, into a patch. The patches are then sorted, and walk.cl finds the ranks.

#define OWN_PARAMS idx first_task, x_in, patch_width, patch_height, planes;

#include "stencil/stencil.h"

KERNEL stencil_patches(PARAMS, TABLE(Axis) tiles, TABLE(Outer) axes, OPERAND(in), OPERAND(patches) FUSED_ARGUMENTS)
{
    OPEN_FUSED(in, patches)
    const idx area = p.patch_width * p.patch_height;
    FOR_EACH_TASK(task, p) {
        const Point first = locate(tiles, p.first_task + task);
#pragma unroll 1
        for (idx plane = 0; plane < p.planes; plane++) {
            idx offset = first.at[AT_IN], column = get_local_id(0), row = 0;
            const bool inside = find_plane(p, axes, first.at[AT_Z], plane, &offset);
            global CELL *patch = FIRST(CELL, patches) + (task * p.planes + plane) * area;
            for (idx k = get_local_id(0); k < area; k += GROUP, column += GROUP) {
                if (column >= p.patch_width) {
                    row += column / p.patch_width;
                    column %= p.patch_width;
                }
                const idx x = seen_at(first.at[AT_X] + p.x_start + column, p.x_n, p.x_mode);
                const idx y = seen_at(first.at[AT_Y] + p.y_start + row, p.y_n, p.y_mode);
                global const IN *at = FIRST(IN, in) + offset + y * p.y_in + x * p.x_in;
                patch[k] = inside && (x | y) >= 0 ? cell_of(p, READ_ONE(at)) : CVAL;
            }
        }
    }
}
