// The hulls of the first pass on a CPU, where its lines lie side by side in memory. A task is a band of STRIP
// lines, so that it uses all of each cache line that it reads.
//
// Macros
//   IN, IS_SITE(x)  the input's type, and whether its elements are sites
//   LANES, STRIP    lines in a vector, and in a task

#define OWN_PARAMS Divisor strips;

#include "distance/distance.h"
#include "elements.h"

typedef VEC(uint, LANES) Words;

KERNEL distance_strips(const Params p, OPERAND(source), OPERAND(bands))
{
    FOR_EACH_TASK(task, p) {
        idx band = task;
        // The last strip overlaps the one before, and leaves that its lines.
        const idx own = fast_divmod(&band, p.strips) * STRIP, first = min(own, p.lines.value - STRIP);
        global const IN *from = FIRST(IN, source) + band * BAND * p.pitch + first;
        Words zeros[STRIP / LANES] = {0};
        for (int k = 0; k < min(p.length - band * BAND, (idx)BAND); k++, from += p.pitch)
            UNROLL for (int v = 0; v < STRIP / LANES; v++)
                zeros[v] |= TO(uint, LANES, IS_SITE(VLOAD(LANES)(v, from))) & 1u << k;
        for (int k = own - first; k < STRIP; k++)
            FIRST(uint2, bands)[band * p.lines.value + first + k] = (uint2)(((const uint *)zeros)[k]);
    }
}
