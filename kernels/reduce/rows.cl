// Reduction with lanes along the reduced axis. A work-item folds its share of the chunks of one
// output. With one lane it takes any layout, which makes it the general reduction.
//
// Macros: those of reduce.h, and
//   GAPS                 if defined, a CPU's lanes are not neighbours in memory
//   SETTLED              if defined, an extreme that no later element can beat, so that reading stops there
// and with one lane only
//   MASKED               whether `mask` picks the elements
//   CENTER, LOAD_CENTER  the element type of `center`, and the conversion that takes an element of the
//                        input and one of `center` to the WORK type

#if GROUP == 1 && LANES > 1 && !defined(GAPS)
#define ALONG_RUN
#define IN_STRIDE 1
#else
#define IN_STRIDE p.in_stride
#endif

#include "reduce/reduce.h"
#include "reduce/lanes.h"
#include "reduce/team.h"

#if FORMS > AT_MASK
INLINE Total1 fold_with_operands(const Params p, global const IN *in, global const uchar *mask,
                                 global const uchar *center, const Point output, const Chunk chunk)
{
    Part1 part;
    idx taken = 0;
    for (idx k = 0; k < chunk.count; k++) {
        const idx along = k << p.spread_log;
#define OFFSET(form, stride) (output.at[form] + chunk.point.at[form] + along * stride)
        if (MASKED && !mask[OFFSET(AT_MASK, p.mask_stride)]) continue;
        const IN element = READ_RUN(1, in + OFFSET(AT_IN, p.in_stride));
#ifdef CENTER
        const CENTER middle = ((global const CENTER *)center)[OFFSET(AT_CENTER, p.center_stride)];
        const WORK x = LOAD_CENTER(element, middle, 1);
#else
        const WORK x = LOAD(element, 1);
#endif
        if (taken++ == 0) part = begin1(x, 0);
        part = absorb1(part, x, 0);
    }
    return taken ? seal1(part, taken) : nothing1();
}
#endif

#define IS_SETTLED(total) ANY_LANE(BEST_OF(total) == (TOTAL)SETTLED)

// A tree without loops, since Mesa's Rusticl 25.0 miscompiles loops over an array of the lanes.
#define MERGED_1(k) L(lane)(total, k, (k) * p.position_stride)
#define MERGED_2(k) merge1(MERGED_1(k), MERGED_1(k + 1))
#define MERGED_4(k) merge1(MERGED_2(k), MERGED_2(k + 2))
#define MERGED_8(k) merge1(MERGED_4(k), MERGED_4(k + 4))
#define MERGED_16(k) merge1(MERGED_8(k), MERGED_8(k + 8))

INLINE Total1 merge_lanes(const Params p, L(Total) total)
{
#ifdef MERGES_LANES
    return L(merged_lanes)(total, p.position_stride);
#else
    return CAT(MERGED_, LANES)(0);
#endif
}

KERNEL reduce_rows(PARAMS, TABLE(Axis) kept, OPERAND(in), OPERAND(mask), OPERAND(center),
                   OPERAND(out) FUSED_ARGUMENTS)
{
    local Total1 shared[GROUP];
    OPEN_FUSED(in, out)
    global const IN *in = FIRST(IN, in);
    FOR_EACH_TASK(task, p) {
        const Seat seat = seat_of(p, task);
        const Point output = locate(kept, seat.active ? seat.output : 0);
        L(Total) lanes = L(nothing)();
        Total1 rest = nothing1();

        if (seat.active) FOR_EACH_UNIT(unit, p, seat.split, seat.member) {
            const Chunk chunk = chunk_at(p, next_space(kept), unit, LANES);
            if (chunk.count <= 0) continue;
#if FORMS > AT_MASK
            lanes = merge1(lanes, fold_with_operands(p, in, FIRST(uchar, mask),
                                                     FIRST(uchar, center), output, chunk));
#else
            global const IN *first = in + output.at[AT_IN] + chunk.point.at[AT_IN];
            const idx position = chunk.point.at[AT_POSITION];
            const idx apart = (idx)LANES << (GROUP > 1 ? p.spread_log : 0);
#ifdef SETTLED
            // Often the first slot decides. If not, it does no harm to read it twice.
            if (unit == seat.split * p.units_per_split) {
                lanes = L(fold)(p, first, 0, 1, position, 0, p.in_stride, in + p.last);
                if (IS_SETTLED(lanes)) break;
            }
#endif
            lanes = L(merge)(lanes, L(fold)(p, first, apart * IN_STRIDE, chunk.count, position,
                                            apart * p.position_stride, p.in_stride, in + p.last));
            if (LANES > 1 && chunk.first == 0 && p.rest) {
                const idx done = p.slots * LANES;
                rest = merge1(rest, fold1(p, first + done * p.in_stride, p.in_stride, p.rest,
                                          position + done * p.position_stride, p.position_stride, 0, 0));
            }
#endif
#ifdef SETTLED
            if (IS_SETTLED(lanes)) break;
#endif
        }

        Total1 total = merge_lanes(p, lanes);
        if (LANES > 1 && p.rest) total = merge1(total, rest);
        total = merge_team(p, shared, seat, total);
        if (seat.active && seat.member == 0)
            emit(p, FIRST(uchar, out), output.at[AT_OUT], seat.split, total);
    }
}
