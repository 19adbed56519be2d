// The Cholesky factor, a column at a time.

#include "matrices/matrices.h"
#include "matrices/triangle.h"

KERNEL matrices_cholesky(PARAMS, TABLE(Axis) space, OPERAND(a), OPERAND(out), OPERAND(status))
{
    SPACE Number room[ROOM];
    SPACE Number *const lower = OWN(room);
    FOR_EACH_TASK(task, p) {
        Problems problems;
        find_problems(&problems, p, space, task);
        const Triangle triangle = read_triangle(p, FIRST(A, a), &problems, lower);
        const Whole root_shift = max(triangle.headroom, (Whole)0) >> 1;
        const Real unit = power_of_two(root_shift), inverse_unit = power_of_two(-root_shift);
        Whole failed = 0;
        FOR(j, 0, N) {
            Real square = AT(lower, j, j).re * unit * unit;
            FOR(k, 0, j) square -= inner(AT(lower, j, k), AT(lower, j, k));
            // A NaN that was given is passed on. Any other comes from an overflow, which a definite matrix cannot have.
            failed |= (square <= 0) | ((square != square) & triangle.is_finite);
            const Real root = sqrt(square);
            FOR_OWN(i, j + 1, N) {
                Number sum = times(times(AT(lower, i, j), unit), unit);
                FOR(k, 0, j) sum = minus_product(sum, AT(lower, i, k), conjugate(AT(lower, j, k)));
                AT(lower, i, j) = over(sum, root);
            }
            SYNC;
            if (MEMBER == 0) AT(lower, j, j) = from_real(root);
        }
        SYNC;
        FOR(i, 0, N) FOR_OWN(j, 0, N) {
            const Number x = j <= i ? times(AT(lower, i, j), inverse_unit) : from_real(0);
            put_entry(p, FIRST(Element, out), &problems, i, j, x);
        }
        report(FIRST(int, status), &problems, failed);
    }
}
