// Moves the marked rows on a GPU. A work-group takes a piece, in tiles of a word of bits for each work-item. It lists a
// tile's marked elements in local memory, and neighbouring work-items then move neighbouring words of the dense array.
// Where rows are long, p.splits groups make the same list and take turns in it.
//
// Macros: those of rows.h

#define OWN_PARAMS Divisor width, splits, own_size, later_size; idx sparse_row, sparse_column, dense_row, dense_column;

#include "compact/compact.h"
#include "compact/rows.h"

#define AT_ONCE (GENERAL ? 2 : sizeof(WORD) > 4 ? 4 : 8)  // loads in flight
#define LISTED(k) list[(k) ^ ((k) >> 5 & 62)]             // so that full words are listed in different banks

// Leaves in sums[0] those of the work-items up to each. The last results must have been read before a barrier.
INLINE void add_up(local idx (*sums)[GROUP], idx own)
{
    const int item = get_local_id(0);
    int side = popcount(GROUP - 1) & 1;
    sums[side][item] = own;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int distance = 1; distance < GROUP; distance *= 2, side ^= 1) {
        if (item >= distance) own += sums[side][item - distance];
        sums[side ^ 1][item] = own;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}

KERNEL compact_lists(MOVING)
{
    local idx sums[2][GROUP];
    local ushort list[32 * GROUP];
    OPEN_ROWS
    const int item = get_local_id(0);
    idx piece = get_group_id(0);
    const idx split = fast_divmod(&piece, p.splits);
    global const uint *counts = FIRST(uint, ledger), *marks = counts + p.counts;
    const idx first = piece * p.piece_size / 32;
    const idx end = counts[piece] ? min(first + p.piece_size / 32, (p.size + 31) / 32) : 0;
    uint next = first + item < end ? marks[first + item] : 0;

    idx done = 0;
#pragma unroll 8
    for (int k = item; k < (end ? piece : 0); k += GROUP) done += counts[k];
    add_up(sums, done);
    done = sums[0][GROUP - 1];
    barrier(CLK_LOCAL_MEM_FENCE);

    for (idx tile = first; tile < end; tile += GROUP) {
        uint bits = next;
        next = tile + GROUP + item < end ? marks[tile + GROUP + item] : 0;
        add_up(sums, popcount(bits));
        const int count = sums[0][GROUP - 1];
        for (int k = sums[0][item] - 1; bits; k--) {
            const int highest = 31 - clz(bits);
            LISTED(k) = 32 * item + highest;
            bits ^= 1u << highest;
        }
        barrier(CLK_LOCAL_MEM_FENCE);

        const idx words = ROWS ? count * p.width.value : count;
        for (idx at = split * AT_ONCE * GROUP + item; at < words; at += p.splits.value * AT_ONCE * GROUP) {
#define EACH_WORD(statement)                                             \
    UNROLL for (int k = 0; k < AT_ONCE; k++) {                           \
        idx row = min(at + k * GROUP, words - 1);                        \
        const idx column = ROWS ? fast_divmod(&row, p.width) : 0;        \
        const idx element = 32 * tile + LISTED(row), rank = done + row;  \
        statement;                                                       \
    }
            WORD held[AT_ONCE];
            EACH_WORD(held[k] = taken(p, rows, element, rank, column))
            EACH_WORD(if (at + k * GROUP < words) put(p, rows, element, rank, column, held[k]))
        }
        done += count;
    }
}
