// A reducer inside a resampling kernel. Within this file the macros are those of reduce/reduce.h, with
// LANES the width at which the kernel folds.

typedef struct { idx has_initial; Bits value; } Ending;  // all that finish.h needs of the Params

#define Params Ending
#define W(name) CAT(name, N)
#define N 1
#include REDUCER
#if LANES > 1
#undef N
#define N LANES
#include REDUCER
#endif
#include "reduce/finish.h"

typedef W(Part) Part;
typedef W(Total) Total;

INLINE Part fold_begin(const VEC(IN, N) x, const idx position) { return W(begin)(LOAD(x, N), position); }

INLINE Part fold_step(const Part part, const VEC(IN, N) x, const idx position)
{
    return W(absorb)(part, LOAD(x, N), position);
}

// `fold_step` for elements that the caller will have found finite, by what `fold_doubt` gives for them.
#if defined ABSORBS_NUMBERS && N == 1
INLINE Part fold_hopefully(const Part part, const IN x, const idx position)
{
    return absorb_number1(part, LOAD(x, 1), position);
}

INLINE float fold_doubt(const IN x) { return (WORK)0.5f != 0 ? LOAD(x, 1) : 0; }
#else
#define fold_hopefully fold_step
#define fold_doubt(x) 0.0f
#endif

// `total` counts only if the chunk is not the first.
INLINE Total fold_chunk(const Total total, const Part part, const idx count, const bool first)
{
    return first ? W(seal)(part, count) : W(merge)(total, W(seal)(part, count));
}

INLINE VEC(OUT, N) fold_end(const Total total, const idx has_initial, const Bits value)
{
    return W(finish)((Ending){has_initial, value}, total);
}

#undef N
#undef Params
