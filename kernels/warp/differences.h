// 64-bit integers: a weighted sum of their differences from one of them, which is added again as an integer.
#define DIFFERENCE(x, base) ((x) >= (base) ? (double)((ulong)(x) - (ulong)(base)) : -(double)((ulong)(base) - (ulong)(x)))

INLINE IN moved(const IN base, const double by)
{
    const ulong flip = (IN)-1 < 0 ? 1UL << 63 : 0, distance = convert_ulong_sat(ROUNDED(double, fabs(by)));
    return (by < 0 ? sub_sat(base ^ flip, distance) : add_sat(base ^ flip, distance)) ^ flip;
}
