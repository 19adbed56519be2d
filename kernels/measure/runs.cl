// A pass on a CPU. A work-item has a table of its own, in which every total takes two words, and its tasks are rows
// of elements. It finds the end of each run of one label, and reads the run's values only if they are asked for.
//
// Macros
//   HAS_VALUES    whether any term reads the values
//   ENDS_SUFFICE  whether the totals of a run follow from its first element and its last

#include "measure/measure.h"
#include "measure/slots.h"
#include "measure/walk.h"

#define WAYS 8  // separate totals in a long run, so that no addition waits for the one before
#define SCATTERED 16  // after so many elements without a run, it looks for one only now and then
#define AS_WRITTEN _Pragma("clang loop vectorize(disable) unroll(disable)")  // Intel's vectorizer can crash on them
#define EACH_WAY UNROLL for (int way = 0; way < WAYS; way++)
#define DECLARE_WAYS(kind, type, name, word, words, base, term) type name##_ways[WAYS] = {0};
#define ADD_TO_WAY(kind, type, name, word, words, base, term) INCLUDE(kind, type, name##_ways[way], term)
#define JOIN_WAYS(kind, type, name, word, words, base, term) EACH_WAY INCLUDE(kind, type, name, name##_ways[way])
#define ADD_TO_TABLE(kind, type, name, word, words, base, term) INCLUDE(kind, type, *(global type *)(row + word), term)
#define TO_TABLE(kind, type, name, word, words, base, term) INCLUDE(kind, type, *(global type *)(row + word), name)

#define SPAN span
#define AT(form) (point.at[form] + here * along.stride[form])
#define VISIT(place, elements, DO)                                                       \
    {                                                                                    \
        const idx here = place, span = elements;                                         \
        const VALUE_BITS raw = HAS_VALUES ? values[point.at[1] + here * VALUE_STEP] : 0; \
        TOTALS(DO)                                                                       \
    }
#define OPEN_ROW global uint *row = own + slot * WORDS; KNOWN(DECLARE_KNOWN) KNOWN(READ_KNOWN)
#define LABEL_AT(x) line[(x) * LABEL_STEP]

// The first place from x on that has another label.
INLINE idx end_of_run(global const LABEL_BITS *line, const Axis along, idx x, const idx width, const LABEL_BITS label)
{
    if (!LABEL_STEP) return width;
    for (; LABEL_VECTORS && x + 16 <= width; x += 16) {
        PREFETCH(line + x + 512);
        const ulong2 differs = as_ulong2(convert_char16(VLOAD(16)(0, line + x) != label));
        const ulong bytes = differs.x ? differs.x : differs.y;
        if (bytes) return x + (differs.x ? 0 : 8) + popcount(~bytes & (bytes - 1)) / 8;
    }
    while (x < width && LABEL_AT(x) == label) x++;
    return x;
}

KERNEL measure_runs(PASS)
{
    OPEN_PASS
    global uint *own = FIRST(uint, table) + (idx)get_group_id(0) * p.slots * WORDS;
    FOR_EACH_TASK(task, p) {
        idx rest = task;
        const idx y = fast_divmod(&rest, p.bands), width = WIDTH_OF(y);
        const Point point = moved(locate(space + 3, rest), down, y);
        global const LABEL_BITS *line = labels + point.at[0];
        for (idx x = 0, end, last_run = 0; x < width; x = end) {
            if (x - last_run >= SCATTERED) {
                end = min(x + 4 * SCATTERED, width);
                for (; x < end; x += 8) {
                    if (LABEL_VECTORS) PREFETCH(line + x + 512);
                    if (HAS_VALUES && VALUE_VECTORS) PREFETCH(values + point.at[1] + x + 512);
                    AS_WRITTEN for (idx k = x; k < min(x + 8, end); k++) {
                        const idx slot = slot_of(p, slots, key_of(p, slots, LABEL_AT(k)));
                        if (slot < 0) continue;
                        OPEN_ROW
                        VISIT(k, 1, ADD_TO_TABLE)
                    }
                }
                last_run = end + 1 - SCATTERED;
                continue;
            }
            // Shorter runs are taken an element at a time, since no processor can foresee their ends.
            const LABEL_BITS label = LABEL_AT(x);
            const bool is_run = x + 3 < width
                && !((LABEL_AT(x + 1) ^ label) | (LABEL_AT(x + 2) ^ label) | (LABEL_AT(x + 3) ^ label));
            end = is_run ? end_of_run(line, along, x + 4, width, label) : x + 1;
            if (is_run) last_run = end;
            const idx slot = slot_of(p, slots, key_of(p, slots, label));
            if (slot < 0) continue;

            OPEN_ROW
            if (!is_run) {
                VISIT(x, 1, ADD_TO_TABLE)
                continue;
            }
            TOTALS(DECLARE)
#if ENDS_SUFFICE
            VISIT(x, end - x - 1, ADD)
            VISIT(end - 1, 1, ADD)
#else
            if (HAS_VALUES && VALUE_VECTORS) PREFETCH(values + point.at[1] + down.stride[1] + x);
            if (end - x >= 2 * WAYS) {
                TOTALS(DECLARE_WAYS)
                AS_WRITTEN for (; x + WAYS <= end; x += WAYS) EACH_WAY VISIT(x + way, 1, ADD_TO_WAY)
                TOTALS(JOIN_WAYS)
            }
            AS_WRITTEN for (; x < end; x++) VISIT(x, 1, ADD)
#endif
            TOTALS(TO_TABLE)
        }
    }
}
