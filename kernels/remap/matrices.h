// The points of a matrix. That of a tile's middle is worked out with 48 bits or more, and the others count from the
// element beside it, so that their error does not grow with the image.
//
// Macros
//   DOUBLES  whether the device has them
//   SNAPS    whether a point within its error of an element is put there. For one tap, one as near to a tie goes up.

#include "warp/precise.h"

#define REACH 1024  // a tile whose points lie further from its middle is steep, and is worked out in smaller parts
#define SINGULAR 0x1p-40f  // a determinant this small beside its terms is only their rounding

#if DOUBLES
#define NARROWED(x) ((REAL)(x))
typedef int Exponent;
#else
#define NARROWED(x) ((x).s0 + (x).s1)
typedef int2 Exponent;  // Oclgrind misreads a scalar one
#endif

#if ON_CPU
#define SHARED private
#else
#define SHARED local
#endif

typedef struct { Precise at[3][3]; } Matrix;  // from the result to the input, times any factor

// The point at (x, y) from the middle is origin + (start + x across + y down) / (1 + x across[2] + y down[2]).
typedef struct { int origin[2], steep; REAL start[2], across[3], down[3], slack; } Frame;

INLINE void read_matrix(const Params p, global const MAP *map, SHARED Matrix *found)
{
    Precise m[3][3];
    UNROLL for (int i = 0; i < 3; i++)
        UNROLL for (int j = 0; j < 3; j++) {
            const MAP entry = map[min(i, ROWS - 1) * p.y_map + j * p.x_map];
            m[i][j] = i < ROWS ? LOAD_MAP(entry) : PRECISE(j == 2 ? 1.0f : 0.0f);
        }
#if ROWS == 3  // so that the products of its entries fit a float
    Precise largest = 0;
    UNROLL for (int k = 0; k < 9; k++) largest = fmax(largest, fabs(m[k / 3][k % 3]));
    const Exponent exponent = clamp(ilogb(LEADING(largest)), -1000, 1000);
    UNROLL for (int k = 0; k < 9; k++) m[k / 3][k % 3] = ldexp(m[k / 3][k % 3], 8 - exponent);
#endif
    Precise determinant = 0;
    REAL terms = 0;
    UNROLL for (int i = 0; i < 3; i++)
        UNROLL for (int j = 0; j < 3; j++) {
            const Precise first = plus_product(0, m[(j + 1) % 3][(i + 1) % 3], m[(j + 2) % 3][(i + 2) % 3]);
            const Precise cofactor = plus_product(first, -m[(j + 1) % 3][(i + 2) % 3], m[(j + 2) % 3][(i + 1) % 3]);
            found->at[i][j] = p.invert ? cofactor : m[i][j];
            if (j == 2) {
                determinant = plus_product(determinant, m[2][i], cofactor);
                terms += fabs(NARROWED(m[2][i]) * NARROWED(first));
            }
        }
    if (p.invert && !(fabs(NARROWED(determinant)) > SINGULAR * terms)) found->at[2][2] = NAN;
}

// For the points up to (x_reach, y_reach) from (x, y). The matrix is read anew, and so holds no registers meanwhile.
INLINE Frame frame_at(volatile SHARED const Matrix *m, const int x, const int y, const int x_reach, const int y_reach)
{
    Precise sums[3];
    UNROLL for (int k = 0; k < 3; k++)
        sums[k] = plus_product(plus_product(m->at[k][2], m->at[k][0], PRECISE(x)), m->at[k][1], PRECISE(y));
    const REAL scale = isinf(NARROWED(sums[2])) ? NAN : 1 / NARROWED(sums[2]);
    Frame frame;
    frame.across[2] = NARROWED(m->at[2][0]) * scale, frame.down[2] = NARROWED(m->at[2][1]) * scale;
    REAL reach = 0;
    UNROLL for (int k = 0; k < 2; k++) {
        const REAL near = rint(NARROWED(sums[k]) * scale), origin = fabs(near) < FARTHEST ? near : 0;
        const Precise start = plus_product(sums[k], PRECISE(-origin), sums[2]);
        const Precise across = plus_product(m->at[k][0], PRECISE(-origin), m->at[2][0]);
        const Precise down = plus_product(m->at[k][1], PRECISE(-origin), m->at[2][1]);
        frame.origin[k] = (int)origin;
        frame.start[k] = NARROWED(start) * scale;
        frame.across[k] = NARROWED(across) * scale, frame.down[k] = NARROWED(down) * scale;
        const REAL own = fabs(frame.start[k]) + fabs(frame.across[k]) * x_reach + fabs(frame.down[k]) * y_reach;
        reach = own > reach || isnan(own) ? own : reach;
    }
    frame.steep = !(reach <= REACH && fabs(frame.across[2]) * x_reach + fabs(frame.down[2]) * y_reach <= 0.5f);
    frame.slack = sizeof(REAL) == 8 ? 0x1p-36f : (frame.steep ? 2 : reach + 1) * 0x1.8p-22f;
    return frame;
}

INLINE void set_snapped(Footing *footing, const int k, const Ints origin, const Reals given, const REAL slack)
{
    if (TAPS == 1) set_cells(footing, k, origin, given + (0.5f + slack));
    else set_cells(footing, k, origin, SNAPS ? (fabs(given - rint(given)) <= slack ? rint(given) : given) : given);
}

// Of the W pixels from (x, y) on, which count from the middle of a tile that is not steep.
INLINE void find_footing(Footing *footing, const Frame frame, const int x, const int y)
{
    const Reals along = TO(REAL, W, LANE_NUMBERS + x);
#define MOVED(start, k)                                                                          \
    (ON_CPU ? fma(along, (Reals)frame.across[k], (Reals)fma((REAL)y, frame.down[k], start)) \
            : fma((Reals)y, (Reals)frame.down[k], fma(along, (Reals)frame.across[k], (Reals)start)))
    const Reals scale = ROWS == 3 ? 1 / MOVED((REAL)1, 2) : (Reals)1;
    EVERY_AXIS set_snapped(footing, k, frame.origin[k], MOVED(frame.start[k], k) * scale, frame.slack);
}

// Of the W pixels from the result's (x, y) on. They count from their own middle, or if need be each by itself.
INLINE void find_steep_footing(Footing *footing, SHARED const Matrix *matrix, const int x, const int y, const REAL slack)
{
#if W > 1
    const Frame middle = frame_at(matrix, x + W / 2, y, W / 2, 0);
    if (!middle.steep) {
        find_footing(footing, middle, -W / 2, 0);
        return;
    }
#endif
    int origins[2][W];
    REAL places[2][W];
#pragma unroll 1
    for (int lane = 0; lane < W; lane++) {
        const Frame own = frame_at(matrix, x + lane, y, 0, 0);
        EVERY_AXIS origins[k][lane] = own.origin[k], places[k][lane] = OR_LOST(own.start[k]);
    }
    EVERY_AXIS set_snapped(footing, k, VLOAD(W)(0, origins[k]), VLOAD(W)(0, places[k]), slack);
}
