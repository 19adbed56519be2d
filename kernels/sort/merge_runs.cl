// A task makes one piece of a merged run. It works from both ends at once, since each step waits for the last.

#include "sort/merging.h"

KERNEL sort_merge_runs(const Params p, TABLE(Axis) lines, OPERAND(runs), OPERAND(merged), OPERAND(out))
{
    FOR_EACH_OWN_TASK(task, p) {
        const Share share = share_of(p, task);
        global const Entry *a = FIRST(Entry, runs) + share.first, *b = a + p.run;
        FIND_SPLIT(idx, i, a, share.a_count, b, share.b_count, share.begin)
        FIND_SPLIT(idx, i_end, a, share.a_count, b, share.b_count, share.end)
        idx j = share.begin - i, j_end = share.end - i_end;
        const idx origin = locate(lines, share.line).at[OUT];
#define PUT(at, entry)                                                   \
    if (p.last)                                                          \
        FIRST(Result, out)[origin + (at) * p.out_stride] = RESULT(entry); \
    else                                                                 \
        FIRST(Entry, merged)[share.first + (at)] = entry;

        while (i + 1 < i_end && j + 1 < j_end) {
            const bool second = is_below(KEY(b[j]), KEY(a[i]));
            const bool first = is_below(KEY(b[j_end - 1]), KEY(a[i_end - 1]));
            const Entry low = a[second ? p.run + j : i], high = a[(first ? i_end : p.run + j_end) - 1];
            PUT(i + j, low)
            PUT(i_end + j_end - 1, high)
            i += !second, j += second, i_end -= first, j_end -= !first;
        }
        while (i < i_end || j < j_end) {
            const bool second = i == i_end || (j < j_end && is_below(KEY(b[j]), KEY(a[i])));
            const Entry low = a[second ? p.run + j : i];
            PUT(i + j, low)
            i += !second, j += second;
        }
    }
}
