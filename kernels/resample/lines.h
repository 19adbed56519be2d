// What a CPU's two resamplers through private lines share. A task is a strip: a tile of x in a block
// of output rows.
//
// Macros: those of resample.h and x_taps.h, and
//   WRITES    writes.h or folded.h, which has macros of its own
//   CAPACITY  the most elements of an input row that a tile reads
//   PLANES    how many planes of the input a strip takes; their lines lie p.plane_pitch apart

#include "resample/resample.h"
#include "resample/x_taps.h"
#include "color/runs.h"

#define CACHE_LINE 64

typedef struct {
    global const IN *in;  // the first element of the image
    global OUT *out;      // the tile's first in row 0
    idx tile, pixels;     // its number, and its outputs
    idx left;             // the first element of a row that it reads
    idx top, bottom;      // the output rows
} Strip;

INLINE Strip strip_of(const Params p, ENTRIES(Axis) batch, ENTRIES(idx) starts, global const IN *in,
                      global OUT *out, idx task)
{
    const idx tile = fast_divmod(&task, p.tiles), first = tile * p.tile_size;
    const idx top = fast_divmod(&task, p.y_blocks) * p.block_rows;
    const Point origin = locate(batch, task);
    return (Strip){
        in + origin.at[AT_IN], out + (origin.at[AT_OUT] + first * p.x_out_stride),
        tile, min(p.tile_size, p.x_size - first), starts[p.tile_starts + tile],
        top, min(top + p.block_rows, p.y_size),
    };
}

// How many of the vectors that a tile reads from `left` on lie plainly in `row`.
INLINE idx plain_vectors(const Params p, global const IN *row, const idx left, global const IN *last)
{
    idx room = last + 1 - row;
    if (X_OUTSIDE != NONE) room = min(room, p.row_period.value);
    return clamp((room - left) / LANES, (idx)0, p.tile_vectors.value);
}

// A vector that may go on around the end of x, or reach past the end of the input.
INLINE InLanes fetch_anywhere(const Params p, global const IN *row, idx element, global const IN *last)
{
    if (X_OUTSIDE != NONE) element = fast_divmod(&element, p.row_period);
    if (plain_vectors(p, row, element, last)) return READ_LANES(row + element);
    InLanes x;
#pragma unroll 1
    for (int lane = 0; lane < LANES; lane++, element++) {
        if (X_OUTSIDE != NONE && element == p.row_period.value) element = 0;
        LANE(IN, x, lane) = READ_ONE(row + min(element, (idx)(last - row)));
    }
    return x;
}
