// Regions of interest: each bin of a box is the mean of bilinear samples. That mean is separable, so along each axis a
// bin has one list of taps, in which its samples' shares of a pixel are merged.
//
// Macros
//   IN, LOAD(x, n)    the input's type, and the conversion to REAL
//   OUT, STORE(x, n)  the result's type, and the conversion to it
//   REAL              the type of the positions, the weights and the sums
//   BOX, LOAD_BOX(x)  the type of the boxes' entries, and the conversion to REAL
//   FUSED             fusion/fused.h. With an EPILOGUE the result's addresses are only flat indices.

// The forms of a task: where it starts in the boxes and in the result, and its first bin and channel.
#define AT_BOX 0
#define AT_OUT 1
#define AT_X 2
#define AT_Y 3
#define AT_CHANNEL 4
#define FORMS 5

#include "common.h"
#include "elements.h"
#include "doubles.h"
#ifdef FUSED
#include FUSED
#endif
#include "fusion/results.h"

// Positions are rounded in torchvision's steps, since they decide how many samples there are and which count.
#pragma OPENCL FP_CONTRACT OFF

typedef struct {
    Bits scale;
    idx tasks, tasks_per_group;
    idx aligned, ratio;              // 0 for as many samples as a bin has pixels
    idx images, channels, x_n, y_n;  // the input's lengths, ...
    idx n_in, c_in, x_in, y_in;      // ... and its strides
    idx x_m, y_m;                    // bins in a box
    idx c_out, x_out, y_out, k_box;
    idx tile_height, tile_channels;
    idx room;                        // for the taps of a bin along one axis
    idx tile_vectors, team_bits;     // 2 to this power of neighbouring work-items take neighbouring vectors
    Divisor tile_width, tile_bins;
    FUSED_PARAMS
} Params;
DEFINE_GIVEN

#define FARTHEST_EDGE 0x1p24f  // a box that reaches further has no samples, like one with a NaN or without an image

// A box along one axis, and the share of a sample in its bin.
typedef struct { REAL start, bin, share; int samples, n; idx stride; } Side;

// The samples of a bin that may count.
typedef struct { REAL start; int first, end; } Samples;

typedef struct __attribute__((aligned(8))) { idx offset; REAL weight; } Tap;

// A device need not divide exactly, but a box of 14 pixels must give 7 bins of 2.
INLINE REAL quotient(const REAL a, const REAL b)
{
    const REAL rough = a / b;
    return rough + fma(-rough, b, a) / b;
}

// `k` is 0 for x and 1 for y.
INLINE Side side_of(const Params p, global const BOX *box, const int k)
{
    const REAL scale = VALUE(REAL, p.scale), shift = p.aligned ? 0.5f : 0.0f;
    const BOX low = box[(1 + k) * p.k_box], high = box[(3 + k) * p.k_box];
    const REAL start = LOAD_BOX(low) * scale - shift, end = LOAD_BOX(high) * scale - shift;
    const REAL bin = quotient(p.aligned ? end - start : fmax(end - start, (REAL)1), k ? p.y_m : p.x_m);
    const bool is_lost = !(fabs(start) <= FARTHEST_EDGE && fabs(end) <= FARTHEST_EDGE);
    const int samples = is_lost ? 0 : p.ratio ? p.ratio : (int)ceil(fmax(bin, (REAL)0));
    return (Side){start, bin, 1 / (REAL)samples, samples, k ? p.y_n : p.x_n, k ? p.y_in : p.x_in};
}

// Of a large bin, only those near the image: they are then at least half a pixel apart.
INLINE Samples samples_of(const Params p, const Side side, const int bin)
{
    const REAL start = side.start + bin * side.bin;
    if (p.ratio || side.samples < 16) return (Samples){start, 0, side.samples};
    const REAL density = side.samples / side.bin;
    const int first = (-1 - start) * density, last = (side.n - start) * density;
    return (Samples){start, max(first - 16, 0), min(last + 16, side.samples)};
}

// The pixel at or before a sample, and the next. One of weight 0 must not be read.
INLINE void find_taps(Tap *taps, const Side side, const Samples samples, const int sample)
{
    const REAL place = samples.start + (sample + (REAL)0.5f) * side.bin / side.samples;
    const REAL within = clamp(place, (REAL)0, (REAL)(side.n - 1)), below = floor(within), rest = within - below;
    const REAL share = place < -1 || place > side.n ? 0 : side.share;
    taps[0] = (Tap){(int)below * side.stride, (1 - rest) * share};
    taps[1] = (Tap){taps[0].offset + side.stride, rest * share};
}
