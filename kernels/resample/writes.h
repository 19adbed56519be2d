// How a CPU's resamplers round a line of sums, which is in the input's order, and write it.
//
// The kernel first defines the type Sums, and sums_at(p, sums, at): the vector of sums that begins
// `at` elements into the line. Lanes past the line's end may hold anything.
//
// Macros
//   WRITE  AS_READ   right for any result, and fast if its pixels lie as the input's do
//          REVERSED  the result's channels run the other way
//          SPLIT     it has a plane for each channel
//          JOINED    it has a channel for each of the PLANES
//          TURNED    its pixels are neighbours along y; 16 rows are gathered, and written by columns
//   PIXEL  the channels in all but the first case, from 1 to 4; for SPLIT it may also be ANY
//   BLOCK  for TURNED, the most elements in a tile

#include "transposed.h"

#define AS_READ 0
#define REVERSED 1
#define SPLIT 2
#define JOINED 3
#define TURNED 4

// A streaming store does not read the cache line that it fills. Only a fence orders it.
#if (CLANG_CPU && defined(__x86_64__)) || INTEL_CPU
#define STREAM(v, to) __builtin_nontemporal_store(v, to)
#define END_STREAMS(p) if ((p).streaming) __sync_synchronize()
#else
#define STREAM(v, to) (*(to) = (v))
#define END_STREAMS(p)
#endif

typedef VEC(OUT, LANES) OutLanes;

// Results that wait for those of the next rows.
typedef struct { OutLanes rows[WRITE == TURNED ? 16 : 1][BLOCK / LANES + 1]; } Block;

INLINE OutLanes results_at(const Params p, const Sums *sums, const size_t at)
{
    const WorkLanes sum = sums_at(p, sums, at);
    return STORE(sum, LANES);
}

// Writes just the `count` elements from `first` on, at `out`.
INLINE void write_run(const Params p, const Sums *sums, const idx first, const idx count, global OUT *out)
{
#ifdef EPILOGUE
#pragma unroll 1
    for (idx done = 0; done < count; done += LANES) {
        const idx at = max(min(done, count - LANES), (idx)0);
        PUT_SOME(LANES, out + at, results_at(p, sums, first + at), min(count, (idx)LANES));
    }
#else
    if (count < LANES) {
        if (count == 0) return;
        OutLanes results = results_at(p, sums, first);
        const OUT *from = (const OUT *)&results;
#define WRITE_PART(n) if (n < LANES && count & n) VSTORE(n)(VLOAD(n)(0, from), 0, out), from += n, out += n
        WRITE_PART(8);
        WRITE_PART(4);
        WRITE_PART(2);
        WRITE_PART(1);
        return;
    }
#pragma unroll 1
    for (idx done = 0; done < count; done += LANES) {
        const size_t at = min(done, count - LANES);
        VSTORE(LANES)(results_at(p, sums, first + at), 0, out + at);
    }
#endif
}

// The same for a whole line, whose whole cache lines may be streamed.
INLINE void write_packed(const Params p, const Sums *sums, const idx count, global OUT *out)
{
    idx first = count, end = count;  // of the streamed part
#ifndef EPILOGUE
    if (p.streaming) {
        const idx unit = max(CACHE_LINE, (int)sizeof(OutLanes)) / sizeof(OUT);
        first = min(count, (idx)(-(size_t)out / sizeof(OUT) % unit));
        end = count - (uidx)(count - first) % unit;
        if (first) PREFETCH(out + p.y_out_stride);
        if (end < count) PREFETCH(out + p.y_out_stride + end);
#pragma unroll 1
        for (size_t at = first; at < end; at += LANES)
            STREAM(results_at(p, sums, at), (global OutLanes *)(out + at));
    }
#endif
#pragma unroll 1
    for (int side = 0; side < 2; side++)
        write_run(p, sums, side * end, side ? count - end : first, out + side * end);
}

INLINE void write_scattered(const Params p, const Sums *sums, const idx pixels, global OUT *out)
{
    const idx count = pixels * p.channels;
#pragma unroll 1
    for (int plane = 0; plane < PLANES; plane++) {
        idx channel = 0, pixel = plane;
        for (idx done = 0; done < count; done += LANES) {
            OutLanes results = results_at(p, sums, plane * p.plane_pitch + done);
#pragma unroll 1
            for (int lane = 0; lane < min((idx)LANES, count - done); lane++) {
                PUT(1, out + (pixel + channel * p.channel_out_stride), LANE(OUT, results, lane));
                if (++channel == p.channels) channel = 0, pixel += p.x_out_stride;
            }
        }
    }
}

#if WRITE == TURNED
// The first `rows` of the block, column by column. What the next block will write is asked for.
INLINE void write_block(const Params p, const Block *block, const int rows, const idx pixels, global OUT *out)
{
    idx pixel = 0;
#if PIXEL == 1
    for (; rows == 16 && pixel + 16 <= pixels; pixel += 16) {
        OutLanes across[16], down[16];
        UNROLL for (int r = 0; r < 16; r++) across[r] = block->rows[r][pixel / 16];
        TRANSPOSE(OutLanes, across, down);
        UNROLL for (int k = 0; k < 16; k++, out += p.x_out_stride) {
            PREFETCH(out + 31);
            PUT(16, out, down[k]);
        }
    }
#endif
    for (; pixel < pixels; pixel++, out += p.x_out_stride) {
#define GATHERED(r) ((const OUT *)block->rows[r] + pixel * PIXEL)
#ifdef EPILOGUE
        OUT column[16 * PIXEL];
        for (int k = 0; k < rows * PIXEL; k++) column[k] = GATHERED(k / PIXEL)[k % PIXEL];
#pragma unroll 1
        for (int k = 0; k < rows * PIXEL; k += 16) PUT_SOME(16, out + k, VLOAD(16)(0, column + k), min(rows * PIXEL - k, 16));
#else
#define MOVE(n, r) VSTORE(n)(VLOAD(n)(0, GATHERED(r)), 0, out + (r) * PIXEL)
        UNROLL for (int at = 32 * PIXEL - 1; at >= 16 * PIXEL; at -= CACHE_LINE / (int)sizeof(OUT))
            PREFETCH(out + at);
        int r = 0;
#if PIXEL > 1
        if (rows == 16) {
            UNROLL for (; r < 15; r++)
#if PIXEL == 3
                MOVE(4, r);  // the next row overwrites the fourth element
#else
                MOVE(PIXEL, r);
#endif
        }
#endif
#pragma unroll 1
        for (; r < rows; r++) MOVE(PIXEL, r);
#endif
    }
}
#elif PIXEL == ANY
// Takes 16 pixels, 16 channels at a time.
INLINE void write_regrouped(const Params p, const Sums *sums, const idx pixel, global OUT *out)
{
    for (idx channel = 0; channel < p.channels; channel += 16) {
        OutLanes pixels[16], planes[16];
#pragma unroll 1
        for (int k = 0; k < 16; k++) pixels[k] = results_at(p, sums, (pixel + k) * p.channels + channel);
        TRANSPOSE(OutLanes, pixels, planes);
#pragma unroll 1
        for (int k = 0; k < min((idx)16, p.channels - channel); k++) {
            global OUT *to = out + ((channel + k) * p.channel_out_stride + pixel);
            PREFETCH(to + p.y_out_stride);
            PUT(16, to, planes[k]);
        }
    }
}
#elif WRITE != AS_READ
// Takes 16 pixels. Element e of the result is this one of their sums.
#if WRITE == REVERSED
#define SOURCE(e) ((e) + PIXEL - 1 - 2 * ((e) % PIXEL))
#elif WRITE == SPLIT
#define SOURCE(e) ((e) % 16 * PIXEL + (e) / 16)
#else
#define SOURCE(e) ((e) % PIXEL * 16 + (e) / PIXEL)
#endif
#define TAKE1(e) LANE(WORK, from[SOURCE(e) / 16], SOURCE(e) % 16)
#define TAKE4(e) TAKE1(e), TAKE1(e + 1), TAKE1(e + 2), TAKE1(e + 3)
#define TAKE16(e) (WorkLanes)(TAKE4(e), TAKE4(e + 4), TAKE4(e + 8), TAKE4(e + 12))

INLINE void write_regrouped(const Params p, const Sums *sums, const idx pixel, global OUT *out)
{
    WorkLanes from[PIXEL];
    UNROLL for (int v = 0; v < PIXEL; v++)
        from[v] = sums_at(p, sums, WRITE == JOINED ? v * p.plane_pitch + pixel : pixel * PIXEL + v * 16);
    out += WRITE == SPLIT ? pixel : pixel * PIXEL - (WRITE == REVERSED) * (PIXEL - 1);
    UNROLL for (int v = 0; v < PIXEL; v++, out += WRITE == SPLIT ? p.channel_out_stride : 16) {
        const WorkLanes sum = TAKE16(v * 16);
        PREFETCH(out + p.y_out_stride);
        PUT(16, out, STORE(sum, 16));
    }
}
#endif

INLINE void write_line(const Params p, const Sums *sums, const Strip strip, const idx row, Block *block)
{
    global OUT *out = strip.out + row * p.y_out_stride;
#if WRITE == TURNED
    const int r = (row - strip.top) % 16;
    for (size_t v = 0; v * 16 < strip.pixels * PIXEL; v++) block->rows[r][v] = results_at(p, sums, v * 16);
    if (r == 15 || row + 1 == strip.bottom) write_block(p, block, r + 1, strip.pixels, out - r * PIXEL);
#elif WRITE == AS_READ
    if (p.channel_out_stride == 1 && p.x_out_stride == p.channels) {
        write_packed(p, sums, strip.pixels * p.channels, out);
    } else if (p.channel_out_stride == 1 && p.channels > 2) {
        for (idx pixel = 0; pixel < strip.pixels; pixel++, out += p.x_out_stride)
            write_run(p, sums, pixel * p.channels, p.channels, out);
    } else {
        write_scattered(p, sums, strip.pixels, out);
    }
#else
    if (strip.pixels < 16) {
        write_scattered(p, sums, strip.pixels, out);
        return;
    }
#pragma unroll 1
    for (idx done = 0; done < strip.pixels; done += 16) write_regrouped(p, sums, min(done, strip.pixels - 16), out);
#endif
}
