// A task selects from one piece. The best so far are a heap, with the last of them on top. Of contiguous real
// numbers, a block that has nothing better is passed over by a few vector operations.
//
// Macros
//   LANES  a vector's width, or 1 for none

#include "sort/selecting.h"

#define BLOCK (4 * LANES)

// Puts `entry` in place of the top.
INLINE void sink(private Entry *heap, const int size, const Entry entry)
{
    int at = 0;
    for (int child = 1; child < size; at = child, child = 2 * at + 1) {
        child += child + 1 < size && precedes(heap[child], heap[child + 1]);
        if (!precedes(entry, heap[child])) break;
        heap[at] = heap[child];
    }
    heap[at] = entry;
}

#if LANES > 1
INLINE Key lowest_key(global const Element *block, const WORD flip)
{
    VEC(WORD, LANES) lowest = HIGHEST;
    UNROLL for (int k = 0; k < BLOCK / LANES; k++) {
        const VEC(WORD, LANES) x = TO(WORD, LANES, VLOAD(LANES)(k, block)), keys = KEYS(LANES, x, flip);
        lowest = keys < lowest ? keys : lowest;
    }
    Key key = HIGHEST;
    UNROLL for (int lane = 0; lane < LANES; lane++) key = min(key, LANE(WORD, lowest, lane));
    return key;
}
#endif

KERNEL sort_heap(const Params p, TABLE(Axis) lines, OPERAND(in), OPERAND(out))
{
    FOR_EACH_OWN_TASK(task, p) {
        idx piece = task;
        const idx line = fast_divmod(&piece, p.lines), first = piece * p.piece, end = min(first + p.piece, p.length);
        const Point origin = locate(lines, line);
        Entry heap[ROOM / 2];
        for (int at = 0; at < p.kept; at++) heap[at] = no_entry(p);

        for (idx start = first; start < end; start += BLOCK) {
#if LANES > 1
            // Once the heap is full, a later position loses any tie.
            if (!p.second && p.in_stride == 1 && start - first >= p.kept && start + BLOCK <= end
                && lowest_key(&ELEMENT(start), FLIP) >= heap[0].key)
                continue;
#endif
            for (idx at = start; at < min(start + BLOCK, end); at++) {
                const Entry entry = p.second ? EARLIER(at) : entry_of(ELEMENT(at), at, FLIP);
                if (precedes(entry, heap[0])) sink(heap, p.kept, entry);
            }
        }
        for (int size = p.kept - 1; size >= 0; size--) {
            PUT(size, heap[0])
            sink(heap, size, heap[size]);
        }
    }
}
