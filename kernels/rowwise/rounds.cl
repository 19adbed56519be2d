// A formula with reductions inside, in rounds. Each round passes along the row and folds what needs only the
// results of earlier rounds; the last may write the row. A team of work-items owns a row, or for ACROSS a
// vector of rows. The result may be the very view that an input is.
//
// Macros: those of rowwise.h, and
//   ARGUMENTS    the declarations of the inputs
//   ROUNDS       round.h for each round r, which has
//   BEFORE_r(n)  the values that are the same all along the row, and the room for those that it keeps
//   STEP_r(n)    the values of one step
//   FOLDS_r(X)   its folds, if HAS_FOLDS_r
//   ALL_FOLDS(X) those of all rounds
//   AFTER(n)     what follows the rounds, if the result has one element for each row
//   LIBRARIES    the headers of math/ that they use

#pragma OPENCL FP_CONTRACT OFF

#include "rowwise/rowwise.h"
#include "math/template.h"
#include LIBRARIES

#define ARRAY(name) global uchar *name##_base, const long name##_offset  // not `restrict`
#if GROUP > 1
#define STREAMED _Pragma("unroll 4")
#else
#define STREAMED ROLLED
#endif
#define PUT_STEP(k, type, access) if (active && ((GROUP == 1 && !UNROLLED) || wanted == at)) WRITE(k, type, access)
#define PUT_ROW(k, type, access) \
    if (active && member == 0) { const int repeated = repeated_columns; WRITE(k, type, access) }

KERNEL rowwise_rounds(const Params p, ARGUMENTS ARRAY(out))
{
#if TEAMS
    ALL_FOLDS(SHARED)
#endif
    const Axis row = p.spaces[1], columns = p.spaces[2];
    // Neighbouring work-items touch neighbouring memory.
    const int item = GROUP > 1 ? get_local_id(0) : 0, team_log = TEAMS ? p.team_log : 0;
    const int member_log = ACROSS ? p.width_log : 0;
    const int member = item >> member_log & ((1 << team_log) - 1);
    const int place = ACROSS ? item & ((1 << p.width_log) - 1) : item >> team_log;
    FOR_EACH_TASK(task, p) {
        const idx own = GROUP > 1 ? (task << p.width_log) + place : task;
        const bool active = own < p.units;
        idx unit = min(own, p.units - 1);
        const idx wanted_column = ACROSS ? fast_divmod(&unit, p.vectors) * LANES : 0;
        const idx column = ACROSS ? min(wanted_column, columns.size.value - LANES) : 0;
        const int repeated_columns = GROUP > 1 ? 0 : (int)(wanted_column - column);
        Point point;
        UNROLL for (int form = 0; form < FORMS; form++) point.at[form] = column * columns.stride[form];
        UNROLL for (int k = 4; k < 4 + RANK; k++) {
            const Divisor size = {p.spaces[k].size.value, p.spaces[k].size.magic, p.spaces[k].size.shift};
            const idx coordinate = k == 3 + RANK ? unit : fast_divmod(&unit, size);
            UNROLL for (int form = 0; form < FORMS; form++) point.at[form] += coordinate * p.spaces[k].stride[form];
        }

        const idx at = 0, ahead = p.ahead;
#include ROUNDS
        AFTER(LANES)
    }
}
