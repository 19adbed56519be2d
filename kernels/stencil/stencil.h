// Stencils: each result is made of a window of the input. Rows run along x and lie along y; any other axis with a
// window is an outer one, along which the window has planes. The axes without a window are a batch.
//
// Macros
//   IN, LOAD(x, n)    the input's type, and the conversion to CELL
//   CELL              the type in which elements are combined
//   OUT, STORE(x, n)  the result's type, and the conversion to it
//   LANES, ACCESS     how the input is read, as in access.h
//   PUT_WIDTH         neighbouring results that are made at once
//   ON_CPU            whether the launch is laid out for a CPU, with one work-item in a group
//   FUSED             fusion/fused.h. With a PROLOGUE the input's addresses are only flat indices, and with an
//                     EPILOGUE the result's.

// The forms of a task: where its image starts in each operand, and its first result. AT_Z counts along all outer axes.
#define FORMS 5
#define AT_IN 0
#define AT_OUT 1
#define AT_X 2
#define AT_Y 3
#define AT_Z 4

#include "common.h"
#include "elements.h"
#include "access.h"
#include "borders.h"
#include "doubles.h"
#ifdef FUSED
#include FUSED
#endif
#include "fusion/results.h"

// An axis has n inputs and m results, and the window of its first result begins at `start`. Along x these count
// elements, of which a pixel has `channels`.
typedef struct {
    Bits cval, factor, divisor;
    idx tasks, tasks_per_group;
    idx x_n, x_m, x_start, x_mode, x_pixels, channels;
    Divisor pixel;  // by `channels`
    idx y_n, y_m, y_start, y_mode, y_in, y_out;
    idx outer_axes;
    idx size;                   // of the window, in elements
    idx tile_width, tile_height, team_bits, fold, pieces;  // tile.h explains these
    Divisor tile_vectors;
    OWN_PARAMS
    FUSED_PARAMS
} Params;
DEFINE_GIVEN

typedef struct { idx n, m, start, mode, stride, size; } Outer;

#include "stencil/cells.h"

typedef VEC(CELL, PUT_WIDTH) Lanes;
#define CVAL VALUE(CELL, p.cval)

#ifdef PROLOGUE
#define READ_ONE(address) prologue1(p.fused, INPUT_INDEX(p.fused, address), 1, 1)
#define READ_LANES(address) CAT(prologue, LANES)(p.fused, INPUT_INDEX(p.fused, address), 1, LANES)
#else
#define READ_ONE(address) (*(address))
#define READ_LANES(address) fetch(address, 1)
#define READ_AHEAD(address) PREFETCH(address)
#endif

INLINE CELL cell_of(const Params p, const IN x) { return LOAD(x, 1); }
INLINE VEC(CELL, LANES) cells_of(const Params p, const InLanes x) { return LOAD(x, LANES); }

// Where one plane of the window lies in the input, for the results at z. False if it is all constant.
INLINE bool find_plane(const Params p, ENTRIES(Outer) axes, idx z, idx plane, idx *offset)
{
    bool inside = true;
#pragma unroll 1
    for (int k = 0; k < p.outer_axes; k++) {
        const Outer axis = axes[k];
        idx place = z + plane;
        if (k + 1 < p.outer_axes) {
            place = z % axis.m + plane % axis.size;
            z /= axis.m;
            plane /= axis.size;
        }
        const idx seen = seen_at(place + axis.start, axis.n, axis.mode);
        inside &= seen >= 0;
        *offset += max(seen, (idx)0) * axis.stride;
    }
    return inside;
}

// Writes the first `count` lanes, which may be more than there are.
INLINE void put(const Params p, global OUT *at, const Lanes x, const idx count)
{
    const VEC(OUT, PUT_WIDTH) results = STORE(x, PUT_WIDTH);
#ifdef EPILOGUE
    PUT_LANES(at, 1, (int)min(count, (idx)PUT_WIDTH), &results);
#else
    if (PUT_WIDTH == 1 || count >= PUT_WIDTH) {
        PUT(PUT_WIDTH, at, results);
#if ON_CPU
    } else {
        OUT lanes[PUT_WIDTH];
        VSTORE(PUT_WIDTH)(results, 0, lanes);
#pragma unroll 1
        for (int lane = 0; lane < count; lane++) at[lane] = lanes[lane];
#else
    } else {
        UNROLL for (int lane = 0; lane < PUT_WIDTH - 1; lane++)
            if (lane < count) at[lane] = LANE(OUT, results, lane);
#endif
    }
#endif
}
