// One formula over broadcast operands. A step is LANES neighbouring elements of a row. The result may
// be the very view that an input is, since each element is read before it is written, and only once.
//
// Macros: those of map.h, and
//   ARRAYS(X)     X(k, type, access) for each input in memory; lanes.h lists the accesses
//   CYCLES(X)     the same for those whose access is CYCLE
//   SCALARS(X)    and for each input that is a scalar in the kernel's arguments
//   ARGUMENTS     the declarations of both kinds, in order
//   OUT, WRITING  the result's type and access
//   COMPUTE(n)    declarations that take input k from x<k>
//   RESULT(n)     the element to store
//   LIBRARIES     the headers of math/ that they use

#pragma OPENCL FP_CONTRACT OFF

#define AT_OUT 0
#define AT_POSITION 1
#define AT_INPUT 2

#include "map/map.h"
#include "map/lanes.h"
#include "math/template.h"
#include LIBRARIES

#define ARRAY(name) global uchar *name##_base, const long name##_offset  // not `restrict`
#define SCALAR(name) global uchar *name##_base, const Bits name##_bits

#define SPREAD(k, type, access) const VEC(type, LANES) x##k = (VEC(type, LANES))(VALUE(type, in##k##_bits));
#define DECLARE(k, type, access) VEC(type, LANES) loaded##k[STEPS];
#define READ(k, type, access) READ_##access(loaded##k[step], k, type)
#define TAKE(k, type, access) const VEC(type, LANES) x##k = loaded##k[step];
#define READ_REST(k, type, access) \
    VEC(type, LANES) x##k;         \
    READ_LANES(x##k, k, type, ROLLED, end - at)

KERNEL map_formula(const Params p, TABLE(Axis) table, ARGUMENTS ARRAY(out))
{
    global OUT *out = FIRST(OUT, out);
    const Axis inner = table[1], outer = table[2];
    SCALARS(SPREAD)
    FOR_EACH_OWN_TASK(task, p) {
        const Point point = locate(table + 3, task);
        const idx end = min(point.at[AT_ROW] + p.reach, p.length);
        const idx spacing = GROUP == 1 ? LANES : p.spacing;
        idx at = point.at[AT_ROW];
        CYCLES(KEEP_CYCLE)

        while (at + LANES <= end) {
            ARRAYS(DECLARE)
            UNROLL for (int step = 0; step < STEPS; step++) {
                if (at + step * spacing + LANES > end) continue;
                const Place place = place_of(inner, at + step * spacing);
                ARRAYS(READ)
            }
            UNROLL for (int step = 0; step < STEPS; step++) {
                if (at + LANES > end) continue;
                const Place place = place_of(inner, at);
                const idx position = FORM(AT_POSITION, place);
                ARRAYS(TAKE)
                COMPUTE(LANES)
                const VEC(OUT, LANES) result = RESULT(LANES);
#if WRITING == ALIGNED
                *(global VEC(OUT, LANES) *)(out + IN_RUN(AT_OUT)) = result;
#elif WRITING == RUN
                VSTORE(LANES)(result, 0, out + IN_RUN(AT_OUT));
#else
                WRITE_LANES(result, UNROLL, LANES)
#endif
                at += spacing;
            }
            if (GROUP > 1) break;  // a task is one round
        }

#if LANES > 1
        if (at < end) {
            const Place place = place_of(inner, at);
            ARRAYS(READ_REST)
            COMPUTE(LANES)
            const VEC(OUT, LANES) result = RESULT(LANES);
            WRITE_LANES(result, ROLLED, end - at)
        }
#endif
    }
}
