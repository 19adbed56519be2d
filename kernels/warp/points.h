// Coordinates with 48 bits or more, and the spline at one point, wherever that lies.

#pragma OPENCL FP_CONTRACT OFF

#include "warp/precise.h"

// A coordinate as its floor and the rest. Whether it is past a half, or on one, is decided before that is rounded.
typedef struct { long whole; REAL rest; bool upper, tie, lost; } Spot;
#define FARTHEST 0x1p62f

#if DOUBLES
INLINE Spot spot_of(const Precise x)
{
    const double near = x > FARTHEST ? FARTHEST : x > -FARTHEST ? x : -FARTHEST, whole = floor(near);
    return (Spot){whole, near - whole, near + 0.5 >= whole + 1, near - whole == 0.5, near != x};
}
#else
// An affine map has lost its last bits, so a point that nearly lies on a whole or a half is put there.
INLINE Spot spot_of(const Precise x)
{
    if (!(fabs(x.s0) < FARTHEST)) return (Spot){x.s0 > 0 ? FARTHEST : -FARTHEST, 0, false, false, true};
    const float high = rint(x.s0), low = rint(x.s1);
    float rest = (x.s0 - high) + (x.s1 - low);
#ifdef COLUMNS
    if (fabs(rest - rint(2 * rest) / 2) < 0x1p-26f) rest = rint(2 * rest) / 2;
#endif
    const float below = floor(rest);
    return (Spot){(long)high + (long)low + (long)below, rest - below, rest - below >= 0.5f, rest - below == 0.5f, false};
}
#endif

typedef struct { Precise at[RANK]; } Coordinates;

#ifdef COLUMNS
// With `anew` it is read again, so that a GPU need not keep the whole matrix in its registers until then.
INLINE Precise entry(const Params p, global const MAP *map, const Source axis, const idx column, const bool anew)
{
    if (column < 0 || (p.diagonal && column != axis.row)) return (Precise)0;
    map += axis.map + column * p.column_stride;
    const MAP x = anew ? *(volatile global const MAP *)map : *map;
    return LOAD_MAP(x);
}
#endif

// Of the result at (x, y) in a tile. The terms are added in SciPy's order, so that its ties fall the same way.
INLINE Coordinates coordinates_of(const Params p, ENTRIES(Source) axes, global const MAP *map,
                                  global const OFFSET *offsets, const Point tile, const idx x, const idx y, const bool anew)
{
    Coordinates found;
    UNROLL for (int k = 0; k < RANK; k++) {
        const Source axis = axes[k];
#ifdef COLUMNS
        Precise sum = LOAD_OFFSET(offsets[axis.offset]);
        UNROLL for (int column = 0; column < COLUMNS; column++) {
            const idx index = tile.at[AT_MAP + column] + (column == p.x_map ? x : column == p.y_map ? y : 0);
            const Precise place = plus_product(PRECISE(index), PRECISE(p.centred), PRECISE(0.5f));
            sum = plus_product(sum, entry(p, map, axis, column, anew), place);
        }
#else
        const Precise sum = LOAD_MAP(map[tile.at[AT_MAP] + x * p.x_map + y * p.y_map + axis.map]);
#endif
        found.at[k] = plus_product(sum, PRECISE(p.margin), PRECISE(1));
    }
    return found;
}

#pragma OPENCL FP_CONTRACT DEFAULT

INLINE long floor_mod(const long x, const idx period)
{
    if ((ulong)x < (ulong)period) return x;
    const long rest = x == (int)x && sizeof(idx) == 4 ? (int)x % (int)period : x % period;
    return rest < 0 ? rest + period : rest;
}

// The offset of each tap along one axis, or NO_TAP for the constant, and its weight. False if the result is p.fill.
#define NO_TAP ((idx)((uidx)1 << (8 * sizeof(idx) - 1)))
INLINE bool find_taps(const Params p, const Source axis, const Precise coordinate, idx *offsets, REAL *weights)
{
    Spot spot = spot_of(coordinate);
    if (spot.lost && (p.mode != EDGE || isnan(LEADING(coordinate)))) return false;
    long whole = spot.whole - axis.start;
    if (p.bounds && (whole < 0 || whole + (spot.rest > 0) >= axis.n)) {
        if (p.bounds == FILLED) return false;
        const long lapped = axis.n > 1 ? floor_mod(whole, axis.n - 1) : 0;
        whole = whole < 0 && lapped == 0 && spot.rest == 0 ? axis.n - 1 : lapped;
    } else if (p.mode >= WRAP && axis.n > 1) {
        const long phase = floor_mod(whole, period_of(axis.n, p.mode));
        // A tie is rounded up after the point has been mirrored.
        if (spot.tie && phase >= axis.n - (p.mode == REFLECT && whole < 0)) spot.upper = false;
        whole = phase;
    }
    const bool up = ORDER % 2 == 0 && spot.upper;
    const idx first = clamp(whole, -8L, 2L * axis.n + 8) + up - ORDER / 2;
    const REAL t = spot.rest + (ORDER % 2 ? 0.0f : up ? -0.5f : 0.5f);
    WEIGH(weights, t)
    UNROLL for (int tap = 0; tap < TAPS; tap++) {
        const idx seen = seen_at(first + tap, axis.n, p.mode);
        offsets[tap] = seen < 0 ? NO_TAP : seen * axis.stride;
    }
    return true;
}

#ifdef EXACT
#include "warp/differences.h"
#endif

// A tap whose weight is 0 contributes nothing, whatever its value.
INLINE OUT value_at(const Params p, ENTRIES(Source) axes, global const IN *in, const Coordinates point)
{
    idx offsets[RANK][TAPS];
    REAL weights[RANK][TAPS];
    UNROLL for (int k = 0; k < RANK; k++)
        if (!find_taps(p, axes[k], point.at[k], offsets[k], weights[k])) return VALUE(OUT, p.fill);

    WORK sum = 0;
#ifdef EXACT
    IN base = 0;
    bool based = false;
#endif
    UNROLL_ROWS for (int row = 0; row < TAP_ROWS; row++) {
        idx offset = 0;
        REAL weight = 1;
        bool inside = true;
        UNROLL for (int k = 1, rest = row; k < RANK; k++, rest /= TAPS) {
            inside &= offsets[k][rest % TAPS] != NO_TAP;
            offset += inside ? offsets[k][rest % TAPS] : 0;
            weight *= weights[k][rest % TAPS];
        }
        UNROLL for (int tap = 0; tap < TAPS; tap++) {
            const bool is_read = inside && offsets[0][tap] != NO_TAP;
            const IN x = READ_ONE(in + (is_read ? offset + offsets[0][tap] : 0));
#if ORDER == 0
            if (!is_read) return VALUE(OUT, p.fill);
            sum = LOAD(x, 1);
#else
            const REAL share = weight * weights[0][tap];
#ifdef EXACT
            if (!based && share != 0) base = is_read && abs(x) >> 40 ? x : 0, based = true;
            const WORK value = is_read ? DIFFERENCE(x, base) : VALUE(WORK, p.cval) - base;
#else
            const WORK value = is_read ? LOAD(x, 1) : VALUE(WORK, p.cval);
#endif
            if (share != 0) sum += share * value;
#endif
        }
    }
#ifdef EXACT
    if (base) return EXACT(moved(base, sum), 1);
#endif
    return STORE(sum, 1);
}
