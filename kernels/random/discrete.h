// The Poisson and binomial distributions: inversion for a small mean, and otherwise Hoermann's transformed
// rejection (PTRS and BTRS). A count is the mean's whole part plus an offset, so it keeps its last digits beyond 2^53.

#define LEAST_REJECTED_MEAN 10.0
#define LONGEST_SEARCH 100  // beyond it lies less than 1e-60; rounding alone leads there

// The purposes of blocks.
#define SEARCHES 0
#define PROPOSALS 1

#define AS_REAL(k) TO(REAL, LANES, k)
#define AS_INT(x) TO(long, LANES, x)

// Adds the masses up until they pass a uniform number. The mass at k + 1 is that at k times
// (rate - k * decline) / (k + 1).
INLINE Int by_search(const Source source, Int is_open, const Real at_zero, const Real rate, const Real decline)
{
    Real found = 0;
    for (uint attempt = 0; ANY(is_open); attempt++) {
        Real rest = AS_REAL(BITS_OF(block_of(source, attempt, SEARCHES).x >> 11)) * 0x1p-53, mass = at_zero;
        for (int k = 0; k < LONGEST_SEARCH && ANY(is_open); k++) {
            found = is_open ? (Real)k : found;
            is_open = is_open && rest >= mass;
            rest = rest - mass;
            mass = mass * ((rate - (REAL)k * decline) * (1.0 / (k + 1)));
        }
    }
    return AS_INT(found);
}

constant REAL STIRLING[] = {OVER(12), -OVER(360), OVER(1260), -OVER(1680), OVER(1188), -691 * OVER(360360)};

// Poisson's mass at k, which is `excess` above the mean, in Loader's saddle-point form: nothing in it cancels, however
// large the mean. Stirling's series needs a k of 8, so a smaller one is reached from k + 8.
INLINE Real poisson_mass(Real k, const Real mean, Real excess)
{
    Real factor = 1;
    const Int is_low = k < 8.0;
    if (ANY(is_low)) {
        const Real inverse = 1.0 / mean;
        for (int step = 1; step <= 8; step++) factor = factor * ((k + (REAL)step) * inverse);
        factor = is_low ? factor : (Real)1;
        k = is_low ? k + 8.0 : k, excess = is_low ? excess + 8.0 : excess;
    }
    const Real s = excess / (k + mean), inverse = 1.0 / k, square = inverse * inverse;
    Real deviance = excess * s + 2.0 * k * atanh_excess(s);
    if (ANY(fabs(s) > 0.17)) deviance = fabs(s) > 0.17 ? k * log_of(k / mean) - excess : deviance;
    POLYNOMIAL(series, square, STIRLING, 6);
    return factor * exp_of(-(deviance + series * inverse)) * sqrt(inverse * 0.15915494309189535);
}

typedef struct {
    Real a, b, centre;  // an offset is floor((2 a / s + b) u + centre), for u in (-1/2, 1/2) and s = 1/2 - |u|
    Real sure;          // a chance below which it is accepted, unless s is small
    Real height;        // the hat is this over a / s^2 + b
} Hat;

typedef struct { Real offset, level; Int is_unsure; } Proposal;

INLINE Proposal proposal_of(const Source source, const uint attempt, const Hat hat)
{
    const Block block = block_of(source, attempt, PROPOSALS);
    const Real u = REAL_OF(block.x >> 12 | (ulong)ONE_BITS) - 1.5 + 0x1p-53, s = 0.5 - fabs(u);
    const Real chance = fraction_of(UPPER(block.y), LOWER(block.y)), inverse = 1.0 / s;
    const Real offset = floor((2.0 * hat.a * inverse + hat.b) * u + hat.centre);
    const Real level = chance * hat.height / (hat.a * inverse * inverse + hat.b);
    return (Proposal){fabs(offset) < 0x1p62 ? offset : (Real)0x1p62, level, s < 0.07 || chance > hat.sure};
}

INLINE Int poisson_of(const Source source, const Real lam)
{
    const Int is_small = lam < LEAST_REJECTED_MEAN;
    Int searched = 0, is_open = lam >= LEAST_REJECTED_MEAN;
    if (ANY(is_small)) searched = by_search(source, is_small, exp_of(-lam), lam, 0);
    if (!ANY(is_open)) return searched;

    // The published hat and squeeze are each crossed by 0.6% near a mean of 10, so these have a margin.
    const Real mean = is_small ? (Real)LEAST_REJECTED_MEAN : lam, whole = floor(mean), part = mean - whole;
    const Real b = 0.931 + 2.53 * sqrt(mean);
    const Hat hat = {
        0.02483 * b - 0.059, b, part + 0.43, 0.98 * (0.9277 - 3.6224 / (b - 2.0)), 1.01 * (1.1239 + 1.1328 / (b - 3.4))};
    Real offset = 0;
    for (uint attempt = 0; ANY(is_open); attempt++) {
        const Proposal one = proposal_of(source, attempt, hat);
        offset = is_open ? one.offset : offset;
        is_open = is_open && one.is_unsure;
        if (!ANY(is_open)) break;
        const Real k = whole + one.offset;
        is_open = is_open && (k < 0.0 || one.level > poisson_mass(fabs(k), mean, one.offset - part));
    }
    return is_small ? searched : AS_INT(whole) + AS_INT(offset);
}

// Up to a constant, the binomial mass is the product of Poisson's for the successes and for the failures.
// `most` is the offset at which there are none of those.
INLINE Real binomial_mass(const Real offset, const Real whole, const Real part, const Real most)
{
    const Real excess = offset - part;
    return poisson_mass(fabs(whole + offset), whole + part, excess)
         * poisson_mass(fabs(most - offset), most - part, -excess);
}

INLINE Int binomial_of(const Source source, const Int n, const Real chance)
{
    const Int is_mirrored = chance > 0.5;
    const Real p = is_mirrored ? 1.0 - chance : chance, q = 1.0 - p, trials = AS_REAL(n), mean = trials * p;
    const Int is_small = mean < LEAST_REJECTED_MEAN;
    Int found = 0, is_open = mean >= LEAST_REJECTED_MEAN;
    if (ANY(is_small)) {
        const Real odds = p / q;
        found = by_search(source, is_small, exp_of(trials * log_with(q, -p, true)), trials * odds, odds);
    }
    if (ANY(is_open)) {
        const Real whole = floor(mean), part = mean - whole, most = AS_REAL(n - AS_INT(whole));
        const Real spread = sqrt(mean * q), b = 1.15 + 2.53 * spread;
        const Real height = (2.83 + 5.1 / b) * spread * binomial_mass(floor(part + p), whole, part, most);
        const Hat hat = {0.0248 * b - 0.0873 + 0.01 * p, b, part + 0.5, 0.92 - 4.2 / b, height};
        Real offset = 0;
        for (uint attempt = 0; ANY(is_open); attempt++) {
            const Proposal one = proposal_of(source, attempt, hat);
            offset = is_open ? one.offset : offset;
            is_open = is_open && one.is_unsure;
            if (!ANY(is_open)) break;
            const Int is_outside = one.offset < -whole || one.offset > most;
            is_open = is_open && (is_outside || one.level > binomial_mass(one.offset, whole, part, most));
        }
        found = is_small ? found : AS_INT(whole) + AS_INT(offset);
    }
    return is_mirrored ? n - found : found;
}
