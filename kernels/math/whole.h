// NumPy's functions of integers that take more than an expression. All wrap. See template.h.

// The host has refused negative exponents.
static T F(whole_power)(const T a, const T b)
{
    ulong result = 1, factor = a;
    for (ulong bits = b; bits; bits >>= 1, factor *= factor)
        if (bits & 1) result *= factor;
    return result;
}

INLINE ulong F(whole_magnitude)(const T a) { return abs(a); }

static ulong F(whole_gcd)(const T a, const T b)
{
    ulong larger = F(whole_magnitude)(a), smaller = F(whole_magnitude)(b);
    while (smaller) {
        const ulong rest = larger % smaller;
        larger = smaller;
        smaller = rest;
    }
    return larger;
}

static T F(whole_lcm)(const T a, const T b)
{
    const ulong divisor = F(whole_gcd)(a, b);
    return divisor ? F(whole_magnitude)(a) / divisor * F(whole_magnitude)(b) : 0;
}

// The square root of 32 bits, rounded down. That of a negative number is what a NaN is cast to.
static T F(whole_root)(const T a)
{
    if (a < 0) return INT_MIN;
    const long near = sqrt((float)a);
    return near - (near * near > a) + ((near + 1) * (near + 1) <= a);
}
