// A polynomial by Horner's rule, with any number of coefficients.
//
// Macros: those of signal.h, and
//   IN, COEFFICIENT, OUT   the types in memory
//   COMPUTE(n), RESULT(n)  one step, from the value so far x0, the point x1 and the coefficient x2
//   LIBRARIES              the headers of math/ that it uses
//   STACKED                whether the results have polynomials of their own. The index space then has their points
//                          and their first coefficients; otherwise the points lie as the results do.

#pragma OPENCL FP_CONTRACT OFF

#define OWN_PARAMS idx terms, term_stride;
#include "signal/signal.h"
#include "math/template.h"
#include LIBRARIES

#define AT_IN 0
#define AT_COEFFICIENT 1

#define DEFINE_STEP(name, n)                                                                   \
    INLINE VEC(OUT, n) name(const VEC(OUT, n) x0, const VEC(IN, n) x1, const COEFFICIENT next) \
    {                                                                                          \
        const VEC(COEFFICIENT, n) x2 = (VEC(COEFFICIENT, n))next;                              \
        COMPUTE(n)                                                                             \
        return RESULT(n);                                                                      \
    }
DEFINE_STEP(step_of_lanes, LANES)
DEFINE_STEP(step_of_one, 1)

KERNEL signal_horner(const Params p, TABLE(Axis) space, OPERAND(coefficients), OPERAND(points), OPERAND(out))
{
    global const COEFFICIENT *coefficients = FIRST(COEFFICIENT, coefficients);
    global const IN *points = FIRST(IN, points);
    global OUT *out = FIRST(OUT, out);
    FOR_EACH_TASK(task, p) {
        const idx start = OWN_START(task);
        if (!STACKED && start + (VECTORS - 1) * SPACING + LANES <= p.count) {
            VEC(IN, LANES) x[VECTORS];
            VEC(OUT, LANES) y[VECTORS];
            FOR_EACH_VECTOR(k) {
                x[k] = VLOAD(LANES)(0, points + start + k * SPACING);
                y[k] = (VEC(OUT, LANES))0;
            }
            for (idx term = 0; term < p.terms; term++) {
                const COEFFICIENT next = coefficients[term * p.term_stride];
                FOR_EACH_VECTOR(k) y[k] = step_of_lanes(y[k], x[k], next);
            }
            FOR_EACH_VECTOR(k) VSTORE(LANES)(y[k], 0, out + start + k * SPACING);
        } else {
            for (int k = 0; k < VECTORS * LANES; k++) {
                const idx at = start + k / LANES * SPACING + k % LANES;
                if (at >= p.count) break;
                const Point point = STACKED ? locate(space, at) : (Point){{at, 0}};
                const IN x = points[point.at[AT_IN]];
                OUT y = (OUT)0;
                for (idx term = 0; term < p.terms; term++)
                    y = step_of_one(y, x, coefficients[point.at[AT_COEFFICIENT] + term * p.term_stride]);
                out[at] = y;
            }
        }
    }
}
