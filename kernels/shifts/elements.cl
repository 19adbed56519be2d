// A stencil of rolled or padded arrays, for a GPU. A work-item owns STEPS elements of a row, and its neighbours
// own those beside them. The borders take the same path as the rest. The result may be the very view that an
// input without an index map is.
//
// Macros: those of shifts.h, and
//   OF_ROWS(X), ALONG(X)  the functions of the slower coordinates c1 to c3, and of c0
//   ARRAYS(X)             X(k, type, sum of the former, one of the latter) for each input in memory
//   SCALARS(X)            the same for each scalar, which is 0 wherever its offset is not
//   TARGET(X)             and for the result
//   TABLES(X), ARGUMENTS, COMPUTE(n), RESULT(n), LIBRARIES  as in map/formula.cl

#pragma OPENCL FP_CONTRACT OFF

#include "shifts/shifts.h"
#include "math/template.h"
#include LIBRARIES

#define ARRAY(name) global uchar *name##_base, const long name##_offset  // not `restrict`

#define POINT_TO(k, type, row, along) global const type *x##k = FIRST(type, in##k);
#define FIND_ROW(k, type, row, along) global const type *start##k = FIRST(type, in##k) + (row);
#define READ(k, type, row, along) const type x##k = start##k[along];
#define SPREAD(k, type, row, along) const type x##k = (row) + (along) ? (type)0 : VALUE(type, in##k##_bits);
#define WRITE(k, type, row, along) (FIRST(type, out) + (row))[along] = results[step];

KERNEL shifts_elements(const Params p, ARGUMENTS ARRAY(out))
{
    idx c3 = (idx)get_group_id(0) * (GROUP >> p.team_log) + ((int)get_local_id(0) >> p.team_log);
    if (c3 >= p.teams) return;
    const idx piece = fast_divmod(&c3, p.pieces), member = (int)get_local_id(0) & ((1 << p.team_log) - 1);
    const idx c1 = fast_divmod(&c3, p.second), c2 = fast_divmod(&c3, p.third);
    const idx first = (piece * STEPS << p.team_log) + member;
    OF_ROWS(FUNCTION)
    TABLES(POINT_TO)
    ARRAYS(FIND_ROW)

    // All loads come before any store, so that they are in flight together.
    OUT results[STEPS];
    UNROLL for (int step = 0; step < STEPS; step++) {
        const idx c0 = min(first + ((idx)step << p.team_log), p.length - 1);
        ALONG(FUNCTION)
        ARRAYS(READ)
        SCALARS(SPREAD)
        COMPUTE(1)
        results[step] = RESULT(1);
    }
    UNROLL for (int step = 0; step < STEPS; step++) {
        const idx c0 = first + ((idx)step << p.team_log);
        ALONG(FUNCTION)
        if (c0 < p.length) TARGET(WRITE)
    }
}
