// One erosion of packed bits, which have their borders around them: each bit becomes the AND of those at p.size offsets.
// A task makes up to p.run vectors of a row of p.x_m words. The bits outside p.factor in the last word stay as they are,
// and with `masked` so do all that the mask lacks.

#define OWN_PARAMS idx run, masked;

#include "stencil/stencil.h"

typedef struct { idx word, bit; } Lookup;

KERNEL stencil_erode(PARAMS, TABLE(Axis) runs, TABLE(Lookup) lookups, OPERAND(in), OPERAND(mask), OPERAND(out))
{
    FOR_EACH_OWN_TASK(task, p) {
        const Point at = locate(runs, task);
        for (idx k = 0, x = at.at[AT_X]; k < p.run && x < p.x_m; k++, x += PUT_WIDTH) {
            const idx place = at.at[AT_OUT] + k * PUT_WIDTH;
            global const uint *own = FIRST(uint, in) + place;
            Lanes kept = ~0u, live = p.masked ? VLOAD(PUT_WIDTH)(0, FIRST(uint, mask) + place) : (Lanes)(~0u);
            for (idx j = 0; j < p.size; j++) {
                const Lookup lookup = lookups[j];
                const Lanes low = VLOAD(PUT_WIDTH)(0, own + lookup.word), high = VLOAD(PUT_WIDTH)(0, own + lookup.word + 1);
                kept &= low >> (uint)lookup.bit | high << 1 << (uint)(31 - lookup.bit);
            }
            if (x + PUT_WIDTH >= p.x_m) {
                UNROLL for (int lane = 0; lane < PUT_WIDTH; lane++)
                    LANE(uint, live, lane) &= x + lane + 1 < p.x_m ? ~0u : x + lane < p.x_m ? VALUE(uint, p.factor) : 0;
            }
            VSTORE(PUT_WIDTH)(kept & live | VLOAD(PUT_WIDTH)(0, own) & ~live, 0, FIRST(uint, out) + place);
        }
    }
}
