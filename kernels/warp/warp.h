// Warps: each result is the input's B-spline at a point. A task has a tile of results, whose rows run along x.
//
// Macros
//   IN, LOAD(x, n)    the input's type, and the conversion to WORK
//   WORK              the type of the sums; for order 0, that of the input
//   OUT, STORE(x, n)  the result's type, and the conversion to it
//   REAL              the type of the weights
//   ORDER, RANK       of the spline, and how many of the input's axes it runs along. The others are a batch.
//   COLUMNS           if defined, the points are an affine map of so many axes of the result; else they are listed
//   MAP, OFFSET       the types of the matrix or the list, and of the map's offsets; LOAD_MAP(x) and LOAD_OFFSET(x)
//                     make them Precise
//   EXACT(x, n)       if defined, the input has 64-bit integers, and this converts one to OUT
//   DOUBLES           whether the device has them
//   ON_CPU            whether the launch is laid out for a CPU, with one work-item in a group
//   FUSED             fusion/fused.h. With a PROLOGUE the input's addresses are only flat indices, and with an
//                     EPILOGUE the result's.

// The forms of a task: where it starts in the input's batch and in the result, and its first result. From AT_MAP on
// come that result's index along each column, or else its offset in the list.
#define AT_IN 0
#define AT_OUT 1
#define AT_X 2
#define AT_Y 3
#define AT_MAP 4
#ifdef COLUMNS
#define FORMS (AT_MAP + COLUMNS)
#else
#define FORMS (AT_MAP + 1)
#endif

#include "common.h"
#include "elements.h"
#include "borders.h"
#include "doubles.h"
#ifdef FUSED
#include FUSED
#endif
#include "fusion/results.h"

// `bounds` is one of these, and says what becomes of a point beyond the first or the last element. The taps around it
// then see the border that `mode` names.
#define UNBOUNDED 0
#define FILLED 1  // the result is p.fill
#define CYCLIC 2  // the point wraps, and the last element lies on the first

typedef struct {
    Bits cval, fill;  // as WORK and as OUT
    idx tasks, tasks_per_group;
    idx mode, bounds;
    idx margin;                         // that every point is moved by, since the input has been padded
    idx centred;                        // whether a result's index counts as half more
    idx diagonal, column_stride;        // of the matrix; a diagonal one has only that
    idx x_m, x_in, x_out, x_map;        // how many results, their strides, and their column or stride in the list
    idx y_m, y_in, y_out, y_map;        // the column of a batch axis is -1
    OWN_PARAMS
    FUSED_PARAMS
} Params;
DEFINE_GIVEN

// An axis of the input. Its first element has the coordinate `start`, and its part of the map has those offsets.
typedef struct { idx n, stride, start, row, map, offset; } Source;

#define TAPS (ORDER + 1)

#ifdef PROLOGUE
#define READ_ONE(address) prologue1(p.fused, INPUT_INDEX(p.fused, address), 1, 1)
#else
#define READ_ONE(address) (*(address))
#endif

// Half away from zero, before a conversion that saturates. A NaN gives 0.
#define ROUNDED(type, x) ((x) > (type)0 ? (x) + (type)0.5f : (x) < (type)0 ? (x) - (type)0.5f : (type)0)
#define WITHIN(type, x, low, high) ((x) < (type)(low) ? (type)(low) : (x) > (type)(high) ? (type)(high) : (x))

// The weights of the taps, for a point that lies t in [0, 1] beyond the start of its polynomial piece (de Boor).
#define WEIGH(weights, t)                                                                     \
    weights[0] = 1;                                                                           \
    UNROLL for (int degree = 1; degree <= ORDER; degree++) {                                  \
        UNROLL for (int i = degree - 1; i >= 0; i--) {                                        \
            const REAL knot = i + 1, lead = degree - 1 - i;                                   \
            weights[i] *= (REAL)1 / degree;                                                   \
            weights[i + 1] = lead > 0 ? (t + lead) * weights[i] + weights[i + 1] : t * weights[i]; \
            weights[i] *= knot - t;                                                           \
        }                                                                                     \
    }

#include "warp/points.h"
