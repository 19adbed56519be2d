// NumPy's functions of real floats that take more than an expression. See template.h.

// Intel's CPU runtime gives a for fmod(a, a) if that is subnormal.
INLINE T F(real_fmod)(const T a, const T b) { return fabs(a) == fabs(b) && a != 0 ? a * 0 : fmod(a, b); }

// Python's %: the result has the sign of b.
static T F(real_remainder)(const T a, const T b)
{
    const T rest = F(real_fmod)(a, b);
    if (rest == 0) return copysign(K(0.0), b);
    return (rest < 0) != (b < 0) ? rest + b : rest;
}

// The quotient that goes with that remainder, which floor(a / b) is not always.
static T F(real_floor_divide)(const T a, const T b)
{
    if (b == 0) return a / b;
    const T rest = F(real_fmod)(a, b);
    const T nearly_whole = (a - rest) / b - (rest != 0 && (rest < 0) != (b < 0));
    if (nearly_whole == 0) return copysign(K(0.0), a / b);
    const T below = floor(nearly_whole);
    return nearly_whole - below > K(0.5) ? below + 1 : below;
}

// nextafter among the values of float16.
static T F(real_next_half)(const T a, const T b)
{
    if (isnan(a) || isnan(b)) return a + b;
    if (a == b) return a;
    if (a == 0) return copysign(FROM_HALF(1, 1), (float)b);
    return FROM_HALF(1, TO_HALF(float, 1, a) + ((a < b) == (a > 0) ? 1 : -1));
}

// The Fourier transform of a disk, 2 J1(r) / r: by the midpoint rule on its integral, or far out by Hankel's series.
static T F(real_disk_transform)(const T r)
{
    const int points = sizeof(T) == 4 ? 8 : 18;
    if (r < (sizeof(T) == 4 ? 10 : 25)) {
        T sum = 0;
        for (int k = 0; k < points; k++) {
            const T c = cospi((k + K(0.5)) / (2 * points));
            sum += (1 - c * c) * cos(r * c);
        }
        return sum * 2 / points;
    }
    T even = 1, odd = 0, term = 1;
    for (int k = 1; k < points; k += 2) {
        odd += term *= (4 - (2 * k - 1) * (2 * k - 1)) / (8 * k * r);
        even += term *= ((2 * k + 1) * (2 * k + 1) - 4) / (8 * (k + 1) * r);
    }
    return K(1.1283791670955126) * ((even + odd) * sin(r) + (odd - even) * cos(r)) / (r * sqrt(r));
}

// That of a ball. Near 0 its two terms cancel, and its series does not.
static T F(real_ball_transform)(const T r)
{
    if (!(r < 1)) return 3 * (sin(r) / r - cos(r)) / (r * r);
    T sum = 1;
    for (int k = 9; k > 0; k--) sum = 1 - sum * r * r / (2 * k * (2 * k + 3));
    return sum;
}
