// Rows of truth values as words of 32 bits, for binary morphology. A task makes up to p.run words of a row, from AT_X on.
// The bits after the row's end are those of p.cval, and all are then inverted by p.factor.

#define OWN_PARAMS idx run;

#include "stencil/stencil.h"

KERNEL stencil_pack(PARAMS, TABLE(Axis) runs, OPERAND(in), OPERAND(bits) FUSED_ARGUMENTS)
{
    OPEN_FUSED(in, bits)
    FOR_EACH_OWN_TASK(task, p) {
        const Point at = locate(runs, task);
        global const IN *row = FIRST(IN, in) + at.at[AT_IN];
        for (idx k = 0, x = at.at[AT_X]; k < p.run && x < p.x_n; k++, x += 32) {
            uint word = 0;
            if (x + 32 - LANES + FETCH_REACH < p.x_n) {
                UNROLL for (int first = 0; first < 32; first += LANES) {
                    const VEC(uchar, LANES) truths = cells_of(p, READ_LANES(row + x + first));
                    UNROLL for (int quad = 0; quad < LANES / 4; quad++)
                        word |= LANE(uint, truths, quad) * 0x10204080u >> 28 << (first + 4 * quad);
                }
            } else {
#pragma unroll 8
                for (int bit = 0; bit < 32; bit++) word |= (uint)cell_of(p, READ_ONE(row + min(x + bit, p.x_n - 1))) << bit;
                if (x + 32 > p.x_n) word = word & ~0u >> (x + 32 - p.x_n) | (CVAL ? ~0u << (p.x_n - x) : 0);
            }
            FIRST(uint, bits)[at.at[AT_OUT] + k] = word ^ VALUE(uint, p.factor);
        }
    }
}
