// Reduction along rows of pixels, for a GPU. A slot is LANES pixels, which are CHANNELS words. A work-item
// has one Total for each channel and none for each lane, so small elements take no more registers than
// large ones, and little is left to merge in the end.
//
// Macros: those of reduce.h, and
//   CHANNELS     neighbouring outputs whose elements alternate in memory; 1 for plain rows
//   PART_SLOTS   most slots in a Part
//   BATCH_SLOTS  slots that are asked for together
//   PEELED       whether a row's slots start at its first aligned pixel, for reducers that are exact
//   UNALIGNED    if defined, they start at any address

#include "reduce/reduce.h"
#include "reduce/team.h"
#include "reduce/word.h"

#define EACH_CHANNEL UNROLL for (int c = 0; c < CHANNELS; c++)
#define EACH_PIXEL UNROLL for (int j = 0; j < LANES; j++)
#define ELEMENT(slot, j, c) loaded(p, (slot).word[((j) * CHANNELS + c) / LANES], ((j) * CHANNELS + c) % LANES)

typedef struct { Word word[CHANNELS]; } Slot;

INLINE Slot read_slot(const Params p, global const IN *at)
{
    Slot slot;
    EACH_CHANNEL slot.word[c] = read_word(p, at + c * LANES);
    return slot;
}

// Slots are asked for together, where an unrolled loop would read those that it leaves over one by one.
#define EACH_OF_BATCH(left) UNROLL for (int b = 0; b < BATCH_SLOTS; b++) if (b == 0 || b < (left))

INLINE void read_batch(const Params p, global const IN *at, const idx apart, const idx left, Slot *batch)
{
    EACH_OF_BATCH(left) batch[b] = read_slot(p, at + b * apart * CHANNELS);
}

#if defined(FURTHER) && CHANNELS == 1
// A position is found in two steps: the best slot, by its extreme alone, and then the element in it.
INLINE WORK extreme_of(const Params p, const Slot slot)
{
    WORK best = ELEMENT(slot, 0, 0);
    float magnitudes = 0;  // a NaN if any element is, which fmax would hide
    EACH_PIXEL {
        const WORK x = ELEMENT(slot, j, 0);
        best = FURTHER(best, x);
        magnitudes += fabs((float)x);
    }
#ifndef SKIPS_NAN
    if ((WORK)0.5f != 0 && magnitudes != magnitudes) return magnitudes;
#endif
    return best;
}

INLINE void fold_slots(const Params p, global const IN *at, const idx apart, const idx count, idx position,
                       Total1 *totals)
{
    const idx direction = IN_ORDER ? 1 : -1;
    Part1 part = begin1(START, IN_ORDER ? 0 : 1 - count);
#pragma unroll 1
    for (idx k = 0; k < count; k += BATCH_SLOTS) {
        Slot batch[BATCH_SLOTS];
        read_batch(p, at + k * apart, apart, count - k, batch);
        EACH_OF_BATCH(count - k) part = absorb1(part, extreme_of(p, batch[b]), (k + b) * direction);
    }

    const idx passed = part.position * direction * apart;
    const Slot slot = read_slot(p, at + passed);
    position += passed * p.position_stride;
    part = begin1(ELEMENT(slot, 0, 0), position);
    EACH_PIXEL part = absorb1(part, ELEMENT(slot, j, 0), position + j * p.position_stride);
    totals[0] = merge1(totals[0], seal1(part, count * LANES));
}
#else
// Adds `count` slots, `apart` pixels from each other, to the totals.
INLINE void fold_slots(const Params p, global const IN *at, const idx apart, const idx count, idx position,
                       Total1 *totals)
{
#pragma unroll 1
    for (idx done = 0; done < count; done += PART_SLOTS) {
        const idx length = min(count - done, (idx)PART_SLOTS);
        global const IN *first = at;
        Part1 parts[CHANNELS];
#pragma unroll 1
        for (idx k = 0; k < length; k += BATCH_SLOTS) {
            Slot batch[BATCH_SLOTS];
            read_batch(p, at, apart, length - k, batch);
            if (k == 0) EACH_CHANNEL parts[c] = begin1(ELEMENT(batch[0], 0, c), position);
            EACH_OF_BATCH(length - k) {
                EACH_PIXEL EACH_CHANNEL
                    parts[c] = absorb1(parts[c], ELEMENT(batch[b], j, c), position + j * p.position_stride);
                at += apart * CHANNELS;
                position += apart * p.position_stride;
            }
        }
        EACH_CHANNEL {
            const Total1 hoped = seal1(parts[c], length * LANES);
            const Total1 total = assured_lines(p, hoped, first + c, length, apart * CHANNELS, LANES);
            totals[c] = merge1(totals[c], total);
        }
    }
}
#endif

// Solves address + pixels * bytes = 0 modulo 16, where the inverse of an odd number is its cube. With a
// prologue, addresses are only indices.
INLINE idx pixels_before_slots(global const IN *row)
{
#if PEELED && !defined(PROLOGUE)
    const uint bytes = CHANNELS * sizeof(IN), even = bytes & -bytes, odd = bytes / even;
    return -(uint)(size_t)row * (odd * odd * odd) % sizeof(Word) / even;
#else
    return 0;
#endif
}

KERNEL reduce_words(PARAMS, TABLE(Axis) kept, OPERAND(in), OPERAND(out) FUSED_ARGUMENTS)
{
    local Total1 shared[GROUP];
    OPEN_FUSED(in, out)
    const Seat seat = seat_of(p, get_group_id(0));
    const Point output = locate(kept, seat.active ? seat.output : 0);
    Total1 totals[CHANNELS];
    EACH_CHANNEL totals[c] = nothing1();

    if (seat.active) FOR_EACH_UNIT(unit, p, seat.split, seat.member) {
        const Chunk chunk = chunk_at(p, next_space(kept), unit, LANES);
        if (chunk.count <= 0) continue;
        global const IN *first = FIRST(IN, in) + output.at[AT_IN] + chunk.point.at[AT_IN];
        const idx position = chunk.point.at[AT_POSITION], before = pixels_before_slots(first);
        fold_slots(p, first + before * CHANNELS, (idx)LANES << p.spread_log, chunk.count,
                   position + before * p.position_stride, totals);

        // The chunks of a row's first block share the pixels that are in no slot.
        const idx spread = (idx)1 << p.spread_log;
#pragma unroll 1
        for (idx k = chunk.first; k < p.rest && chunk.first < spread; k += spread) {
            const idx pixel = (k < before ? k : k + p.slots * LANES) - chunk.first * LANES;
            EACH_CHANNEL
                totals[c] = merge1(totals[c], fold1(p, first + pixel * CHANNELS + c, 0, 1,
                                                    position + pixel * p.position_stride, 0, 0, 0));
        }
    }

    // Not unrolled, as in columns.cl. The totals move up instead of being indexed, to stay in registers.
#pragma unroll 1
    for (int channel = 0; channel < CHANNELS; channel++) {
        const Total1 total = merge_team(p, shared, seat, totals[0]);
        if (seat.active && seat.member == 0)
            emit(p, FIRST(uchar, out), output.at[AT_OUT] + channel * p.column_out_stride, seat.split, total);
        UNROLL for (int c = 1; c < CHANNELS; c++) totals[c - 1] = totals[c];
        if (CHANNELS > 1) barrier(CLK_LOCAL_MEM_FENCE);
    }
}
