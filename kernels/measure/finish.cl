// Turns the totals of a pass into results, and into what later passes know. Each task is one entry of `index`.
// Both have lines of 8 bytes for each entry, at the start of which narrower values lie without gaps.
//
// Macros
//   SHARED       whether there is one table of fixed-point sums, and not a plain one for each work-item
//   DERIVED(DO)  a list of DO(type, name, expression)
//   KEPT(DO)     a list of DO(type, name, line) for later passes
//   RESULTS(DO)  a list of DO(type, expression, line)

#include "measure/measure.h"
#include "measure/slots.h"
#include "measure/fixed.h"

#if SHARED
#define GATHER(kind, type, name, word, words, base, term) name = READ_##kind(row + word, words, base);
#else
#define GATHER(kind, type, name, word, words, base, term) INCLUDE(kind, type, name, *(global type *)(row + word))
#endif
#define DERIVE(type, name, expression) const type name = expression;
#define RECALL(type, name, line) const type name = LINE(type, known, line)[k];
#define KEEP(type, name, line) LINE(type, known, line)[k] = name;
#define WRITE(type, expression, line) \
    ((global type *)(FIRST(uchar, result) + (size_t)line * 8 * p.slots))[k * p.result_step] = expression;

KERNEL measure_finish(const Params p, SLOTS, OPERAND(table), OPERAND(known), OPERAND(result))
{
    OPEN_SLOTS
    FOR_EACH_OWN_TASK(k, p) {
        const idx slot = slot_of_entry(p, slots, k, 0);
        KNOWN(RECALL)
        TOTALS(DECLARE)
#pragma clang loop vectorize(disable) unroll(disable)
        for (idx copy = 0; slot >= 0 && copy < p.copies; copy++) {
            global uint *row = FIRST(uint, table) + (copy * p.slots + slot) * WORDS;
            TOTALS(GATHER)
        }
        DERIVED(DERIVE)
        KEPT(KEEP)
        RESULTS(WRITE)
    }
}
