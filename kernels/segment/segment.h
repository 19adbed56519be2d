// What the kernels share that fold values into running results.
//
// The table has three index spaces: the columns, which are folded independently; the `count` values of a column; and
// its `choices` targets. For updates, each value has a position, which is the number of its target.
// A task is one item of one column.
//
// Macros
//   IN         the values' type in memory
//   POSITION   the type of the positions, which are contiguous
//   ORDERED    whether the values are taken in `order`, which sorts the positions stably
//   FLAT       whether the values lie p.value_step apart, and the targets p.target_step
//   LIBRARIES  the headers of math/ that the conversions use

#pragma OPENCL FP_CONTRACT OFF

#define AT_VALUE 0
#define AT_TARGET 1

#include "common.h"
#include "elements.h"
#include "math/template.h"
#include LIBRARIES

typedef struct {
    idx tasks, tasks_per_group;
    idx across;     // whether neighbouring tasks are neighbouring columns, and not items
    Divisor minor;  // how many there are of those
    idx width;      // columns
    idx count, choices;
    idx value_step, target_step;
    idx leaf;       // values under a leaf of the tree
    idx longest;    // the most values that are taken one by one
    OWN_PARAMS
} Params;

#define SHARED_ARGUMENTS const Params p, TABLE(Axis) table, OPERAND(values), OPERAND(positions), OPERAND(order)

typedef struct {
    global const IN *values;
    global const POSITION *positions;
    global const long *order;
    global const Axis *listed;
    idx number, target;  // the offset of its first target
} Column;

// Gives the column's number, and leaves the item's in *task.
INLINE idx split_task(const Params p, idx *task)
{
    const idx minor = fast_divmod(task, p.minor), major = *task;
    *task = p.across ? major : minor;
    return p.across ? minor : major;
}

// Declares `column`, in a kernel that has the SHARED_ARGUMENTS.
#define OPEN_COLUMN(n)                                                                           \
    const idx column_number = (n);                                                               \
    const Point column_point = locate(table, column_number);                                     \
    const Column column = {FIRST(IN, values) + column_point.at[AT_VALUE], FIRST(POSITION, positions), \
                           FIRST(long, order), next_space(table), column_number, column_point.at[AT_TARGET]}

INLINE idx taken(const Column column, const idx k) { return ORDERED ? column.order[k] : k; }
INLINE POSITION position_at(const Column column, const idx k) { return column.positions[taken(column, k)]; }

INLINE idx value_place(const Params p, const Column column, const idx k)
{
    return FLAT ? taken(column, k) * p.value_step : locate(column.listed, taken(column, k)).at[AT_VALUE];
}

INLINE idx target_place(const Params p, const Column column, const idx position)
{
    return column.target + (FLAT ? position * p.target_step : locate(next_space(column.listed), position).at[AT_TARGET]);
}
