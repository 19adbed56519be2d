// Resampling for a CPU where y grows, so that the x taps are cheaper first. It applies them once to
// each input row of a strip, into a private ring of as many lines as there are y taps. The y taps
// then make each output row as it is written.
//
// Macros: those of lines.h, and
//   RING   elements in the ring, a line of zeros included
//   SLOTS  the most lines in it

#define OWN_PARAMS \
    idx block_rows, plane_stride, plane_pitch, streaming, sliding_first, sliding_end, tile_windows; \
    idx planes, plane_out_stride, has_initial; Bits ending; \
    Divisor slots;

#include "resample/lines.h"

typedef struct {
    const WORK *lines[SLOTS];
    REAL weights[SLOTS];
    WORK bias;
} Sums;

INLINE WorkLanes sums_at(const Params p, const Sums *y, const size_t at)
{
    WorkLanes sum = y->bias;
    UNROLL_TAPS(Y_TAPS) for (idx k = 0; k < Y_COUNT(p); k++)
        sum += y->weights[k] * VLOAD(LANES)(0, y->lines[k] + at);
    return sum;
}

#include WRITES

// What the next row has in the same place is asked for.
INLINE void read_line(const Params p, global const IN *row, const idx left, global const IN *last, WorkLanes *to)
{
    const idx plain = plain_vectors(p, row, left, last);
    KEEP_RUNS(run, 1)
    READ_ROW(run, row + left, plain)
    for (size_t v = 0; v < plain; v++) {
        READ_AHEAD(row + left + v * LANES + p.y_in_stride);
        const InLanes x = ROW_LANES(row + left, v);
        to[v] = LOAD(x, LANES);
    }
    for (idx v = plain; v < p.tile_vectors.value; v++) {
        const InLanes x = fetch_anywhere(p, row, left + v * LANES, last);
        to[v] = LOAD(x, LANES);
    }
}

KERNEL resample_rings(PARAMS, TABLE(Axis) batch, TABLE(idx) starts, TABLE(REAL) weights,
                      TABLE(WorkPack) windows, OPERAND(in), OPERAND(out) FUSED_ARGUMENTS)
{
    OPEN_FUSED(in, out)
    WorkLanes inputs[(CAPACITY + SPARE) / LANES];
    WORK ring[RING] __attribute__((aligned(128)));
    Block block;
    global const IN *last = FIRST(IN, in) + p.last;
    const idx pitch = PLANES * p.plane_pitch;
    WORK *zeros = ring + Y_COUNT(p) * pitch;  // for the taps that must contribute nothing
    for (idx at = 0; at < pitch; at += LANES) VSTORE(LANES)((WorkLanes)(0), 0, zeros + at);

    FOR_EACH_TASK(task, p) {
        const Strip strip = strip_of(p, batch, starts, FIRST(IN, in), FIRST(OUT, out), task);
        idx held[SLOTS];  // the input row in each line
        UNROLL for (int slot = 0; slot < SLOTS; slot++) held[slot] = -1;
        for (idx row = strip.top; row < strip.bottom; row++) {
            const Taps y = y_taps_of(p, starts, weights, row);
            Sums sums;
            sums.bias = y.bias;
#pragma unroll 1
            for (idx k = 0; k < Y_COUNT(p); k++) {
                idx laps = y.start + k;
                const idx slot = fast_divmod(&laps, p.slots);
                WORK *line = ring + slot * pitch;
                sums.weights[k] = y.weights[k];
                sums.lines[k] = y.weights[k] == 0 ? zeros : line;
                if (y.weights[k] == 0 || held[slot] == y.start + k) continue;
                held[slot] = y.start + k;
                global const IN *in = strip.in + (y.start * p.y_in_stride + Y_OFFSET(p, y, k));
#pragma unroll 1
                for (int plane = 0; plane < PLANES; plane++, line += p.plane_pitch) {
                    read_line(p, in + plane * p.plane_stride, strip.left, last,
                              X_TAPS == NONE ? (WorkLanes *)line : inputs);
                    if (X_TAPS != NONE) blend_x(p, starts, weights, windows, strip.tile, (WORK *)inputs, line);
                }
            }
            write_line(p, &sums, strip, row, &block);
        }
    }
    END_STREAMS(p);
}
