// A float with twice the digits, as hi + lo: sums of any length keep the accuracy of one addition.

typedef struct { VEC(TOTAL, N) hi, lo; } W(Wide);

INLINE W(Wide) W(widen)(const VEC(TOTAL, N) x)
{
    return (W(Wide)){x, (VEC(TOTAL, N))(0)};
}

INLINE W(Wide) W(add_wide)(const W(Wide) a, const W(Wide) b)
{
    const VEC(TOTAL, N) sum = a.hi + b.hi, from_b = sum - a.hi;
    VEC(TOTAL, N) error = (a.hi - (sum - from_b)) + (b.hi - from_b) + (a.lo + b.lo);
    error = fabs(error) < INFINITY ? error : (VEC(TOTAL, N))(0);  // an infinite sum stays infinite
    const VEC(TOTAL, N) hi = sum - (0 - error);                   // and a negative zero negative
    return (W(Wide)){hi, error - (hi - sum)};
}

INLINE W(Wide) W(times_power)(const W(Wide) x, const VEC(TOTAL, N) power_of_two)
{
    return (W(Wide)){x.hi * power_of_two, x.lo * power_of_two};
}

INLINE Wide1 W(wide_lane)(W(Wide) x, const int lane)
{
    return (Wide1){LANE(TOTAL, x.hi, lane), LANE(TOTAL, x.lo, lane)};
}
