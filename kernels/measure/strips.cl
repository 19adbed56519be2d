// A pass on a GPU. A work-item walks down a strip of LANES columns, and keeps the totals of one label in registers
// until it meets another that is asked for. They then go to the work-group's cache of rows, or to the table if
// another label has taken their place in it. So even a label that is everywhere reaches the table once a group.
//
// Macros
//   CACHED      rows in local memory, a power of two
//   HAS_VALUES  whether any term reads the values
//   SCATTERED   whether neighbours seldom share a label, so that the columns are simply taken in turn
//   RACY        whether a word that is set once, by an atomic, may be read plainly

#include "measure/measure.h"
#include "measure/slots.h"
#include "measure/fixed.h"
#include "measure/walk.h"

#define EACH_LANE UNROLL for (int lane = 0; lane < LANES; lane++)
#define PITCH (WORDS | 1)
#define SPAN 1
#define AT(form) (point.at[form] + lane * along.stride[form])

// Lanes past the end of the row repeat its last element. No more than 16 bytes are aligned.
#define FETCH(type, into, from, step, vectors, left)                                               \
    if (!vectors || (left) < LANES)                                                                \
        EACH_LANE LANE(type, into, lane) = (from)[min((idx)lane, (left) - 1) * (step)];            \
    else if (sizeof(into) <= 16)                                                                   \
        into = *(global const VEC(type, LANES) *)(from);                                           \
    else                                                                                           \
        UNROLL for (int k = 0; k < sizeof(into) / 16; k++) LANE(uint4, into, k) = ((global const uint4 *)(from))[k];
#define FETCH_ROW(point, left)                                                                    \
    FETCH(LABEL_BITS, next_labels, labels + point.at[0], LABEL_STEP, LABEL_VECTORS, left)         \
    if (HAS_VALUES) { FETCH(VALUE_BITS, next_values, values + point.at[1], VALUE_STEP, VALUE_VECTORS, left) }

#define TO_CACHE(kind, type, name, word, words, base, term) \
    SHARE_##kind(local, cache + line * PITCH + word, words, base, name)
#define TO_TABLE(kind, type, name, word, words, base, term) \
    SHARE_##kind(global, FIRST(uint, table) + slot * WORDS + word, words, base, name)
#define PASS_ON(kind, type, name, word, words, base, term) \
    pass_on_##kind(FIRST(uint, table) + slot * WORDS + word, cache + line * PITCH + word, words);
#define FLUSH                                                                \
    if (slot >= 0) {                                                         \
        const uint line = slot & (CACHED - 1), tag = (uidx)slot / CACHED + 1; \
        uint owner = RACY ? tags[line] : 0;                                  \
        if (!owner) owner = atomic_cmpxchg(tags + line, 0, tag);             \
        if (!owner || owner == tag) { TOTALS(TO_CACHE) } else { TOTALS(TO_TABLE) } \
    }

KERNEL measure_strips(PASS)
{
    volatile local uint tags[CACHED];
    local uint cache[CACHED * PITCH];
    for (int k = get_local_id(0); k < CACHED; k += GROUP) tags[k] = 0;
    for (int k = get_local_id(0); k < CACHED * PITCH; k += GROUP) cache[k] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    OPEN_PASS
    idx task = get_global_id(0);
    if (task < p.tasks) {
        const idx x = fast_divmod(&task, p.strips) * LANES;
        idx y = fast_divmod(&task, p.bands) * p.band_rows, slot = -1;
        const idx end = min(y + p.band_rows, p.rows - (x >= p.last_width));
        Point point = moved(moved(locate(space + 3, task), along, x), down, y);
        Key current = 0, ignored = 0;
        bool is_ignoring = false;
        KNOWN(DECLARE_KNOWN)
        TOTALS(DECLARE)

        VEC(LABEL_BITS, LANES) next_labels = 0;
        VEC(VALUE_BITS, LANES) next_values = 0;
        if (y < end) { FETCH_ROW(point, WIDTH_OF(y) - x) }
        for (; y < end; y++) {
            Key keys[LANES];
            VALUE_BITS raws[LANES];
            EACH_LANE keys[lane] = key_of(p, slots, LANE(LABEL_BITS, next_labels, lane));
            EACH_LANE raws[lane] = LANE(VALUE_BITS, next_values, lane);
            const Point below = moved(point, down, 1);
            if (y + 1 < end) { FETCH_ROW(below, WIDTH_OF(y + 1) - x) }

#if SCATTERED
            EACH_LANE if (lane < WIDTH_OF(y) - x) {
                if (slot < 0 || keys[lane] != current) {
                    FLUSH
                    current = keys[lane], slot = slot_of(p, slots, current);
                    if (slot >= 0) { KNOWN(READ_KNOWN) }
                    TOTALS(CLEAR)
                }
                const VALUE_BITS raw = raws[lane];
                TOTALS(ADD)
            }
#else
            for (uint waiting = (1 << min((idx)LANES, WIDTH_OF(y) - x)) - 1;;) {
                Key other = 0;
                EACH_LANE if (waiting & 1 << lane) {
                    const bool is_current = slot >= 0 && keys[lane] == current;
                    const VALUE_BITS raw = raws[lane];
                    if (is_current) { TOTALS(ADD) }
                    if (is_current || (is_ignoring && keys[lane] == ignored)) waiting ^= 1 << lane;
                    else other = keys[lane];
                }
                if (!waiting) break;
                const idx found = slot_of(p, slots, other);
                if (found < 0) {
                    ignored = other, is_ignoring = true;
                    continue;
                }
                FLUSH
                current = other, slot = found;
                KNOWN(READ_KNOWN)
                TOTALS(CLEAR)
            }
#endif
            point = below;
        }
        FLUSH
    }

    barrier(CLK_LOCAL_MEM_FENCE);
    for (int line = get_local_id(0); line < CACHED; line += GROUP)
        if (tags[line]) {
            const idx slot = (idx)(tags[line] - 1) * CACHED + line;
            TOTALS(PASS_ON)
        }
}
