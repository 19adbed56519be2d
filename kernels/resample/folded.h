// In place of writes.h: how a CPU's resamplers round a line of sums, apply the epilogue, and reduce it over its
// planes, its channels or both. The epilogue's indices follow the line; the target's have no reduced channels.
//
// Macros
//   FOLDED_CHANNELS  0 if the channels are kept, or else the most that there may be
//   CHUNK            most elements in a Part

typedef struct { char nothing; } Block;
#define END_STREAMS(p)

typedef VEC(EPILOGUE_OUT, LANES) Elements;

INLINE Elements elements_at(const Params p, const Sums *sums, const idx at, const idx place, const idx count)
{
    const WorkLanes sum = sums_at(p, sums, at);
    return CAT(epilogue, LANES)(p.fused, place, 1, min(count, (idx)LANES), STORE(sum, LANES));
}

INLINE void write_line(const Params p, const Sums *sums, const Strip strip, const idx row, Block *block)
{
    const idx first = OUTPUT_INDEX(p.fused, strip.out) + row * p.y_out_stride;
    const idx channels = FOLDED_CHANNELS ? p.channels : 1;
    const idx outputs = FOLDED_CHANNELS ? strip.pixels : strip.pixels * p.channels, slots = PLANES * channels;
    const idx first_result = first / channels;
#pragma unroll 1
    for (idx done = 0; done < outputs; done += LANES) {
        const idx count = min((idx)LANES, outputs - done);
        idx at = done * channels, place = first + at, channel = 0;
        EPILOGUE_OUT pixels[(FOLDED_CHANNELS + 1) * LANES];
        Total total;
#pragma unroll 1
        for (idx position = 0; position < slots;) {
            const idx begin = position, end = min(position + CHUNK, slots);
            Part part;
#pragma unroll 1
            for (; position < end; position++) {
#if FOLDED_CHANNELS
#pragma unroll 1
                for (idx k = 0; channel == 0 && k < count * channels; k += LANES)
                    VSTORE(LANES)(elements_at(p, sums, at + k, place + k, count * channels - k), 0, pixels + k);
                Elements x;
                UNROLL for (int lane = 0; lane < LANES; lane++)
                    LANE(EPILOGUE_OUT, x, lane) = pixels[lane * channels + channel];
#else
                const Elements x = elements_at(p, sums, at, place, count);
#endif
                if (++channel == channels) channel = 0, at += p.plane_pitch, place += p.plane_out_stride;
                if (position == begin) part = fold_begin(x, position);
                part = fold_step(part, x, position);
            }
            total = fold_chunk(total, part, end - begin, begin == 0);
        }
        CAT(put, LANES)(p.fused, first_result + done, count, fold_end(total, p.has_initial, p.ending));
    }
}
