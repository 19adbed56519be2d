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
//   LOAD, STORE     the conversions
//   Y_TAPS, X_TAPS  the number of taps, ANY if it is in Params, or NONE without a table
//   Y_SHARED, ...   whether outputs share rows of weights; `starts` then also lists each one's row
//   Y_OUTSIDE, ...  NONE if no tap leaves the axis, or else the mode that settles them. Along x, only
//                   direct.cl has another than WRAP. If the border repeats, no start is negative.
//   BORDER          whether the tables have shares
//   TERM_SHIFT      bits that each product loses, in fixed point
//   COPIES          if defined, each axis has one tap, whose bits are the result
//   FINITE          whether all values are finite, so that zero weights need no test
//   LANES, ACCESS   see access.h
//   NO_SUM          what a sum starts from; -0 keeps the sign of a lone zero
//   FUSED           fusion/fused.h. With a PROLOGUE the input's addresses are only flat indices, and with an
//                   EPILOGUE the output's.
//   FOLD            reducer.h, if a reduction follows that

#define AT_IN 0
#define AT_OUT 1
#define NONE 0
#define ANY (-1)
#define WRAP 1
#define REFLECT 2
#define SYMMETRIC 3
#define EDGE 4
#define CONSTANT 5
#define RENORMALIZE 6

#include "common.h"
#include "elements.h"
#include "access.h"
#include "resample/rounding.h"
#include "resample/assembly.h"
#include FUSED
#include FOLD

#ifndef NO_SUM
#define NO_SUM 0
#endif

typedef struct {
    idx tasks, tasks_per_group;
    idx last;                   // offset of the last element of the input

    idx y_size, x_size;         // of the output
    Divisor y_period, x_period; // of a border that repeats; otherwise the input's length
    Divisor row_period;         // x_period in elements
    idx y_taps, x_taps;
    idx y_in_stride, y_out_stride, x_in_stride, x_out_stride;
    idx x_starts, x_weights;    // where x's table begins; y's comes first
    idx y_rows, x_rows;         // where `starts` lists the shared rows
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
    Bits factor, term;          // of RESCALED
    OWN_PARAMS
    FUSED_PARAMS
} Params;
DEFINE_GIVEN

// Every read of the input: one element, or a vector as in access.h.
#ifdef PROLOGUE
#define READ_RUN(n, address) CAT(prologue, n)(p.fused, INPUT_INDEX(p.fused, address), 1, n)
#define READ_ONE(address) READ_RUN(1, address)
#define READ_LANES(address) READ_RUN(LANES, address)
#define READ_UP_TO(address, last) computed_up_to(p, address, last)

INLINE InLanes computed_up_to(const Params p, global const IN *at, global const IN *last)
{
    InLanes x = 0;
#pragma unroll 1
    for (int lane = 0; lane < LANES; lane++) {
        const IN element = READ_ONE(at + lane < last ? at + lane : last);
        UNROLL for (int k = 0; k < LANES; k++) if (k == lane) LANE(IN, x, k) = element;
    }
    return x;
}
#else
#define READ_ONE(address) (*(address))
#define READ_LANES(address) fetch(address, 1)
#define READ_UP_TO fetch_up_to
#define READ_AHEAD PREFETCH
#endif

// PUT_SOME writes the first `count` lanes.
#ifdef EPILOGUE
#undef PUT
#define PUT(n, address, v) PUT_SOME(n, address, v, n)
#define PUT_SOME(n, address, v, count)                                                 \
    do {                                                                               \
        const idx index_ = OUTPUT_INDEX(p.fused, address);                                  \
        CAT(put, n)(p.fused, index_, count, CAT(epilogue, n)(p.fused, index_, 1, count, v)); \
    } while (0)
#endif

#define Y_COUNT(p) (Y_TAPS == ANY ? (p).y_taps : Y_TAPS == NONE ? 1 : Y_TAPS)
#define X_COUNT(p) (X_TAPS == ANY ? (p).x_taps : X_TAPS == NONE ? 1 : X_TAPS)
#define FOR_EACH_ROW UNROLL for (int r = 0; r < ROWS; r++)  // in the kernels that have ROWS
#ifdef COPIES
#define ADD_TAP(sum, weight, x) (x)
#elif TERM_SHIFT
#define ADD_TAP(sum, weight, x) ((sum) + ((weight) * (x) >> TERM_SHIFT))
#else
#define ADD_TAP(sum, weight, x) (FINITE || (weight) != 0 ? (sum) + (weight) * (x) : (sum))
#endif

// With SUBNORMAL, LOAD gives an unsigned integer's bits as a float, which is 2^-149 times its value and
// spares a GPU its slow conversion unit. The weights of the two axes make up for that exactly.
#ifdef SUBNORMAL
#define FIRST_WEIGHT(weight) ((weight) * 0x1p100f)
#define SECOND_WEIGHT(weight) ((weight) * 0x1p49f)
#else
#define FIRST_WEIGHT(weight) (weight)
#define SECOND_WEIGHT(weight) (weight)
#endif

typedef VEC(WORK, LANES) WorkLanes;

// One output's entry in a tap table.
typedef struct {
    idx start;
    global const REAL *weights;
    WORK bias;  // its share of the border constant
} Taps;

INLINE WORK bias_of(const Params p, global const REAL *share)
{
    return BORDER && *share != 0 ? *share * VALUE(WORK, p.value) : (WORK)(NO_SUM);
}

INLINE idx y_start_of(ENTRIES(idx) starts, const idx y)
{
    return Y_TAPS == NONE ? y : starts[y];
}

INLINE Taps y_taps_of(const Params p, ENTRIES(idx) starts, ENTRIES(REAL) weights, const idx y)
{
    if (Y_TAPS == NONE) return (Taps){y, weights, (WORK)(NO_SUM)};
    global const REAL *own = weights + (Y_SHARED ? starts[p.y_rows + y] : y) * (Y_COUNT(p) + BORDER);
    return (Taps){starts[y], own, bias_of(p, own + Y_COUNT(p))};
}

INLINE global const REAL *x_weights_of(const Params p, ENTRIES(idx) starts, ENTRIES(REAL) weights,
                                       const idx x)
{
    return weights + p.x_weights + (X_SHARED ? starts[p.x_rows + x] : x) * p.x_output_pitch;
}

INLINE Taps x_taps_of(const Params p, ENTRIES(idx) starts, ENTRIES(REAL) weights, const idx x)
{
    if (X_TAPS == NONE) return (Taps){x, weights, (WORK)(NO_SUM)};
    global const REAL *own = x_weights_of(p, starts, weights, x);
    return (Taps){starts[p.x_starts + x], own, bias_of(p, own + X_COUNT(p) * p.x_tap_pitch)};
}

// How many steps from input `start` tap k lies.
INLINE idx steps_to(const int outside, const Divisor period, const idx start, const idx k)
{
    idx input = start + k;
    if (outside == NONE) return k;
    if (outside >= EDGE) return clamp(input, (idx)0, period.value - 1) - start;
    input = fast_divmod(&input, period);
    return (outside == WRAP ? input : min(input, period.value - (outside == SYMMETRIC) - input)) - start;
}
#define Y_OFFSET(p, y, k) (steps_to(Y_OUTSIDE, (p).y_period, (y).start, k) * (p).y_in_stride)
#define X_OFFSET(p, x, k) (steps_to(X_OUTSIDE, (p).x_period, (x).start, k) * (p).x_in_stride)

// Whether `elements` from `column` on can be read in the row of every y tap.
INLINE bool is_within(const Params p, global const IN *column, const idx elements, const Taps y,
                      global const IN *last)
{
    const idx rows = Y_OUTSIDE == NONE ? Y_COUNT(p) : p.y_period.value - y.start;
    return column + (rows - 1) * p.y_in_stride + elements - 1 <= last;
}

// The y taps applied to the vector at `column`, which points into the first of their rows.
INLINE WorkLanes blend_y(const Params p, global const IN *column, const Taps y,
                         global const IN *last, const bool at_end)
{
#define READ(k) (at_end ? READ_UP_TO(column + Y_OFFSET(p, y, k), last) : READ_LANES(column + Y_OFFSET(p, y, k)))
    if (Y_TAPS == NONE) {
        const InLanes x = READ(0);
        return LOAD(x, LANES);
    }
    WorkLanes sum = (WorkLanes)(y.bias);
#pragma unroll 4
    for (idx k = 0; k < Y_COUNT(p); k++) {
        const InLanes x = READ(k);
        const WorkLanes value = LOAD(x, LANES);
        const REAL weight = FIRST_WEIGHT(y.weights[k]);
        sum = ADD_TAP(sum, weight, value);
    }
    return sum;
}

// The same for a vector that may reach past the end of the input.
INLINE WorkLanes blend_y_anywhere(const Params p, global const IN *column, const Taps y,
                                  global const IN *last)
{
    if (!is_within(p, column, FETCH_REACH + 1, y, last)) return blend_y(p, column, y, last, true);
    return blend_y(p, column, y, last, false);
}

// The same for the vector that starts `element` into `row`, which may go on around the end of x.
INLINE WorkLanes blend_y_at(const Params p, global const IN *row, idx element, const Taps y,
                            global const IN *last)
{
    if (X_OUTSIDE == NONE) return blend_y_anywhere(p, row + element, y, last);
    element = fast_divmod(&element, p.row_period);
    if (element + LANES <= p.row_period.value) return blend_y_anywhere(p, row + element, y, last);
    WorkLanes sum;
#pragma unroll 1
    for (int lane = 0; lane < LANES; lane++) {
        idx wrapped = element + lane;
        WorkLanes from_there = blend_y(p, row + fast_divmod(&wrapped, p.row_period), y, last, true);
        LANE(WORK, sum, lane) = LANE(WORK, from_there, 0);
    }
    return sum;
}
