// The lower triangle of a Hermitian matrix. The upper one is read as the lower one of the conjugate.

// The largest entry is scaled to this exponent, which leaves room above it for a norm and keeps small entries normal.
#define TOP (BIAS - 8)

typedef struct { Whole is_finite, headroom; } Triangle;  // 2^headroom takes the largest entry to TOP

INLINE Triangle read_triangle(const Params p, global const A *a, private const Problems *problems, SPACE Number *lower)
{
    FOR(i, 0, N) FOR_OWN(j, 0, i + 1) {
        const Number x = entry_of(p, a, problems, i, j);
        AT(lower, i, j) = i == j ? from_real(x.re) : x;
    }
    SYNC;
    Whole all_finite = (Whole)0 == 0, highest = -BIAS;
    FOR(i, 0, N) FOR(j, 0, i + 1) {
        all_finite &= is_finite(AT(lower, i, j));
        highest = max(highest, exponent_of(size_of(AT(lower, i, j))));
    }
    SYNC;
    return (Triangle){all_finite, TOP - highest};
}
