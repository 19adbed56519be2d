// Stacks of small square matrices. A problem is one matrix, with some columns of its right-hand side if it has any.
//
// On a CPU a work-item has a problem in each lane of its vectors. On a GPU it has one in its registers, or else a
// team of work-items shares one in local memory. The algorithms are written once for all three.
//
// Macros
//   N                the order of the matrices
//   REAL, COMPLEX    float or double, and whether a number has two of them
//   A, LOAD_A(x, n)  the type of the matrices in memory, and the conversion to an Element
//   LANES            problems of a work-item
//   TEAM             work-items of a problem
//   LOOPS            UNROLLED or ROLLED

// The forms of a problem: where it starts in each operand, its matrix's number in the stack, and its first column.
#define FORMS 5
#define IN_A 0
#define IN_B 1
#define IN_OUT 2
#define NUMBER 3
#define COLUMN 4

#include "common.h"
#include "elements.h"
#include "matrices/numbers.h"

typedef struct {
    idx tasks, tasks_per_group, problems;
    idx a_row, a_column, out_row, out_column;  // strides
    OWN_PARAMS
} Params;

#define SLOTS (GROUP / TEAM)  // work-items or teams in a group
#define SLOT ((int)get_local_id(0) % SLOTS)

// The matrices of a group are interleaved, and their rows have an odd length: a team's accesses along a row or a
// column then meet in no bank.
#if TEAM > 1
#define SPACE local
#define MEMBER ((int)get_local_id(0) / SLOTS)
#define ROOM (N * (N | 1) * SLOTS)
#define OWN(room) ((room) + SLOT)
#define AT(matrix, i, j) (matrix)[((i) * (N | 1) + (j)) * SLOTS]
#define SYNC barrier(CLK_LOCAL_MEM_FENCE)
#else
#define SPACE private
#define MEMBER 0
#define ROOM (N * N)
#define OWN(room) (room)
#define AT(matrix, i, j) (matrix)[(i) * N + (j)]
#define SYNC (void)0
#endif

// Loops over rows or columns, up to N. The members of a team share out those of FOR_OWN.
#define FOR(i, first, end) CAT(FOR_, LOOPS)(i, first, end, 1)
#define FOR_OWN(i, first, end) CAT(FOR_, LOOPS)(i, (first) + MEMBER, end, TEAM)
#define FOR_UNROLLED(i, first, end, step) UNROLL for (int i = 0; i < N; i++) if (i >= (first) && i < (end))
#define FOR_ROLLED(i, first, end, step) _Pragma("unroll 1") for (int i = first; i < (end); i += step)

// Past the end of the stack the last problem is worked on again, so that all reach the barriers.
typedef struct { Point of[LANES]; int is_live; } Problems;

INLINE void find_problems(private Problems *problems, const Params p, ENTRIES(Axis) space, const idx task)
{
    const idx first = (task * SLOTS + SLOT) * LANES;
    FOR_LANES problems->of[lane] = locate(space, min(first + lane, p.problems - 1));
    problems->is_live = first < p.problems;
}

INLINE Number entry_of(const Params p, global const A *a, private const Problems *problems, const int i, const int j)
{
    Number x;
    FOR_LANES {
        const A given = a[problems->of[lane].at[IN_A] + i * p.a_row + j * p.a_column];
        set_lane(&x, lane, LOAD_A(given, 1));
    }
    return COPY_OF(x);
}

INLINE void put_entry(
    const Params p, global Element *out, private const Problems *problems, const int i, const int j, const Number given)
{
    Number x = COPY_OF(given);
    if (problems->is_live)
        FOR_LANES out[problems->of[lane].at[IN_OUT] + i * p.out_row + j * p.out_column] = lane_of(&x, lane);
}

// Whether it holds for any of the problems that keep step with this one.
INLINE int holds_for_any(const Whole condition, SPACE int *ballot)
{
#if TEAM > 1
    SYNC;
    if (get_local_id(0) == 0) *ballot = 0;
    SYNC;
    if (condition) atomic_or(ballot, 1);
    SYNC;
    return *ballot;
#else
    return ANY(condition);
#endif
}

// Lowers the status, which starts as INT_MAX, to the number of the first matrix that has failed.
INLINE void report(global int *status, private const Problems *problems, Whole failed)
{
    if (MEMBER == 0 && ANY(failed))
        FOR_LANES if (WHOLE_IN(failed, lane))
            atomic_min(status, (int)min(problems->of[lane].at[NUMBER], (idx)(INT_MAX - 1)));
}
