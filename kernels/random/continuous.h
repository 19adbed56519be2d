// The normal, exponential, gamma and beta distributions. A lane that has been accepted keeps its value while the
// others go on, so a value does not depend on its neighbours. No vector of conditions is negated, which Oclgrind gets
// wrong.

// The purposes of blocks.
#define FIRST_GAMMA 0
#define SECOND_GAMMA 1
#define BOOSTS 2

// Above 0 and up to 1, with all the digits of a Real down to 2^-40 or so.
INLINE Real fraction_of(const Half upper, const Half lower)
{
    return TO(REAL, LANES, upper) * R(0x1p-32) + (TO(REAL, LANES, lower) + R(0.5)) * R(0x1p-64);
}

// It is never 0, and as fine near 0 as its tail is long.
INLINE Real exponential_of(const Long bits)
{
    const Half upper = UPPER(bits), lower = LOWER(bits);
    return -log_with(fraction_of(upper, lower), -fraction_of(UINT_MAX - upper, UINT_MAX - lower), true);
}

// Box and Muller's transform.
INLINE Pair normals_at(const Real fraction, const Word angle)
{
    return on_circle(root(R(-2.0) * log_of(fraction)), angle);
}

#if WIDTH == 32
// The angle takes 25 of the bits, and the radius the other 39.
INLINE Pair normals_of(const Long bits)
{
    const Real lower = TO(REAL, LANES, (LOWER(bits) & 127) * 2 + 1);
    return normals_at(MAD(TO(REAL, LANES, UPPER(bits)), 0x1p-32f, lower * 0x1p-40f), LOWER(bits));
}
#else
INLINE Pair normals_of(const Block block) { return normals_at(fraction_of(UPPER(block.x), LOWER(block.x)), block.y); }
#endif

constant REAL LOG_TAIL[] = {OVER(4), -OVER(5), OVER(6), -OVER(7), OVER(8), -OVER(9), OVER(10), -OVER(11), OVER(12)};

// Marsaglia and Tsang's method, for the shape itself if it is at least 1 and otherwise for one more.
//
// It proposes d (1 + t)^3 for a normal t. The log of the chance of acceptance is 3 d times what is left of
// log(1 + t) after three terms. A series gives that for the small t of a large shape, where they would cancel.
INLINE Real gamma_above_one(const Source source, const uint purpose, const Real shape)
{
    const Real d = (shape < R(1.0) ? shape + R(1.0) : shape) - OVER(3), spread = inverse_root(d) * OVER(3);
    Real value = shape;
    Int is_open = shape < (REAL)INFINITY;
    for (uint attempt = 0; ANY(is_open); attempt++) {
        const Block block = block_of(source, attempt, purpose);
        const Word angle = OF_WIDTH(UPPER(block.y), block.y >> 32 << 32 | 0x80000000UL);
        const Real t = normals_at(fraction_of(UPPER(block.x), LOWER(block.x)), angle).x * spread;
        const Real w = R(1.0) + t, rounded = w - R(1.0), square = t * t;
        const Int is_small = square < R(0x1p-10);

        POLYNOMIAL(tail, t, LOG_TAIL, OF_WIDTH(5, 9));
        const Real terms = rounded * (R(1.0) + rounded * (rounded * OVER(3) - R(0.5)));
        const Real left = is_small ? -(d * square) * square * tail : d * (log_of(fabs(w)) - terms);
        const Real chance = (TO(REAL, LANES, LOWER(block.y)) + R(0.5)) * R(0x1p-32);
        const Real proposed = is_small ? d + d * (t * (R(3.0) + t * (R(3.0) + t))) : d * (w * w * w);
        value = is_open ? proposed : value;
        is_open = is_open && (w <= R(0.0) || log_of(chance) > R(3.0) * left);
    }
    return value;
}

// Below 1, that is multiplied by exp(-E / shape) for an exponential E.
INLINE Real gamma_of(const Source source, const Real shape)
{
    const Real value = gamma_above_one(source, FIRST_GAMMA, shape);
    if (!ANY(shape < R(1.0))) return value;
    const Real boosted = value * exp_of(-quotient(exponential_of(block_of(source, 0, BOOSTS).x), shape));
    return shape < R(1.0) ? boosted : value;
}

#if WIDTH == 64
// X / (X + Y) of two gamma variates. With tiny shapes both would vanish, so only the ratio of their factors is
// applied, to the one that it diminishes.
INLINE Real beta_of(const Source source, const Real a, const Real b)
{
    Real x = gamma_above_one(source, FIRST_GAMMA, a), y = gamma_above_one(source, SECOND_GAMMA, b);
    if (ANY(a < 1.0 || b < 1.0)) {
        const Block block = block_of(source, 0, BOOSTS);
        const Real least = a < b ? a : b;
        const Real of_x = a < 1.0 ? exponential_of(block.x) * (least / a) : (Real)0;
        const Real of_y = b < 1.0 ? exponential_of(block.y) * (least / b) : (Real)0;
        const Real factor = exp_of(-fabs(of_x - of_y) / least);
        x = of_x > of_y ? x * factor : x;
        y = of_y > of_x ? y * factor : y;
    }
    const Real scale = x > 1.0 ? (Real)0.5 : (Real)1;  // so that the sum cannot overflow
    return x * scale / (x * scale + y * scale);
}
#endif
