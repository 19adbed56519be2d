// Remapping: each pixel of the result is the image's at a point, which a matrix gives or a grid lists. A task has a
// tile of the result and some of its planes, and works on vectors of W points. On a GPU, W is 1.
//
// Macros
//   IN, LOAD(x, n)      the input's type, and the conversion to WORK
//   WORK                the type of the sums; for one tap, that of the input
//   OUT, STORE(x, n)    the result's type, and the conversion to it; OUT_MASK is a signed type as wide
//   STORE_INSIDE(x, n)  the same for a sum that the border has no part in
//   REAL                the type of the points and the weights
//   FINITE              whether every input is
//   RANK, TAPS          the axes of an image, and the taps along each: 1 (nearest), 2 (linear) or 4 (cubic)
//   ROWS                of the matrix, 2 or 3; or 0 for a grid
//   MAP, LOAD_MAP(x)    the type of their entries, and the conversion to Precise, or for a grid to REAL
//   CHANNELS            that are read together, as a plane; they are neighbours in memory, or REVERSED
//   PIXEL               the stride along x if it is small, or else 0
//   PLANES              whether there may be several
//   PUT_WIDTH           W
//   FUSED               fusion/fused.h. With a PROLOGUE the input's addresses are only flat indices, and with an
//                       EPILOGUE the result's.

// The forms of a task: where it starts in the three operands, and its first pixel and plane.
#define AT_IN 0
#define AT_OUT 1
#define AT_MAP 2
#define AT_X 3
#define AT_Y 4
#define AT_PLANE 5
#define FORMS 6

#include "common.h"
#include "elements.h"
#include "borders.h"
#include "doubles.h"
#include "resample/rounding.h"
#include "resample/assembly.h"
#ifdef FUSED
#include FUSED
#endif
#include "fusion/results.h"

// Every sum then has the same bits in any build.
#pragma OPENCL FP_CONTRACT OFF

typedef struct {
    idx tasks, tasks_per_group;
    idx mode, renormalize;       // with the mode EDGE: whether taps outside are dropped
    idx invert, align_corners;
    idx x_n, y_n, z_n;           // the input's lengths, ...
    idx x_in, y_in, z_in, c_in;  // ... and its strides
    idx x_inside;                // so many cells along x have their taps, and the words around those, within a row
    idx x_m, y_m, planes;        // the result's lengths, ...
    idx x_out, y_out, c_out;     // ... and its strides
    idx x_map, y_map, k_map;     // along a matrix's row and its column; or a grid's, with that of a point's coordinates
    idx tile_width, tile_height, tile_planes;
    idx depth_bits;              // GPU: 2 to this power of neighbours share their points, and take turns at the planes
    FUSED_PARAMS
} Params;
DEFINE_GIVEN

#define W PUT_WIDTH
#define EVERY_LANE UNROLL for (int lane = 0; lane < W; lane++)
#define EVERY_CHANNEL UNROLL for (int c = 0; c < CHANNELS; c++)
#define EVERY_AXIS UNROLL for (int k = 0; k < RANK; k++)
#define EVERY_TAP UNROLL for (int tap = 0; tap < TAPS; tap++)
#define LANE_NUMBERS CAT(LANE_NUMBERS_, W)
#define LANE_NUMBERS_1 0
#define LANE_NUMBERS_4 (int4)(0, 1, 2, 3)
#define LANE_NUMBERS_8 (int8)(0, 1, 2, 3, 4, 5, 6, 7)

#define LENGTH(k) ((int)((k) == 0 ? p.x_n : (k) == 1 ? p.y_n : p.z_n))
#define STRIDE(k) ((k) == 0 ? (PIXEL ? PIXEL : p.x_in) : (k) == 1 ? p.y_in : p.z_in)

// Negative where x lies outside [low, high]. `any` and `all` look at that bit, at any width.
#define BEYOND(x, low, high) (((x) - (low)) | ((high) - (x)))

typedef VEC(int, W) Ints;
typedef VEC(INDEX, W) Offsets;
typedef VEC(REAL, W) Reals;
typedef VEC(WORK, W) Sums;
typedef VEC(OUT, W) Results;

// Along each axis, x first: the cell that a point lies in, and how far into it. For one tap, the nearest element.
typedef struct { Ints cell[RANK]; Reals t[RANK]; } Footing;

// A point that is NaN, or at least so far from the origin, is lost: it gives the constant in every mode.
#define FARTHEST (1 << 29)
#define OR_LOST(place) (fabs(place) < (REAL)FARTHEST ? (place) : (REAL)-FARTHEST)

INLINE void set_cells(Footing *footing, const int k, const Ints origin, const Reals place)
{
    const Reals below = floor(place);
    footing->cell[k] = origin + TO(int, W, below);
    footing->t[k] = place - below;
}
