// A task sorts one piece by the bytes of its keys, lowest first, between two scratch arrays. It skips a byte that
// all keys share. Where pieces are whole lines, a work-group uses the same scratch memory for all of them.

#include "sort/sort.h"

KERNEL sort_digits(const Params p, TABLE(Axis) lines, OPERAND(in), OPERAND(runs), OPERAND(spare), OPERAND(out))
{
    FOR_EACH_OWN_TASK(task, p) {
        idx piece = task;
        const idx line = fast_divmod(&piece, p.lines), start = piece * p.piece, count = min(p.piece, p.length - start);
        const Point origin = locate(lines, line);
        const idx own = p.last ? (idx)get_group_id(0) * p.length : line * p.length + start;
        global Entry *const run = FIRST(Entry, runs) + own;
        global Entry *from = run, *to = FIRST(Entry, spare) + own;

        idx places[KEY_BYTES][256];
        for (int k = 0; k < KEY_BYTES; k++)
            for (int digit = 0; digit < 256; digit++) places[k][digit] = 0;
        for (idx at = 0; at < count; at++) {
            const Element x = FIRST(Element, in)[origin.at[IN] + (start + at) * p.in_stride];
            const Key key = key_of(x, FLIP);
            from[at] = entry_of(x, start + at, FLIP);
            UNROLL for (int k = 0; k < KEY_BYTES; k++) places[k][digit_of(key, k)]++;
        }

        for (int k = 0; k < KEY_BYTES; k++) {
            private idx *next = places[k];
            if (next[digit_of(KEY(from[0]), k)] == count) continue;
            for (idx digit = 0, before = 0; digit < 256; digit++) {
                const idx these = next[digit];
                next[digit] = before;
                before += these;
            }
            for (idx at = 0; at < count; at++) {
                const Entry entry = from[at];
                const idx place = next[digit_of(KEY(entry), k)]++;
                PREFETCH(to + place + 64 / ENTRY_BYTES);
                to[place] = entry;
            }
            global Entry *const sorted = to;
            to = from;
            from = sorted;
        }

        const idx kept = min(count, p.kept);
        if (p.last)
            for (idx at = 0; at < kept; at++)
                FIRST(Result, out)[origin.at[OUT] + at * p.out_stride] = RESULT(from[at]);
        else if (from != run)
            for (idx at = 0; at < kept; at++) run[at] = from[at];
    }
}
