// Puts the weights of up to two axes in a table of resample/resample.h. A work-item owns an
// entry, y's first. `listed` has the output of each, and then the place of each.
//
// Macros: those of taps.h

#define OWN_PARAMS Along y, x; Placing y_placing, x_placing; idx y_entries, padding;

#include "taps/taps.h"

KERNEL taps_fill(const Params p, TABLE(idx) listed, global REAL *weights)
{
    FOR_EACH_OWN_TASK(task, p) {
        const Along a = task < p.y_entries ? p.y : p.x;
        const Filter f = filter_of(a);
        write_weights(a, task < p.y_entries ? p.y_placing : p.x_placing, f, footprint_of(a, f, listed[task]),
                      weights + listed[p.tasks + task]);
    }
}
