// A tree of totals over each column's values. A leaf has p.leaf values under it, and any other node FAN nodes. Only
// whole nodes exist, and the levels follow each other from the leaves up. So any range of values is a few nodes of
// each level and its two ragged ends, which are merged in a fixed order.
//
// Macros: REDUCER and those of its header, LOAD, STORE and TOTAL_BYTES; see reduce/reduce.h

#define FAN 32
#define EMPTY_SUM -0.0f  // which leaves a sum of negative zeros negative
#define W(name) CAT(name, N)
#define N 1
#include REDUCER

typedef char total_fits_its_room[sizeof(Total1) <= TOTAL_BYTES ? 1 : -1];
typedef union { Total1 total; uchar room[TOTAL_BYTES]; } Node;

#define NODE(tree, column, node) (tree)[(node) * p.width + (column).number].total

INLINE Total1 with_values(const Params p, const Column column, Total1 total, const idx from, const idx to)
{
    _Pragma("unroll 1") for (idx first = from; first < to; first += FAN) {
        const idx count = min(to - first, (idx)FAN);
        const IN head = column.values[value_place(p, column, first)];
        Part1 part = begin1(LOAD(head, 1), 0);
        _Pragma("unroll 8") for (idx k = 0; k < count; k++) {
            const IN x = column.values[value_place(p, column, first + k)];
            part = absorb1(part, LOAD(x, 1), 0);
        }
        total = merge1(total, seal1(part, count));
    }
    return total;
}

INLINE Total1 with_nodes(const Params p, const Column column, global const Node *tree, Total1 total, const idx from,
                         const idx to)
{
    _Pragma("unroll 4") for (idx node = from; node < to; node++) total = merge1(total, NODE(tree, column, node));
    return total;
}

INLINE Total1 with_range(const Params p, const Column column, global const Node *tree, Total1 total, idx from, idx to)
{
    idx unit = p.leaf, level = 0, nodes = 0;
    _Pragma("unroll 1") for (bool is_values = true; from < to; is_values = false) {
        const idx from_above = (from + unit - 1) / unit, to_above = to / unit;
        const idx head_end = min(from_above * unit, to), tail = max(to_above * unit, head_end);
        _Pragma("unroll 1") for (int side = 0; side < 2; side++) {
            const idx first = side ? tail : from, end = side ? to : head_end;
            if (is_values)
                total = with_values(p, column, total, first, end);
            else
                total = with_nodes(p, column, tree, total, level + first, level + end);
        }
        level += nodes;
        nodes = (is_values ? p.count : nodes) / unit;
        from = from_above, to = to_above, unit = FAN;
    }
    return total;
}
