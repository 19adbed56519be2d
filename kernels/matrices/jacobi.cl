// Eigenvalues and eigenvectors of Hermitian matrices, by cyclic Jacobi rotations.
//
// The vectors are a product of rotations, and so orthonormal however close the values lie. A matrix that is done
// is not changed by the sweeps that its neighbours still need. One that is not finite gives NaNs.
//
// Macros
//   VECTORS  whether those are wanted

#define OWN_PARAMS idx conjugates;

#include "matrices/matrices.h"
#include "matrices/triangle.h"

#define MOST_SWEEPS 64  // convergence is quadratic, and takes about ten at order 16

typedef struct { Number sine; Real versine; } Rotation;  // 1 - cosine, which keeps the digits of a small angle

// Beside the smaller of its two diagonal entries, so that the small eigenvalues of a graded matrix keep their digits.
INLINE Whole matters(SPACE const Number *lower, const int i, const int j)
{
    const Real smaller = min(fabs(AT(lower, i, i).re), fabs(AT(lower, j, j).re));
    return size_of(AT(lower, j, i)) > smaller * (LIMIT(EPSILON) / 2) + LIMIT(MIN);
}

// Of the smaller angle that clears the entry between two diagonal ones, which are `gap` apart.
INLINE Number tangent_for(const Number entry, const Real gap)
{
    const Real unit = power_of_two(-exponent_of(fabs(gap) + size_of(entry))), across = gap * unit / 2;
    const Number x = times(entry, unit);
    return over(x, across + copysign(sqrt(across * across + inner(x, x)), across));
}

INLINE void turn(private Number *x, private Number *y, const Rotation by)
{
    const Number first = *x, second = *y;
    *x = difference(first, minus_product(times(first, by.versine), times(by.sine, -1), second));
    *y = difference(second, minus_product(times(second, by.versine), conjugate(by.sine), first));
}

INLINE Number hermitian_entry(SPACE const Number *lower, const int i, const int j)
{
    const Number x = AT(lower, max(i, j), min(i, j));
    return i > j ? x : conjugate(x);
}

INLINE void set_hermitian_entry(SPACE Number *lower, const int i, const int j, const Number x)
{
    AT(lower, max(i, j), min(i, j)) = i > j ? x : conjugate(x);
}

// Clears the entry of column i in the later row j.
INLINE void clear_entry(SPACE Number *lower, SPACE Number *vectors, const int i, const int j)
{
    const Whole is_active = matters(lower, i, j);
    const Real first = AT(lower, i, i).re, second = AT(lower, j, j).re;
    const Number entry = AT(lower, j, i), zero = from_real(0);
    const Number tangent = chosen(is_active, tangent_for(entry, second - first), zero);
    const Real square = inner(tangent, tangent), secant = sqrt(1 + square), shift = inner(tangent, entry);
    const Rotation rotation = {over(tangent, secant), square / (secant + (1 + square))};
    SYNC;
    if (MEMBER == 0) {
        AT(lower, i, i) = from_real(first - shift);
        AT(lower, j, j) = from_real(second + shift);
        AT(lower, j, i) = chosen(is_active, zero, entry);
    }
    FOR_OWN(k, 0, N) {
        if (k != i && k != j) {
            Number x = hermitian_entry(lower, k, i), y = hermitian_entry(lower, k, j);
            turn(&x, &y, rotation);
            set_hermitian_entry(lower, k, i, x);
            set_hermitian_entry(lower, k, j, y);
        }
#if VECTORS
        Number x = AT(vectors, k, i), y = AT(vectors, k, j);
        turn(&x, &y, rotation);
        AT(vectors, k, i) = x;
        AT(vectors, k, j) = y;
#endif
    }
    SYNC;
}

INLINE Whole is_unfinished(SPACE const Number *lower)
{
    Whole found = 0;
    FOR_OWN(j, 1, N) FOR(i, 0, j) found |= matters(lower, i, j);
    return found;
}

// The place of an eigenvalue in ascending order.
INLINE Place rank_of(SPACE const Number *lower, const int j)
{
    const Real own = AT(lower, j, j).re;
    Place rank = 0;
    FOR(i, 0, N) {
        const Real other = AT(lower, i, i).re;
        rank = (i < j ? other <= own : other < own) ? rank + 1 : rank;
    }
    return rank;
}

KERNEL matrices_jacobi(PARAMS, TABLE(Axis) space, OPERAND(a), OPERAND(values), OPERAND(out))
{
    SPACE Number room[ROOM], vectors_room[VECTORS ? ROOM : SLOTS];
    SPACE Number *const lower = OWN(room), *const vectors = OWN(vectors_room);
    SPACE int ballot;
    FOR_EACH_TASK(task, p) {
        Problems problems;
        find_problems(&problems, p, space, task);
        const Triangle triangle = read_triangle(p, FIRST(A, a), &problems, lower);
        FOR(i, 0, N) FOR_OWN(j, 0, N) {
            if (j <= i)
                AT(lower, i, j) = chosen(triangle.is_finite, scaled(AT(lower, i, j), triangle.headroom), from_real(0));
            if (VECTORS) AT(vectors, i, j) = from_real(i == j ? 1 : 0);
        }
        SYNC;

#pragma unroll 1
        for (int sweep = 0; sweep < MOST_SWEEPS; sweep++) {
            if (!holds_for_any(is_unfinished(lower), &ballot)) break;
            FOR(i, 0, N - 1) FOR(j, i + 1, N) clear_entry(lower, vectors, i, j);
        }

        const Number missing = from_real(NAN);
        if (problems.is_live) FOR_OWN(j, 0, N) {
            Place rank = rank_of(lower, j);
            const Number found = without_negative_zeros(scaled(AT(lower, j, j), -triangle.headroom));
            Real value = triangle.is_finite ? found.re : missing.re;
            FOR_LANES {
                const idx at = problems.of[lane].at[NUMBER] * N + PLACE_IN(rank, lane);
                FIRST(REAL, values)[at] = REAL_IN(value, lane);
            }
#if VECTORS
            FOR(i, 0, N) {
                const Number entry = p.conjugates ? conjugate(AT(vectors, i, j)) : AT(vectors, i, j);
                const Number given = chosen(triangle.is_finite, without_negative_zeros(entry), missing);
                Number x = COPY_OF(given);
                FOR_LANES {
                    const idx at = problems.of[lane].at[IN_OUT] + i * N + PLACE_IN(rank, lane);
                    FIRST(Element, out)[at] = lane_of(&x, lane);
                }
            }
#endif
        }
    }
}
