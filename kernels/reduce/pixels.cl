// Reduction along rows of pixels, for a CPU. A slot is the fewest pixels that fill whole vectors, so that
// each lane keeps to one of the p.columns channels. A task merges its lanes only in the end.
//
// Macros: those of reduce.h, and
//   VECTORS  in a slot

#define OWN_PARAMS idx pixels;  /* in a slot */
#if VECTORS == 1
#define ALONG_RUN
#endif

#include "reduce/reduce.h"
#include "reduce/lanes.h"
#include "reduce/team.h"

#define SLOT (VECTORS * LANES)
#define EACH_VECTOR UNROLL for (int v = 0; v < VECTORS; v++)

INLINE void fold_slots(const Params p, global const IN *first, const idx count, const idx position,
                       L(Total) *totals)
{
    const idx step = p.pixels * p.position_stride;
#if VECTORS == 1
    totals[0] = L(merge)(totals[0], L(fold)(p, first, SLOT, count, position, step, 1, 0));
#else
    L(Part) parts[VECTORS];
    EACH_VECTOR parts[v] = L(begin_at)(p, first + v * LANES, 1, position);
    global const IN *slot = first;
#pragma unroll 2
    for (idx k = 0; k < count; k++, slot += SLOT) {
        UNROLL for (int at = 0; at < SLOT; at += 64 / sizeof(IN)) READ_AHEAD(slot + p.ahead + at);
        EACH_VECTOR parts[v] = L(absorb_at)(p, parts[v], slot + v * LANES, 1, position + k * step);
    }
    EACH_VECTOR {
        const L(Total) hoped = L(seal)(parts[v], count);
        totals[v] = L(merge)(totals[v], ASSURED(L(assured), hoped, first + v * LANES, SLOT, count, 1));
    }
#endif
}

KERNEL reduce_pixels(PARAMS, TABLE(Axis) kept, OPERAND(in), OPERAND(out) FUSED_ARGUMENTS)
{
    OPEN_FUSED(in, out)
    Total1 channels[SLOT];
    FOR_EACH_TASK(task, p) {
        const Seat seat = seat_of(p, task);
        const Point output = locate(kept, seat.output);
        L(Total) totals[VECTORS];
        EACH_VECTOR totals[v] = L(nothing)();
        for (idx c = 0; c < p.columns; c++) channels[c] = nothing1();

        FOR_EACH_UNIT(unit, p, seat.split, 0) {
            const Chunk chunk = chunk_at(p, next_space(kept), unit, p.pixels);
            if (chunk.count <= 0) continue;
            global const IN *first = FIRST(IN, in) + output.at[AT_IN] + chunk.point.at[AT_IN];
            const idx position = chunk.point.at[AT_POSITION], done = p.slots * p.pixels;
            fold_slots(p, first, chunk.count, position, totals);
            for (idx c = 0; c < p.columns && chunk.first == 0 && p.rest; c++)
                channels[c] = merge1(channels[c], fold1(p, first + done * p.columns + c, p.columns, p.rest,
                                                        position + done * p.position_stride,
                                                        p.position_stride, 0, 0));
        }

        idx channel = 0, shift = 0;
        EACH_VECTOR {
#pragma unroll 1
            for (int lane = 0; lane < LANES; lane++) {
                channels[channel] = merge1(channels[channel], L(lane)(totals[v], lane, shift));
                if (++channel == p.columns) channel = 0, shift += p.position_stride;
            }
        }
        for (idx c = 0; c < p.columns; c++)
            emit(p, FIRST(uchar, out), output.at[AT_OUT] + c * p.column_out_stride, seat.split, channels[c]);
    }
}
