// Enters the labels of `index` in a hash table that starts out zero. Each task is one entry. Of equal entries any
// may win, and all are then given the results of its slot.

#include "measure/measure.h"
#include "measure/slots.h"

KERNEL measure_insert(const Params p, SLOTS)
{
    OPEN_SLOTS
    FOR_EACH_OWN_TASK(k, p) slot_of_entry(p, slots, k, k + 1);
}
