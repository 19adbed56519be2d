// What the two kernels share that apply fixed-point x taps to bytes. A task is a tile of 16 rows.
// It is transposed first, so that one vector holds the same element of every row and each tap is a
// single load, whatever the channels and wherever the taps begin.
//
// Macros: those of resample.h, with 16 LANES and no y taps, and
//   CAPACITY  the most elements of a row that a tile reads

#include "resample/resample.h"

typedef struct {
    global const IN *in;  // the first element that the first row gives
    global OUT *out;      // the first that it gets
    idx left;             // where `in` lies in its row
    idx first, columns;   // the outputs along x
    int height;
} Band;

INLINE Band band_of(const Params p, ENTRIES(Axis) batch, ENTRIES(idx) starts, global const IN *in,
                    global OUT *out, idx task)
{
    const idx tile = fast_divmod(&task, p.tiles);
    const idx top = fast_divmod(&task, p.y_blocks) * LANES;
    const Point origin = locate(batch, task);
    const idx left = starts[p.tile_starts + tile], first = tile * p.tile_size;
    return (Band){
        in + (origin.at[AT_IN] + top * p.y_in_stride + left),
        out + (origin.at[AT_OUT] + top * p.y_out_stride + first * p.x_out_stride),
        left, first, min(p.tile_size, p.x_size - first), min((idx)LANES, p.y_size - top),
    };
}

// Whether all 16 rows exist, and their vectors end within the input.
INLINE bool is_whole(const Params p, const Band band, global const IN *last)
{
    const idx reach = (p.tile_vectors.value - 1) * LANES + FETCH_REACH;
    return band.height == LANES && band.in + (LANES - 1) * p.y_in_stride + reach <= last;
}

// A vector of a band that is not whole. Rows below the image repeat its last.
INLINE InLanes fetch_ragged(const Params p, const Band band, const int row, const idx element,
                            global const IN *last)
{
    global const IN *at = band.in + (min(row, band.height - 1) * p.y_in_stride + element);
    return at + FETCH_REACH <= last ? READ_LANES(at) : READ_UP_TO(at, last);
}
