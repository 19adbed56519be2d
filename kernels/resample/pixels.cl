// Resampling of converted colours with one or two taps along each axis, for a GPU, straight from global memory.
// A work-item owns all channels of PACK neighbouring pixels in p.bands rows, and converts only their taps.
//
// Macros: those of resample.h, with one lane and no ANY taps, and
//   PIXEL    the channels
//   PACK     the lanes of a vector of results
//   X_FIRST  whether the x taps make the inner sums
//   PLANAR   whether the result has a plane for each channel; if not, its pixels follow each other

#include "resample/resample.h"
#include "resample/whole_pixels.h"

#define INNER_TAPS (X_FIRST ? X_TAPS : Y_TAPS)
#define OUTER_TAPS (X_FIRST ? Y_TAPS : X_TAPS)
#define FOR_EACH_CHANNEL UNROLL for (int c = 0; c < PIXEL; c++)

// An entry of a tap table, in registers.
typedef struct { idx start; REAL weights[2]; } Entry;

INLINE Entry entry_of(const Taps taps, const int count, const idx pitch, const bool inner)
{
    Entry entry = {taps.start, {0, 0}};
    UNROLL for (int k = 0; k < count; k++)
        entry.weights[k] = inner ? FIRST_WEIGHT(taps.weights[k * pitch]) : SECOND_WEIGHT(taps.weights[k * pitch]);
    return entry;
}

INLINE void blend_pixel(const Params p, const Corner corner, const Entry y, const Entry x, WORK *sums)
{
    FOR_EACH_CHANNEL sums[c] = NO_SUM;
    UNROLL for (int j = 0; j < OUTER_TAPS; j++) {
        WORK inner[PIXEL], pixel[PIXEL];
        FOR_EACH_CHANNEL inner[c] = NO_SUM;
        UNROLL for (int k = 0; k < INNER_TAPS; k++) {
            read_pixel(p, corner, y.start + (X_FIRST ? j : k), x.start + (X_FIRST ? k : j), pixel);
            FOR_EACH_CHANNEL inner[c] = ADD_TAP(inner[c], X_FIRST ? x.weights[k] : y.weights[k], pixel[c]);
        }
        FOR_EACH_CHANNEL sums[c] = ADD_TAP(sums[c], X_FIRST ? y.weights[j] : x.weights[j], inner[c]);
    }
}

KERNEL resample_pixels(PARAMS, TABLE(Axis) batch, TABLE(idx) starts, TABLE(REAL) weights,
                       OPERAND(in), OPERAND(out) FUSED_ARGUMENTS)
{
    OPEN_FUSED(in, out)
    idx image = get_global_id(0);
    if (image >= p.tasks) return;
    const idx first = fast_divmod(&image, p.tiles) * PACK, top = fast_divmod(&image, p.y_blocks) * p.bands;
    const int count = min(p.x_size - first, (idx)PACK);
    const Point origin = locate(batch, image);
    const Corner corner = corner_at(p, FIRST(IN, in) + origin.at[AT_IN]);
    Entry x[PACK];
    UNROLL for (int j = 0; j < PACK; j++)
        x[j] = entry_of(x_taps_of(p, starts, weights, first + min(j, count - 1)), X_TAPS, p.x_tap_pitch, X_FIRST);

#pragma unroll 1
    for (idx row = top; row < min(top + p.bands, p.y_size); row++) {
        const Entry y = entry_of(y_taps_of(p, starts, weights, row), Y_TAPS, 1, !X_FIRST);
        WORK sums[PACK * PIXEL];
        UNROLL for (int j = 0; j < PACK; j++) blend_pixel(p, corner, y, x[j], sums + j * PIXEL);

        global OUT *out = FIRST(OUT, out) + (origin.at[AT_OUT] + row * p.y_out_stride + first * (PLANAR ? 1 : PIXEL));
        FOR_EACH_CHANNEL {
            VEC(WORK, PACK) sum;
            UNROLL for (int j = 0; j < PACK; j++) LANE(WORK, sum, j) = sums[PLANAR ? j * PIXEL + c : c * PACK + j];
            const VEC(OUT, PACK) results = STORE(sum, PACK);
            global OUT *to = out + c * (PLANAR ? p.channel_out_stride : PACK);
            const int kept = PLANAR ? count : min(count * PIXEL - c * PACK, PACK);
#ifdef EPILOGUE
            if (kept > 0) PUT_SOME(PACK, to, results, kept);
#else
            if (kept == PACK) PUT(PACK, to, results);
            else UNROLL for (int j = 0; j < PACK - 1; j++) if (j < kept) to[j] = LANE(const OUT, results, j);
#endif
        }
    }
}
