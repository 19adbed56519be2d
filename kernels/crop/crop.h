// Resampling of images that each have their own geometry, which is read from memory. A task is a tile of one
// result, for PIXEL of its channels. It works out its own taps, and applies those along y and then those along x.
//
// Macros
//   REAL   the type of the weights
//   FUSED  fusion/fused.h. With a PROLOGUE the input's addresses are only flat indices, and with an
//          EPILOGUE the result's.

#define FORMS 1

#include "common.h"
#include "elements.h"
#include "borders.h"
#include "doubles.h"
#include FUSED

#define RENORMALIZE 5  // a mode, after those of borders.h
#define REPEATS(mode) (WRAP <= (mode) && (mode) <= REFLECT)

typedef struct {
    Bits factor, term;                 // of RESCALED
    Bits parameter;                    // the cubic's a, as REAL
    idx tasks, tasks_per_group;
    Divisor x_tiles, y_tiles, planes;  // of one image; a plane is `depth` sets of PIXEL channels
    Divisor tile_width, depth;
    idx tile_height;
    idx mode, roundings;
    idx antialias, coords, nearest;

    idx images, in_stride, out_stride;  // of an array of images; jobs.h has a table of the same
    idx y_n, y_stride, y_m, y_out_stride;
    idx x_n, x_stride, x_m, x_out_stride;
    idx channel_stride, channel_out_stride;

    idx box_stride, y_edges, x_edges, edge_stride;  // boxes.h
    idx index_stride, flip_stride, flips_y;
    idx y_longest, x_longest;
    idx row_stride, x_row;                          // sigmas.h
    OWN_PARAMS
    FUSED_PARAMS
} Params;
DEFINE_GIVEN
