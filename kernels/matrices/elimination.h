// The work of lu.cl on one type of number.
//
// Macros, which this file undefines
//   T, F(name)                         that type, and the name of its form of a function
//   GET(i, j), SET(i, j, x)            an entry of the matrix
//   FROM_PLAIN, TO_PLAIN, TO_EXTENDED  conversions
//   WATCH(x)                           sees every operand of a product or a quotient

// Exchanges row k with the pivot's, which is not above it.
INLINE void F(exchange)(SPACE Number *values, SPACE Exponent *exponents, const int k, const Place pivot_row)
{
#if TEAM > 1
    FOR_OWN(j, 0, N) {
        const T upper = GET(k, j), lower = GET(pivot_row, j);
        SET(pivot_row, j, upper);
        SET(k, j, lower);
    }
#else
    FOR(i, k + 1, N) FOR(j, 0, N) {
        const T upper = GET(k, j), lower = GET(i, j);
        const T raised = F(chosen)(pivot_row == i, lower, upper), lowered = F(chosen)(pivot_row == i, upper, lower);
        SET(k, j, raised);
        SET(i, j, lowered);
    }
#endif
}

INLINE Findings F(eliminate)(
    const Params p, global const A *a, global const B *b, global Element *out, global REAL *logarithms,
    private const Problems *problems, SPACE Number *values, SPACE Exponent *exponents)
{
    Findings found = {(Whole)0, (Whole)0};
    Extended determinant = {from_real(1), (Whole)0};
    Place origin[N];  // of each row
    FOR(i, 0, N) {
        origin[i] = i;
        FOR_OWN(j, 0, N) {
            const T x = FROM_PLAIN(entry_of(p, a, problems, i, j));
            SET(i, j, x);
        }
    }
    SYNC;

    FOR(k, 0, N) {
        T pivot = GET(k, k);
        Place pivot_row = k;
        FOR(i, k + 1, N) {
            const T x = GET(i, k);
            const Whole is_better = F(outweighs)(x, pivot);
            pivot = F(chosen)(is_better, x, pivot);
            pivot_row = is_better ? (Place)i : pivot_row;
        }
        SYNC;
        F(exchange)(values, exponents, k, pivot_row);
        SYNC;
#if SOLVES
        FOR(i, k + 1, N) {
            const Place upper = origin[k], lower = origin[i];
            origin[k] = pivot_row == i ? lower : upper;
            origin[i] = pivot_row == i ? upper : lower;
        }
#else
        determinant = extended_product(determinant, TO_EXTENDED(pivot));
        determinant.value = times(determinant.value, pivot_row == k ? (Real)1 : (Real)(-1));
#endif
        const Whole is_zero = size_of(TO_EXTENDED(pivot).value) == 0;
        found.is_singular |= is_zero;
        pivot = F(chosen)(is_zero, FROM_PLAIN(from_real(1)), pivot);
        FOR_OWN(j, k, N) WATCH(GET(k, j));
        FOR_OWN(i, k + 1, N) {
            // A quotient and not a reciprocal's product, so that equal rows cancel exactly.
            const T below = GET(i, k), multiplier = F(quotient)(below, pivot);
            WATCH(below);
            WATCH(multiplier);
            SET(i, k, multiplier);
            FOR(j, k + 1, N) {
                const T x = F(minus_product)(GET(i, j), multiplier, GET(k, j));
                SET(i, j, x);
            }
        }
        SYNC;
    }

#if SOLVES
#pragma unroll 1
    for (idx shift = MEMBER; shift < p.columns; shift += p.column_step) {
        T x[N];
        FOR(i, 0, N) {
            T sum = FROM_PLAIN(right_side(p, b, problems, origin[i], shift));
            FOR(j, 0, i) sum = F(minus_product)(sum, GET(i, j), x[j]);
            WATCH(sum);
            x[i] = sum;
        }
        FOR(step, 0, N) {
            const int i = N - 1 - step;
            T sum = x[i];
            FOR(j, i + 1, N) sum = F(minus_product)(sum, GET(i, j), x[j]);
            x[i] = F(quotient)(sum, GET(i, i));
            WATCH(sum);
            WATCH(x[i]);
            put_solution(p, out, problems, i, shift, TO_PLAIN(x[i]));
        }
    }
#else
    if (MEMBER == 0) put_determinant(p, out, logarithms, problems, determinant, found.is_singular);
#endif
    return found;
}

#undef T
#undef F
#undef GET
#undef SET
#undef FROM_PLAIN
#undef TO_PLAIN
#undef TO_EXTENDED
#undef WATCH
