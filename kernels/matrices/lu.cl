// Gaussian elimination with partial pivoting, and what follows from it.
//
// It runs on plain numbers first. If one of them strays so far from 1 that a product could have overflowed or
// vanished, it runs again on extended ones.
//
// Macros
//   GIVES            SOLUTION, INVERSE, DETERMINANT, or LOGARITHM for its sign and the logarithm of its modulus
//   B, LOAD_B(x, n)  as for A, of a solution's right-hand side
//
// `extra` is the status of a solution or an inverse, or has the logarithms.

#define OWN_PARAMS idx columns, column_step, b_row, b_column;

#include "matrices/matrices.h"
#include "matrices/extended.h"

#define SOLUTION 0
#define INVERSE 1
#define DETERMINANT 2
#define LOGARITHM 3
#define SOLVES (GIVES == SOLUTION || GIVES == INVERSE)
#if GIVES != SOLUTION
#define B A
#endif

// The product of two numbers within 2^SAFE of 1 is a normal number, and so is its rounding error.
#define SAFE ((BIAS - LIMIT(MANT_DIG)) / 2 - 1)

#if TEAM > 1
typedef short Exponent;
#else
typedef Whole Exponent;
#endif

typedef struct { Whole is_singular, has_strayed; } Findings;

INLINE Whole strays(const Number x)
{
    const Real size = size_of(x), most = power_of_two((Whole)SAFE), least = power_of_two((Whole)(-SAFE));
    return (size > most) | ((size < least) & (size != 0));
}

INLINE void put_determinant(
    const Params p, global Element *out, global REAL *logarithms, private const Problems *problems,
    const Extended determinant, const Whole is_singular)
{
    const Number zero = from_real(0), value = determinant.value;
#if GIVES == LOGARITHM
#if COMPLEX
    const Real modulus = sqrt(inner(value, value));
    const Number direction = over(value, modulus);
#else
    const Real modulus = fabs(value.re);
    const Number direction = from_real(value.re < 0 ? (Real)(-1) : (Real)1);
#endif
    Real logarithm = log(modulus) + TO(REAL, LANES, determinant.exponent) * log((REAL)2);
    logarithm = is_singular ? (Real)(-INFINITY) : logarithm;
    put_entry(p, out, problems, 0, 0, chosen(is_singular, zero, direction));
    if (problems->is_live) FOR_LANES logarithms[problems->of[lane].at[NUMBER]] = REAL_IN(logarithm, lane);
#else
    put_entry(p, out, problems, 0, 0, chosen(is_singular, zero, scaled(value, determinant.exponent)));
#endif
}

// That row of each problem's column, which lies `shift` after its first.
INLINE Number right_side(
    const Params p, global const B *b, private const Problems *problems, Place row, const idx shift)
{
    Number x;
    FOR_LANES {
        const idx column = min(problems->of[lane].at[COLUMN] + shift, p.columns - 1), i = PLACE_IN(row, lane);
#if GIVES == SOLUTION
        const B given = b[problems->of[lane].at[IN_B] + i * p.b_row + column * p.b_column];
        set_lane(&x, lane, LOAD_B(given, 1));
#else
        Element unit = 0;
        *(private REAL *)&unit = i == column;
        set_lane(&x, lane, unit);
#endif
    }
    return COPY_OF(x);
}

INLINE void put_solution(
    const Params p, global Element *out, private const Problems *problems, const int i, const idx shift,
    const Number given)
{
    Number x = COPY_OF(given);
    FOR_LANES {
        const idx column = problems->of[lane].at[COLUMN] + shift;
        if (problems->is_live && column < p.columns)
            out[problems->of[lane].at[IN_OUT] + i * p.out_row + column] = lane_of(&x, lane);
    }
}

#define T Number
#define F(name) name
#define GET(i, j) AT(values, i, j)
#define SET(i, j, x) (AT(values, i, j) = (x))
#define FROM_PLAIN(x) (x)
#define TO_PLAIN(x) (x)
#define TO_EXTENDED(x) extended(x, 0)
#define WATCH(x) (found.has_strayed |= strays(x))
#include "matrices/elimination.h"

#undef LOOPS
#define LOOPS ROLLED
#define T Extended
#define F(name) extended_##name
#define GET(i, j) ((Extended){AT(values, i, j), AT(exponents, i, j)})
#define SET(i, j, x) (AT(values, i, j) = (x).value, AT(exponents, i, j) = (x).exponent)
#define FROM_PLAIN(x) extended(x, 0)
#define TO_PLAIN(x) scaled((x).value, (x).exponent)
#define TO_EXTENDED(x) (x)
#define WATCH(x) (void)0
#include "matrices/elimination.h"

KERNEL matrices_lu(PARAMS, TABLE(Axis) space, OPERAND(a), OPERAND(b), OPERAND(out), OPERAND(extra))
{
    SPACE Number values[ROOM];
    SPACE Exponent exponents[ROOM];
    SPACE int ballot;
    FOR_EACH_TASK(task, p) {
        Problems problems;
        find_problems(&problems, p, space, task);
#define OPERANDS p, FIRST(A, a), FIRST(B, b), FIRST(Element, out), FIRST(REAL, extra), &problems
        Findings found = eliminate(OPERANDS, OWN(values), OWN(exponents));
        if (holds_for_any(found.has_strayed, &ballot)) {
#if TEAM == 1
            Number values[ROOM];  // rolled loops would keep the others out of registers
#endif
            found = extended_eliminate(OPERANDS, OWN(values), OWN(exponents));
        }
#if SOLVES
        report(FIRST(int, extra), &problems, found.is_singular);
#endif
    }
}
