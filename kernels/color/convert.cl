// A conversion between colour spaces. A task is a stretch of ROWS rows, which it takes LANES pixels at a time.
// On a GPU that is a single step, and a work-item owns one task.
//
// Macros: those of images.h and models.h, and
//   LANES    at least 2
//   ROWS     2 if so many rows of either side share their chroma, or else 1
//   GATHERS  whether the epilogue takes all the channels of a pixel, and makes one element of them
//   FUSED    fusion/fused.h. With a PROLOGUE the input's addresses are only flat indices, and with an EPILOGUE
//            the output's.

#define AT_OUT 0
#define AT_IN 1

#include "color/color.h"
#include "color/images.h"

#pragma OPENCL FP_CONTRACT OFF

#define READ_CONTEXT Params
#ifdef PROLOGUE
#define READ_SAMPLES(n, to, address) to = CAT(prologue, n)(context.fused, INPUT_INDEX(context.fused, address), 1, n);
#elif GROUP > 1 && FROM_DENSE
#define READ_SAMPLES(n, to, address) MOVE_WORDS(FROM_WORD, VEC(FROM_TYPE, n), private, &to, global, address)
#else
#define READ_SAMPLES(n, to, address) to = VLOAD(n)(0, address);
#endif

#ifdef EPILOGUE
#define WRITE_SAMPLES(n, v, address)                                               \
    {                                                                              \
        const idx index = OUTPUT_INDEX(p.fused, address);                          \
        CAT(put, n)(p.fused, index, n, CAT(epilogue, n)(p.fused, index, 1, n, v)); \
    }
#elif GROUP > 1 && INTO_DENSE
#define WRITE_SAMPLES(n, v, address)                                                 \
    {                                                                                \
        const VEC(INTO_TYPE, n) written = v;                                         \
        MOVE_WORDS(INTO_WORD, VEC(INTO_TYPE, n), global, address, private, &written) \
    }
#else
#define WRITE_SAMPLES(n, v, address) VSTORE(n)(v, 0, address);
#endif

#define N 1
#include "color/reads.h"
#undef N
#define N LANES
#include "color/reads.h"
#include "color/models.h"

typedef VEC(FROM_TYPE, N) FromLanes;
typedef VEC(INTO_TYPE, N) IntoLanes;

#if GROUP == 1 || N > 4
#define FOR_EACH_LANE _Pragma("unroll 1") for (int lane = 0; lane < N; lane++)
#else
#define FOR_EACH_LANE UNROLL for (int lane = 0; lane < N; lane++)
#endif

// Lanes past `count` repeat the last pixel.
INLINE void read_some(const Params p, global const FROM_TYPE *image, const Geometry g, const idx y, const idx x,
                      const int count, FromLanes *samples)
{
    FROM_TYPE lanes[FROM_CHANNELS][N];
    FOR_EACH_LANE {
        FROM_TYPE pixel[FROM_CHANNELS];
        read_pixels1(p, image, g, y, x + min(lane, count - 1), 1, pixel);
        UNROLL for (int place = 0; place < FROM_CHANNELS; place++) lanes[place][lane] = pixel[place];
    }
    UNROLL for (int place = 0; place < FROM_CHANNELS; place++) samples[place] = VLOAD(N)(0, lanes[place]);
}

#define IS_FRAME (INTO_STORAGE > STORED_INTERLEAVED)
#define WRITTEN (GATHERS ? 1 : INTO_CHANNELS)
#if !GATHERS
#define AT_PLACE(samples, place, lane) samples[place] lane
#elif INTO_CHANNELS == 3
#define AT_PLACE(samples, place, lane) samples[0] lane, samples[1] lane, samples[2] lane
#else
#define AT_PLACE(samples, place, lane) samples[0] lane, samples[1] lane, samples[2] lane, samples[3] lane
#endif
#define AT(x, place) (image + sample_at(INTO_STORAGE, g, y, x, place))

// Pixels that share their chroma get that of the first. `leads` says whether it is in this row.
INLINE void write_some(const Params p, global INTO_TYPE *image, const Geometry g, const idx y, const idx x,
                       const int count, const bool leads, const IntoLanes *samples)
{
    INTO_TYPE lanes[INTO_CHANNELS][N];
    UNROLL for (int place = 0; place < INTO_CHANNELS; place++) VSTORE(N)(samples[place], 0, lanes[place]);
    FOR_EACH_LANE {
        UNROLL for (int place = 0; place < WRITTEN; place++)
            if (lane < count && (!IS_FRAME || place == 0 || (leads && lane % 2 == 0)))
                WRITE_SAMPLES(1, AT_PLACE(lanes, place, [lane]), AT(x + lane, place))
    }
}

INLINE void write_all(const Params p, global INTO_TYPE *image, const Geometry g, const idx y, const idx x,
                      const bool leads, const IntoLanes *samples)
{
#define OWN_LANE(place, j) LANE(const INTO_TYPE, samples[place], j)
#if INTO_STORAGE == STORED_PLANAR
    UNROLL for (int place = 0; place < WRITTEN; place++) WRITE_SAMPLES(N, AT_PLACE(samples, place, ), AT(x, place))
#elif INTO_STORAGE == STORED_INTERLEAVED
    UNROLL for (int k = 0; k < INTO_CHANNELS; k++) WRITE_SAMPLES(N, CAT(interleaved, N)(samples, k), AT(x, 0) + k * N)
#elif INTO_STORAGE == STORED_PAIRED
#define PAIR(e) OWN_LANE(e % 2 ? e % 4 / 2 + 1 : 0, e % 2 ? e / 4 * 2 : e / 2)
#define PICK(j) PAIR((k * N + j))
    UNROLL for (int k = 0; k < 2; k++) WRITE_SAMPLES(N, PICKED(INTO_TYPE, N, PICK), AT(x, 0) + k * N)
#else
    WRITE_SAMPLES(N, samples[0], AT(x, 0))
    if (!leads) return;
#if INTO_STORAGE == STORED_SEMIPLANAR
#define PICK(j) OWN_LANE(1 + j % 2, j & -2)
    WRITE_SAMPLES(N, PICKED(INTO_TYPE, N, PICK), AT(x, 1))
#else
#define PICK(j) OWN_LANE(place, 2 * j)
    UNROLL for (int place = 1; place < 3; place++)
        WRITE_SAMPLES(HALVED(N), PICKED(INTO_TYPE, HALVED(N), PICK), AT(x, place))
#endif
#endif
}

// `whole` is a constant, which says that `count` is N.
INLINE void convert_step(const Params p, global const FROM_TYPE *in, global INTO_TYPE *out, const idx top, const idx x,
                         const int count, const bool whole)
{
    const Geometry from = geometry_of(FROM_STORAGE, FROM_DENSE, FROM_CHANNELS,
                                      (Geometry){p.width, p.height, p.in_x, p.in_y, p.in_channel});
    const Geometry into = geometry_of(INTO_STORAGE, INTO_DENSE, INTO_CHANNELS,
                                      (Geometry){p.width, p.height, p.out_x, p.out_y, p.out_channel});
    FromLanes read[ROWS][4];
    UNROLL for (int r = 0; r < ROWS; r++) {
        if (whole && FROM_DENSE) CAT(read_pixels, N)(p, in, from, top + r, x, N, read[r]);
        else read_some(p, in, from, top + r, x, count, read[r]);
    }
    UNROLL for (int r = 0; r < ROWS; r++) {
        IntoLanes made[4];
        CAT(convert_pixels, N)(read[r], made);
        const bool leads = r == 0 || INTO_STORAGE == STORED_PAIRED;
        if (whole && INTO_DENSE) write_all(p, out, into, top + r, x, leads, made);
        else write_some(p, out, into, top + r, x, count, leads, made);
    }
}

KERNEL color_convert(PARAMS, TABLE(Axis) batch, OPERAND(in), OPERAND(out) FUSED_ARGUMENTS)
{
    OPEN_FUSED(in, out)
    FOR_EACH_OWN_TASK(task, p) {
        idx image = task;
        idx x = fast_divmod(&image, p.stretches) * (GROUP == 1 ? p.reach : N);
        const idx top = fast_divmod(&image, p.bands) * ROWS, end = min(x + (GROUP == 1 ? p.reach : N), p.width);
        const Point origin = locate(batch, image);
        global const FROM_TYPE *in = FIRST(FROM_TYPE, in) + origin.at[AT_IN];
        global INTO_TYPE *out = FIRST(INTO_TYPE, out) + origin.at[AT_OUT];
#if FROM_DENSE || INTO_DENSE
#pragma unroll 1
        for (; x + N <= end; x += N) convert_step(p, in, out, top, x, N, true);
#endif
#pragma unroll 1
        for (; x < end; x += N) convert_step(p, in, out, top, x, min(end - x, (idx)N), false);
    }
}
