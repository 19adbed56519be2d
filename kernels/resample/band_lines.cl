// bands.h for a CPU. A task transposes its tile in blocks of 16 by 16, applies the taps, and
// transposes the results back.
//
// Macros: those of bands.h, and
//   PACK  how many channels share a pass over the taps; it divides their number

#include "resample/bands.h"
#include "transposed.h"

typedef VEC(OUT, LANES) OutLanes;

INLINE void write_band(const Params p, const Band band, OutLanes *results)
{
    const idx count = band.columns * p.channels;
    if (p.channel_out_stride == 1 && p.x_out_stride == p.channels && count >= LANES) {
        for (idx done = 0; done < count; done += LANES) {
            const idx at = min(done, count - LANES);
            OutLanes rows[LANES];
            TRANSPOSE(OutLanes, results + at, rows);
            for (int r = 0; r < band.height; r++) PUT(16, band.out + r * p.y_out_stride + at, rows[r]);
        }
        return;
    }
    for (int r = 0; r < band.height; r++)
        for (idx column = 0; column < band.columns; column++)
            for (idx channel = 0; channel < p.channels; channel++)
                PUT(1, band.out + (r * p.y_out_stride + column * p.x_out_stride + channel * p.channel_out_stride),
                    LANE(OUT, results[column * p.channels + channel], r));
}

KERNEL resample_band_lines(PARAMS, TABLE(Axis) batch, TABLE(idx) starts, TABLE(REAL) weights,
                           OPERAND(in), OPERAND(out) FUSED_ARGUMENTS)
{
    OPEN_FUSED(in, out)
    InLanes elements[CAPACITY];
    OutLanes results[CAPACITY];
    global const IN *last = FIRST(IN, in) + p.last;
    FOR_EACH_TASK(task, p) {
        const Band band = band_of(p, batch, starts, FIRST(IN, in), FIRST(OUT, out), task);
        const bool whole = is_whole(p, band, last);
        for (idx element = 0; element < p.tile_vectors.value * LANES; element += LANES) {
            // A quarter of the next band's rows, as a cache line holds four vectors.
            global const IN *ahead = band.in + element + (LANES + element / 4 % LANES) * (long)p.y_in_stride;
            UNROLL for (int r = 0; r < 4; r++) PREFETCH(ahead + r * p.y_in_stride);
            InLanes rows[LANES];
            if (whole)
                UNROLL for (int r = 0; r < LANES; r++) rows[r] = fetch(band.in + r * p.y_in_stride + element, 1);
            else
                for (int r = 0; r < LANES; r++) rows[r] = fetch_ragged(p, band, r, element, last);
            TRANSPOSE(InLanes, rows, elements + element);
        }

        OutLanes *result = results;
        for (idx column = 0; column < band.columns; column++) {
            const Taps x = x_taps_of(p, starts, weights, band.first + column);
            const InLanes *pixel = elements + (x.start * p.x_in_stride - band.left);
            for (idx channel = 0; channel < p.channels; channel += PACK) {
                const InLanes *tap = pixel + channel;
                int16 sums[PACK] = {0};
#pragma unroll 2
                for (size_t k = 0; k < X_COUNT(p); k++, tap += p.x_in_stride)
                    UNROLL for (int c = 0; c < PACK; c++) sums[c] += x.weights[k] * convert_int16(tap[c]);
                UNROLL for (int c = 0; c < PACK; c++) *result++ = STORE(sums[c], 16);
            }
        }
        write_band(p, band, results);
    }
}
