// One formula over broadcast operands. A step is LANES neighbouring elements of a row. The result may
// be the very view that an input is, since each element is read before it is written, and only once.
//
// Macros: those of map.h, and
//   INPUTS(X)     X(k, type, access) for each input
//   OUT, WRITING  the result's type and access
//   COMPUTE(n)    declarations that take input k from x<k>
//   RESULT(n)     the element to store
//   LIBRARIES     the headers of math/ that they use
//
// An access says where a step's lanes are:
//   RUN      next to each other
//   ALIGNED  the same, at a multiple of the vector's size
//   SAME     all at one address
//   SPACED   anywhere
//   SCALAR   in the kernel's argument itself

#pragma OPENCL FP_CONTRACT OFF

#define AT_OUT 0
#define AT_POSITION 1
#define AT_INPUT 2

#include "map/map.h"
#include "math/template.h"
#include LIBRARIES

#define RUN 0
#define ALIGNED 1
#define SAME 2
#define SPACED 3
#define SCALAR 4

#define ARGUMENT(k, type, access) global uchar *in##k##_base, const ARGUMENT_##access in##k##_offset,
#define ARGUMENT_RUN long
#define ARGUMENT_ALIGNED long
#define ARGUMENT_SAME long
#define ARGUMENT_SPACED long
#define ARGUMENT_SCALAR Bits

// Along a run the inner stride is known, which saves a multiplication.
#define IN_RUN(form, place) (point.at[form] + (place).inner + (place).outer * outer.stride[form])
#define FOR_EACH_LANE(count) \
    for (int lane = 0; lane < LANES; lane++, here = lane < (count) ? place_after(inner, here) : here)

#define READ_RUN(to, k, type) to = VLOAD(LANES)(0, FIRST(type, in##k) + IN_RUN(AT_INPUT + k, place));
#define READ_ALIGNED(to, k, type) \
    to = *(global const VEC(type, LANES) *)(FIRST(type, in##k) + IN_RUN(AT_INPUT + k, place));
#define READ_SAME(to, k, type) to = (VEC(type, LANES))(FIRST(type, in##k)[FORM(AT_INPUT + k, place)]);
#define READ_SCALAR(to, k, type) to = (VEC(type, LANES))(VALUE(type, in##k##_offset));
#define READ_SPACED(to, k, type) READ_LANES(to, k, type, UNROLL, LANES)
#define READ_LANES(to, k, type, unrolled, count)                                            \
    {                                                                                       \
        type lanes[LANES];                                                                  \
        Place here = place;                                                                 \
        unrolled FOR_EACH_LANE(count) lanes[lane] = FIRST(type, in##k)[FORM(AT_INPUT + k, here)]; \
        to = VLOAD(LANES)(0, lanes);                                                        \
    }
#define WRITE_LANES(result, unrolled, count)                                \
    {                                                                       \
        OUT lanes[LANES];                                                   \
        VSTORE(LANES)(result, 0, lanes);                                    \
        Place here = place;                                                 \
        unrolled FOR_EACH_LANE(count)                                       \
            if (lane < (count)) out[FORM(AT_OUT, here)] = lanes[lane];      \
    }

#define DECLARE(k, type, access) VEC(type, LANES) loaded##k[STEPS];
#define READ(k, type, access) READ_##access(loaded##k[step], k, type)
#define TAKE(k, type, access) const VEC(type, LANES) x##k = loaded##k[step];

// At the end of a row, the lanes that are left over repeat the last element.
#define ROLLED _Pragma("unroll 1")
#define READ_REST(k, type, access) VEC(type, LANES) x##k; REST_##access(x##k, k, type)
#define REST_SPACED(to, k, type) READ_LANES(to, k, type, ROLLED, end - at)
#define REST_RUN REST_SPACED
#define REST_ALIGNED REST_SPACED
#define REST_SAME READ_SAME
#define REST_SCALAR READ_SCALAR

KERNEL map_formula(const Params p, TABLE(Axis) table, INPUTS(ARGUMENT) global uchar *out_base,
                   const long out_offset)
{
    global OUT *out = FIRST(OUT, out);
    const Axis inner = table[1], outer = table[2];
    FOR_EACH_OWN_TASK(task, p) {
        const Point point = locate(table + 3, task);
        const idx end = min(point.at[AT_ROW] + p.reach, p.length);
        const idx spacing = GROUP == 1 ? LANES : p.spacing;
        idx at = point.at[AT_ROW];

        while (at + LANES <= end) {
            INPUTS(DECLARE)
            UNROLL for (int step = 0; step < STEPS; step++) {
                if (at + step * spacing + LANES > end) continue;
                const Place place = place_of(inner, at + step * spacing);
                INPUTS(READ)
            }
            UNROLL for (int step = 0; step < STEPS; step++) {
                if (at + LANES > end) continue;
                const Place place = place_of(inner, at);
                const idx position = FORM(AT_POSITION, place);
                INPUTS(TAKE)
                COMPUTE(LANES)
                const VEC(OUT, LANES) result = RESULT(LANES);
#if WRITING == ALIGNED
                *(global VEC(OUT, LANES) *)(out + IN_RUN(AT_OUT, place)) = result;
#elif WRITING == RUN
                VSTORE(LANES)(result, 0, out + IN_RUN(AT_OUT, place));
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
            INPUTS(READ_REST)
            COMPUTE(LANES)
            const VEC(OUT, LANES) result = RESULT(LANES);
            WRITE_LANES(result, ROLLED, end - at)
        }
#endif
    }
}
