// One level of the tree of tree.h. An item is a node, with p.span values under it. The level starts at the node
// p.here, and the one beneath it at p.below. Nothing reads a node whose values have different positions.

#define OWN_PARAMS idx span, below, here;

#include "segment/segment.h"
#include "segment/tree.h"

KERNEL segment_tree(SHARED_ARGUMENTS, OPERAND(tree))
{
    global Node *tree = FIRST(Node, tree);
    FOR_EACH_OWN_TASK(task, p) {
        idx node = task;
        OPEN_COLUMN(split_task(p, &node));
        const idx from = node * p.span, to = from + p.span, child = p.below + node * FAN;
        if (!ORDERED || position_at(column, from) == position_at(column, to - 1)) {
            Total1 total = nothing1();
            if (p.here)
                total = with_nodes(p, column, tree, total, child, child + FAN);
            else
                total = with_values(p, column, total, from, to);
            NODE(tree, column, p.here + node) = total;
        }
    }
}
