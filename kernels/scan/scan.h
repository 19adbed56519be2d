// What the scans share: running totals along a line, with the reducers of reduce/fold.h.
//
// A result is a Total of all that precedes its chunk, merged with the Part of the chunk so far. That same Part goes
// into the next Total, so the sums of terms that are not negative do not fall at the end of a chunk.
//
// Macros
//   IN, OUT, WORK, TOTAL, LOAD, STORE, LIBRARIES, REDUCER, TOTAL_BYTES  as in reduce/reduce.h
//   CHUNK  the most elements in a Part

#define AT_IN 0
#define AT_OUT 1
#define AT_PIECE 2  // which piece of its line a task is
#define AT_LINE 3

#define EMPTY_SUM (-0.0f)  // so that negative zeros add up to one

#include "common.h"
#include "elements.h"
#include "math/template.h"
#include LIBRARIES

typedef struct {
    idx tasks, tasks_per_group;
    Divisor length;                       // of a line
    idx in_stride, out_stride;            // along it
    idx lines, pieces, piece_size;
    idx preparing;                        // whether this is the first of two launches
    idx across, in_across, out_across;    // the axis of lines of which a task takes several, and its strides
    OWN_PARAMS
} Params;

#define W(name) CAT(name, N)
#define N 1
#include REDUCER
#undef N

typedef char total_fits_its_room[sizeof(Total1) <= TOTAL_BYTES ? 1 : -1];

#define PIECE_TOTAL(point, piece) FIRST(Total1, totals)[point.at[AT_LINE] + (piece) * p.lines]

INLINE WORK loaded(const IN element) { return LOAD(element, 1); }

INLINE OUT finished(const Total1 total)
{
    const TOTAL value = result1(total);
    return STORE(value, 1);
}

INLINE OUT running(const Total1 before, const Part1 part)
{
#ifdef QUICK_RESULT
    const TOTAL value = QUICK_RESULT(1, before, part);
    return STORE(value, 1);
#else
    return finished(merge1(before, seal1(part, 1)));
#endif
}

// Like NumPy, a line starts with its first element as it is.
INLINE OUT opening(const IN element) { return finished(only1(TO(TOTAL, 1, loaded(element)), 1)); }
