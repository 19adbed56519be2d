// The reverse of pack.cl. A task makes up to p.run vectors of a row, and AT_IN is the row's first word.

#define OWN_PARAMS idx run;

#include "stencil/stencil.h"

KERNEL stencil_unpack(PARAMS, TABLE(Axis) runs, OPERAND(bits), OPERAND(out) FUSED_ARGUMENTS)
{
    OPEN_FUSED(bits, out)
    FOR_EACH_OWN_TASK(task, p) {
        const Point at = locate(runs, task);
        for (idx k = 0, x = at.at[AT_X]; k < p.run && x < p.x_m; k++, x += PUT_WIDTH) {
            const uint word = (FIRST(uint, bits)[at.at[AT_IN] + (x >> 5)] ^ VALUE(uint, p.factor)) >> (x & 31);
            Lanes truths;
            UNROLL for (int quad = 0; quad < PUT_WIDTH / 4; quad++)
                LANE(uint, truths, quad) = (word >> 4 * quad & 15) * 0x00204081u & 0x01010101u;
            put(p, FIRST(OUT, out) + at.at[AT_OUT] + k * PUT_WIDTH, truths, p.x_m - x);
        }
    }
}
