// What the resampling kernels share.
//
// One launch applies a tap table along each of up to two axes: y, and x, which is the faster in
// memory. For output i, a table gives the first input `starts[i]`, then a fixed number of weights
// for neighbouring inputs, then the share of the border constant. A zero weight contributes
// nothing, whatever it would have multiplied. Input strides are never negative.
//
// Macros
//   IN, OUT         element types in memory
//   WORK, REAL      the type of the sums, and of the weights
//   LOAD, STORE     the hooks
//   Y_TAPS, X_TAPS  the number of taps if it is 2, ANY if it is in Params, NONE without a table
//   BORDER          whether any share is not zero
//   FINITE          whether all values are finite, so that zero weights need no test
//   LANES, ACCESS   see access.h

#define AT_IN 0
#define AT_OUT 1
#define NONE 0
#define ANY (-1)

#include "common.h"
#include "elements.h"
#include "access.h"
#include "resample/rounding.h"

typedef struct {
    idx tasks, tasks_per_group;
    idx last;                   // offset of the last element of the input

    idx y_size, x_size;         // of the output
    idx y_taps, x_taps;
    idx y_in_stride, y_out_stride, x_in_stride, x_out_stride;
    idx x_starts, x_weights;    // where x's table begins; y's comes first
    idx x_output_pitch, x_tap_pitch;  // between the weights of neighbouring outputs, and taps

    idx channels;               // length of the unresized axis with input stride 1
    idx channel_out_stride;
    Divisor packs;              // vectors, or runs of vectors, along it
    idx pack_steps;             // vectors in such a run

    Divisor tiles;              // tiles along x
    idx tile_starts;            // where `starts` lists the first element that each tile reads
    idx tile_size;              // outputs along x in a tile
    Divisor tile_vectors;       // vectors that a tile reads from a row
    Divisor tile_items;         // its outputs times `packs`
    Divisor y_blocks;           // tasks along y
    idx bands;                  // sets of ROWS rows in one of them

    idx roundings;              // how many a sum has suffered, at most
    Bits value;                 // the border constant
} Params;

#define Y_COUNT(p) (Y_TAPS == ANY ? (p).y_taps : Y_TAPS == NONE ? 1 : Y_TAPS)
#define X_COUNT(p) (X_TAPS == ANY ? (p).x_taps : X_TAPS == NONE ? 1 : X_TAPS)
#define ADD_TAP(sum, weight, x) (FINITE || (weight) != 0 ? (sum) + (weight) * (x) : (sum))

typedef VEC(WORK, LANES) WorkLanes;

// One output's entry in a tap table.
typedef struct {
    idx start;
    global const REAL *weights;
    WORK bias;  // its share of the border constant
} Taps;

INLINE WORK bias_of(const Params p, global const REAL *share)
{
    return BORDER && *share != 0 ? *share * VALUE(WORK, p.value) : (WORK)(0);
}

INLINE Taps y_taps_of(const Params p, ENTRIES(idx) starts, ENTRIES(REAL) weights, const idx y)
{
    if (Y_TAPS == NONE) return (Taps){y, weights, (WORK)(0)};
    global const REAL *own = weights + y * (Y_COUNT(p) + BORDER);
    return (Taps){starts[y], own, bias_of(p, own + Y_COUNT(p))};
}

INLINE Taps x_taps_of(const Params p, ENTRIES(idx) starts, ENTRIES(REAL) weights, const idx x)
{
    if (X_TAPS == NONE) return (Taps){x, weights, (WORK)(0)};
    global const REAL *own = weights + p.x_weights + x * p.x_output_pitch;
    return (Taps){starts[p.x_starts + x], own, bias_of(p, own + X_COUNT(p) * p.x_tap_pitch)};
}

// The y taps applied to the vector at `column`, which points into the first of their rows.
INLINE WorkLanes blend_y(const Params p, global const IN *column, const Taps y,
                         global const IN *last, const bool at_end)
{
#define READ(k) (at_end ? fetch_up_to(column + (k) * p.y_in_stride, last) \
                        : fetch(column + (k) * p.y_in_stride, 1))
    if (Y_TAPS == NONE) {
        const InLanes x = READ(0);
        return LOAD(x, LANES);
    }
    WorkLanes sum = (WorkLanes)(y.bias);
#pragma unroll 4
    for (idx k = 0; k < Y_COUNT(p); k++) {
        const InLanes x = READ(k);
        const WorkLanes value = LOAD(x, LANES);
        const REAL weight = y.weights[k];
        sum = ADD_TAP(sum, weight, value);
    }
    return sum;
}

// The same for a vector that may reach past the end of the input.
INLINE WorkLanes blend_y_anywhere(const Params p, global const IN *column, const Taps y,
                                  global const IN *last)
{
    if (column + (Y_COUNT(p) - 1) * p.y_in_stride + FETCH_REACH > last)
        return blend_y(p, column, y, last, true);
    return blend_y(p, column, y, last, false);
}
