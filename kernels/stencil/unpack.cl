// The reverse of pack.cl. A task makes up to p.run vectors of a row, and AT_IN is the row's first word. A GPU
// starts its vectors at aligned addresses, so a row may have one more.

#define OWN_PARAMS idx run;

#include "stencil/stencil.h"

KERNEL stencil_unpack(PARAMS, TABLE(Axis) runs, OPERAND(bits), OPERAND(out) FUSED_ARGUMENTS)
{
    OPEN_FUSED(bits, out)
    FOR_EACH_OWN_TASK(task, p) {
        const Point at = locate(runs, task);
        global OUT *row = FIRST(OUT, out) + at.at[AT_OUT] - at.at[AT_X];
        global const uint *words = FIRST(uint, bits) + at.at[AT_IN];
        const idx skew = ON_CPU ? 0 : (size_t)row / sizeof(OUT) % PUT_WIDTH;
        for (idx k = 0, first = at.at[AT_X] - skew; k < p.run && first < p.x_m; k++, first += PUT_WIDTH) {
            const idx x = max(first, (idx)0);
            const uint next = ON_CPU ? 0 : words[(x >> 5) + 1] << 1 << (31 - (x & 31));
            const uint word = (words[x >> 5] >> (x & 31) | next) ^ VALUE(uint, p.factor);
            Lanes truths;
            UNROLL for (int quad = 0; quad < PUT_WIDTH / 4; quad++)
                LANE(uint, truths, quad) = (word >> 4 * quad & 15) * 0x00204081u & 0x01010101u;
            put(p, row + x, truths, min(p.x_m, first + PUT_WIDTH) - x);
        }
    }
}
