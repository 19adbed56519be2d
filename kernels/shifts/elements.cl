// A stencil of rolled or padded arrays, for a GPU. A work-item owns STEPS vectors of a row, and its neighbours
// own those beside them. The borders take the same path as the rest. The result may be the very view that an
// input without an index map is.
//
// Macros: those of shifts.h, and
//   LANES                 elements in a vector
//   OF_ROWS(X), ALONG(X)  the functions of the slower coordinates c1 to c3, and of c0
//   ARRAYS(X)             X(k, type, sum of the former, one of the latter, access) for each input in memory
//   SCALARS(X)            the same for each scalar, which is 0 wherever its offset is not
//   TARGET(X)             and for the result
//   TABLES(X), ARGUMENTS, COMPUTE(n), RESULT(n), LIBRARIES  as in map/formula.cl

#pragma OPENCL FP_CONTRACT OFF

#include "shifts/shifts.h"
#include "shifted.h"
#include "math/template.h"
#include LIBRARIES

#define ARRAY(name) global uchar *name##_base, const long name##_offset  // not `restrict`

#define POINT_TO(k, type, row, along, access) global const type *x##k = FIRST(type, in##k);
#define FIND_ROW(k, type, row, along, access) global const type *start##k = FIRST(type, in##k) + (row);
#define SPREAD(k, type, row, along, access) \
    const VEC(type, LANES) x##k = (VEC(type, LANES))((row) + (along) ? (type)0 : VALUE(type, in##k##_bits));
#define WRITE(k, type, row, along, access) \
    *(global VEC(type, LANES) *)(FIRST(type, out) + (row) + (along)) = results[step];

// A vector is one element (SAME), or ALIGNED, or SKEWED: 16 bytes from the words of its first and its last lane,
// which may be at the two ends of a rolled row.
#define READ(k, type, row, along, access) const VEC(type, LANES) x##k = READ_##access(start##k, type, along);
#define READ_SAME(start, type, along) (VEC(type, LANES))(start[along])
#define READ_ALIGNED(start, type, along) *(global const VEC(type, LANES) *)(start + along)
#define WORD_OF(start, at) *(global const uint4 *)(start + (at & -LANES))
#define READ_SKEWED(start, type, along) \
    AS(type, LANES, shifted(WORD_OF(start, along), WORD_OF(start, along##_last), \
                            (uint)(along & (LANES - 1)) * sizeof(type)))
#define AT_LAST_LANE(name, coordinate, first, count, is_run) \
    FUNCTION(name##_last, (coordinate + LANES - 1), first, count, is_run)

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
    VEC(OUT, LANES) results[STEPS];
    UNROLL for (int step = 0; step < STEPS; step++) {
        const idx c0 = min((first + ((idx)step << p.team_log)) * LANES, p.length - LANES);
        ALONG(FUNCTION)
        ALONG(AT_LAST_LANE)
        ARRAYS(READ)
        SCALARS(SPREAD)
        COMPUTE(LANES)
        results[step] = RESULT(LANES);
    }
    UNROLL for (int step = 0; step < STEPS; step++) {
        const idx c0 = (first + ((idx)step << p.team_log)) * LANES;
        ALONG(FUNCTION)
        if (c0 < p.length) TARGET(WRITE)
    }
}
