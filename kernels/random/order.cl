// A random permutation orders the indices by their blocks of Philox. Only a few leading bits of each are sorted,
// above the index itself in one word; whole blocks then decide among the few that are equal in those.
//
// A task is an index. With p.is_sorted it is an entry of the sorted words, whose index it writes to its place.
//
// Macros: none of its own

#define OWN_PARAMS idx sorted_bits, is_sorted;
#define LANES 1
#include "random/random.h"
#include "random/philox.h"

#define BLOCK_AT(index) block_of((Source){ULONG(key), ULONG(salt), index}, 0, 0)

KERNEL random_order(const Params p, SCALAR(key), SCALAR(salt), OPERAND(sorted), OPERAND(result))
{
    global ulong *result = FIRST(ulong, result);
    FOR_EACH_OWN_TASK(task, p) {
        if (p.is_sorted) {
            global const ulong *sorted = FIRST(ulong, sorted);
            const ulong mask = (1UL << (64 - p.sorted_bits)) - 1, own = sorted[task];
            idx first = task, end = task + 1;
            while (first > 0 && (sorted[first - 1] ^ own) <= mask) first--;
            while (end < p.count && (sorted[end] ^ own) <= mask) end++;
            idx place = first;
            if (end - first > 1) {
                const Block mine = BLOCK_AT(own & mask);
                for (idx k = first; k < end; k++) {
                    if (k == task) continue;
                    const Block other = BLOCK_AT(sorted[k] & mask);
                    place += other.x < mine.x || (other.x == mine.x && other.y < mine.y);
                }
            }
            result[place] = own & mask;
        } else {
            result[task] = BLOCK_AT(task).x >> (64 - p.sorted_bits) << (64 - p.sorted_bits) | task;
        }
    }
}
