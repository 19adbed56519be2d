// A scan along lines on a GPU, in one pass over memory. A work-group takes a tile: several whole lines, or a piece of
// one. The tile passes through local memory, so that neighbouring work-items read and write neighbouring elements while
// each of them adds up ITEMS in a row.
//
// The pieces of a line look back (Merrill and Garland's decoupled look-back), but always equally far, so that the bits do
// not depend on timing. Each posts its own Total, and every WINDOW-th also that of all before it: a checkpoint. A piece
// starts from the last checkpoint and the Totals since. If one is late, the group works it out itself, so it needs no
// other to make progress. A first launch clears the board.
//
// Macros: those of scan.h, group.h and board.h, and
//   ITEMS  elements of a tile for each work-item; odd, to use every bank

#define OWN_PARAMS idx notices, board_quads, patience, disorder;

#include "scan/scan.h"
#include "scan/group.h"
#include "scan/board.h"

#define TILE (GROUP * ITEMS)
#define WINDOW (GROUP - 1)
#define NONE_LATE GROUP

typedef union { IN element; OUT result; } Slot;

// Of element k of a tile, from the tile's first.
INLINE idx offset_of(const Params p, idx k, const idx stride, const idx across)
{
    if (!SEVERAL) return k * stride;
    const idx along = fast_divmod(&k, p.length);
    return along * stride + k * across;
}

// Of this work-item's first element, in a line that starts within the tile.
INLINE int first_place(const Params p)
{
    idx own = get_local_id(0) * ITEMS;
    return fast_divmod(&own, p.length);
}

// Then every address is a constant away from the first.
INLINE bool is_packed(const Params p, const idx stride, const idx across)
{
    return stride == 1 && (!SEVERAL || across == p.length.value || p.across == 1);
}

// Slots past the end reach no result, since they follow all that do.
INLINE void load_tile(const Params p, global const IN *in, const int size, local Slot *slots)
{
    const int item = get_local_id(0);
    IN elements[ITEMS];
    if (is_packed(p, p.in_stride, p.in_across))
        UNROLL for (int k = 0; k < ITEMS; k++) elements[k] = k * GROUP < size - item ? (in + item)[k * GROUP] : (IN)(0);
    else
        UNROLL for (int k = 0; k < ITEMS; k++)
            elements[k] = in[offset_of(p, min(item + k * GROUP, size - 1), p.in_stride, p.in_across)];
    UNROLL for (int k = 0; k < ITEMS; k++) slots[item + k * GROUP].element = elements[k];
    barrier(CLK_LOCAL_MEM_FENCE);
}

INLINE void store_tile(const Params p, global OUT *out, const int size, local const Slot *slots)
{
    const int item = get_local_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (is_packed(p, p.out_stride, p.out_across)) {
        UNROLL for (int k = 0; k < ITEMS; k++)
            if (k * GROUP < size - item) (out + item)[k * GROUP] = slots[item + k * GROUP].result;
    } else {
#pragma unroll 2
        for (int k = item; k < size; k += GROUP) out[offset_of(p, k, p.out_stride, p.out_across)] = slots[k].result;
    }
}

INLINE Span fold_own(const Params p, local const Slot *own)
{
    const Part1 empty = begin1(loaded(own->element), 0);
    Part1 part = empty;
    bool starts = false;
    int along = first_place(p);
    UNROLL for (int k = 0; k < ITEMS; k++) {
        if (SEVERAL && !along) part = empty, starts = true;
        part = absorb1(part, loaded(own[k].element), 0);
        along = along + 1 == p.length.value ? 0 : along + 1;
    }
    return span_of(seal1(part, 1), starts);
}

INLINE void scan_own(const Params p, local Slot *own, Total1 before, const bool opens)
{
    const IN head = own->element;
    const Part1 empty = begin1(loaded(head), 0);
    Part1 part = empty;
    int along = first_place(p);
#pragma unroll 8
    for (int k = 0; k < ITEMS; k++) {
        const IN element = own[k].element;
        if (SEVERAL && !along) part = empty, before = nothing1();
        part = absorb1(part, loaded(element), 0);
        own[k].result = SEVERAL && !along ? opening(element) : running(before, part);
        along = along + 1 == p.length.value ? 0 : along + 1;
    }
    if (opens) own->result = opening(head);
}

KERNEL scan_tiles(const Params p, TABLE(Axis) tiles, OPERAND(in), OPERAND(board), OPERAND(out))
{
    local Slot slots[TILE];
    local Shared shared;
    const int item = get_local_id(0);
#if SEVERAL
    const Point point = locate(tiles, get_group_id(0));
    const idx line = point.at[AT_PIECE] * p.piece_size;
    const int size = min(p.piece_size, p.across - line) * p.length.value;
    const idx out_start = point.at[AT_OUT] + line * p.out_across;
    load_tile(p, FIRST(IN, in) + point.at[AT_IN] + line * p.in_across, size, slots);
    scan_group(&shared, fold_own(p, slots + item * ITEMS));
    scan_own(p, slots + item * ITEMS, preceding(&shared), false);
#else
    local uint ticket, late;
    int size = 0;
    idx out_start = 0;
    if (p.preparing) {
        for (idx k = get_global_id(0); k < p.board_quads; k += get_global_size(0)) FIRST(uint4, board)[k] = 0;
    } else {
        // Groups take their pieces in the order in which they start, so those that they look back at are under way.
        if (!item) ticket = atomic_inc(FIRST(uint, board));
        barrier(CLK_LOCAL_MEM_FENCE);
        const Point point = locate(tiles, ticket);
        const idx own = point.at[AT_PIECE] ^ ((point.at[AT_PIECE] | p.disorder) < p.pieces ? p.disorder : 0);
        global Notice *totals = FIRST(Notice, board) + 1 + point.at[AT_LINE] * p.notices;
        global Notice *checkpoints = totals + p.pieces;

        Total1 before;
        for (idx piece = own;;) {
            size = min(p.length.value - piece * TILE, (idx)TILE);
            load_tile(p, FIRST(IN, in) + point.at[AT_IN] + piece * TILE * p.in_stride, size, slots);
            if (!item) late = NONE_LATE;
            scan_group(&shared, fold_own(p, slots + item * ITEMS));
            post(totals + piece, &GROUP_TOTAL(&shared));
            before = preceding(&shared);

            // The first work-item fetches the checkpoint, and each of the next a Total.
            const idx window = max(piece - 1, (idx)0) / WINDOW, start = window * WINDOW;
            Total1 earlier = nothing1();
            if (item ? start + item <= piece : window > 0)
                if (!read_notice(item ? totals + start + item - 1 : checkpoints + window, &earlier, p.patience))
                    atomic_min(&late, item);
            barrier(CLK_LOCAL_MEM_FENCE);
            const int first_late = late;
            scan_group(&shared, span_of(earlier, false));
            if (first_late == NONE_LATE && piece == start + WINDOW) post(checkpoints + window + 1, &GROUP_TOTAL(&shared));
            if (first_late == NONE_LATE && piece == own) break;
            piece = first_late == NONE_LATE ? own : start + max(first_late - 1, 0);
            barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        }
        scan_own(p, slots + item * ITEMS, merge1(GROUP_TOTAL(&shared), before), !own && !item);
        out_start = point.at[AT_OUT] + own * TILE * p.out_stride;
    }
#endif
    store_tile(p, FIRST(OUT, out) + out_start, size, slots);
}
