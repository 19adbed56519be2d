// Resampling of both axes in one pass, for a CPU. For each row of a strip it applies the y taps to
// whole vectors of the input, with no regard to pixels, into a private line; then the x taps from
// that line into a second one; then it writes that.
//
// Macros: those of lines.h, and
//   LINE  the most elements in the second line

#define OWN_PARAMS \
    idx block_rows, plane_stride, plane_pitch, streaming, sliding_first, sliding_end, tile_windows; \
    idx planes, plane_out_stride, has_initial; Bits ending;

#include "resample/lines.h"

typedef WORK Sums;

INLINE WorkLanes sums_at(const Params p, const Sums *line, const size_t at)
{
    return VLOAD(LANES)(0, line + at);
}

#include WRITES

INLINE WorkLanes add_row(const WorkLanes sum, const Taps y, const idx k, const InLanes x)
{
    const WorkLanes value = LOAD(x, LANES);
    return Y_TAPS == NONE ? value : ADD_TAP(sum, y.weights[k], value);
}

// The y taps, on four vectors at a time if so many lie plainly in every row. The last four are moved
// back. What lies `ahead` elements on is asked for. `column` numbers the tile and the plane.
INLINE void blend_rows(const Params p, global const IN *in, const idx left, const Taps y, const idx ahead,
                       global const IN *last, Run *runs, const idx column, WorkLanes *to)
{
    const idx rows = Y_OUTSIDE == NONE ? Y_COUNT(p) : p.y_period.value - y.start;
    const idx plain = plain_vectors(p, in + (rows - 1) * p.y_in_stride, left, last);
#ifdef CONVERTED  // a row at a time
    for (size_t v = 0; v < plain; v++) to[v] = y.bias;
#pragma unroll 1
    for (idx k = 0; k < Y_COUNT(p); k++) {
        if (Y_TAPS != NONE && y.weights[k] == 0) continue;
        Run *run = runs + ((uidx)(y.start + k) * (p.tiles.value * PLANES) + column) % KEPT_RUNS;
        READ_ROW(run, in + left + Y_OFFSET(p, y, k), plain)
        for (size_t v = 0; v < plain; v++) to[v] = add_row(to[v], y, k, ROW_LANES(0, v));
    }
#else
#pragma unroll 1
    for (size_t v = 0; plain < 4 && v < plain; v++) {
        WorkLanes sum = y.bias;
        UNROLL_TAPS(Y_TAPS) for (idx k = 0; k < Y_COUNT(p); k++)
            sum = add_row(sum, y, k, READ_LANES(in + left + v * LANES + Y_OFFSET(p, y, k)));
        to[v] = sum;
    }
    for (idx done = 0; plain >= 4 && done < plain; done += 4) {
        const size_t first = min(done, plain - 4);
        WorkLanes sums[4] = {y.bias, y.bias, y.bias, y.bias};
        UNROLL_TAPS(Y_TAPS) for (idx k = 0; k < Y_COUNT(p); k++) {
            global const IN *at = in + left + first * LANES + Y_OFFSET(p, y, k);
            UNROLL for (int v = 0; v < 4; v++, at += LANES) {
                if (v * sizeof(InLanes) % CACHE_LINE == 0) READ_AHEAD(at + ahead);
                sums[v] = add_row(sums[v], y, k, READ_LANES(at));
            }
        }
        UNROLL for (int v = 0; v < 4; v++) to[first + v] = sums[v];
    }
#endif
    for (idx v = plain; v < p.tile_vectors.value; v++) {
        WorkLanes sum = y.bias;
#pragma unroll 1
        for (idx k = 0; k < Y_COUNT(p); k++)
            sum = add_row(sum, y, k, fetch_anywhere(p, in + Y_OFFSET(p, y, k), left + v * LANES, last));
        to[v] = sum;
    }
}

KERNEL resample_lines(PARAMS, TABLE(Axis) batch, TABLE(idx) starts, TABLE(REAL) weights,
                      TABLE(WorkPack) windows, OPERAND(in), OPERAND(out) FUSED_ARGUMENTS)
{
    OPEN_FUSED(in, out)
    WorkLanes wide[(CAPACITY + SPARE) / LANES];
    WORK line[LINE + SPARE] __attribute__((aligned(128)));
    global const IN *last = FIRST(IN, in) + p.last;
    Block block;
    KEEP_RUNS(runs, KEPT_RUNS)
    FOR_EACH_TASK(task, p) {
        const Strip strip = strip_of(p, batch, starts, FIRST(IN, in), FIRST(OUT, out), task);
        for (idx row = strip.top; row < strip.bottom; row++) {
            const Taps y = y_taps_of(p, starts, weights, row);
            const idx step = y_taps_of(p, starts, weights, min(row + 1, p.y_size - 1)).start - y.start;
#pragma unroll 1
            for (int plane = 0; plane < PLANES; plane++) {
                global const IN *in = strip.in + (plane * p.plane_stride + y.start * p.y_in_stride);
                WORK *sums = line + plane * p.plane_pitch;
                blend_rows(p, in, strip.left, y, step * p.y_in_stride, last, runs, strip.tile * PLANES + plane,
                           X_TAPS == NONE ? (WorkLanes *)sums : wide);
                if (X_TAPS != NONE) blend_x(p, starts, weights, windows, strip.tile, (WORK *)wide, sums);
            }
            write_line(p, line, strip, row, &block);
        }
    }
    END_STREAMS(p);
}
