// Resampling of small integers whose height shrinks through many taps, for a GPU. A work-group owns a tile of x in a
// strip of output rows, and goes down its input rows once. A work-item owns UNITS vectors of each row, converts them
// once, and adds them to the OPEN outputs of which the row may be a tap. A finished output goes to local memory.
// After every ROWS of those the group applies the x taps, while its next input rows are on their way.
//
// It goes in steps of STEP_ROWS rows, and an output is finished after every p.steps of them. After the tiles, `starts`
// lists the first row that counts in each step; the others have no weight there. The x taps come in fours, and begin
// at multiples of four elements. Zero weights fill them up, and may meet any finite number.
//
// Macros: those of resample.h, with FINITE values, float sums, and no BORDER, X_SHARED or PROLOGUE, and
//   PIXEL      the x stride of the input, up to 4
//   CHANNELS   of a pixel
//   X_FOURS    room for the fours of x weights in a tile
//   ROWS       a power of 2, up to 8
//   LANES      the elements in 8 bytes
//   UNITS, OPEN, STEP_ROWS  as above
//   ONE_STEP   whether p.steps is 1
//   STEPS      the most in a strip

#define OWN_PARAMS Divisor steps; idx strip_rows;

#include "resample/resample.h"

#define ROW_BYTES ((uidx)p.y_in_stride * (uidx)sizeof(IN))
#define FOR_EACH_UNIT UNROLL for (int u = 0; u < UNITS; u++)
#define FOR_EACH_SLOT UNROLL for (int slot = 0; slot < OPEN; slot++)

// The rows of a band begin in different banks, since neighbouring work-items read one pixel of each.
#define PITCH (GROUP * UNITS * LANES + 32 / ROWS)
#define MARGIN 24  // for the x taps that reach past a tile

// The aligned words that hold a vector: two, or three if it may begin anywhere.
#define HELD_WORDS (ACCESS == ALIGNED ? 2 : 3)
typedef uint4 Held;
typedef struct { Held rows[STEP_ROWS][UNITS]; } Chunk;

INLINE Held held_at(global const uint *first)
{
#ifdef ASSEMBLY
    uint words[3] = {0, 0, 0};
#if ACCESS == ALIGNED
    __asm__(READ_ONCE ".v2.u32 {%0, %1}, [%2];" : "=r"(words[0]), "=r"(words[1]) : "l"(first));
#else
    UNROLL for (int w = 0; w < 3; w++) __asm__(READ_ONCE ".u32 %0, [%1];" : "=r"(words[w]) : "l"(first + w));
#endif
    return (Held)(words[0], words[1], words[2], 0);
#else
    return ACCESS == ALIGNED ? (Held)(*(global const uint2 *)first, 0, 0) : (Held)(first[0], first[1], first[2], 0);
#endif
}

INLINE Held held_before(global const uint *first, global const uchar *end)
{
    uint x = 0, y = 0, z = 0;
    global const uchar *bytes = (global const uchar *)first;
#pragma unroll 1
    for (int k = 0; k < 4 * HELD_WORDS && bytes + k < end; k++) {
        const uint bits = (uint)bytes[k] << k % 4 * 8;
        x |= k < 4 ? bits : 0, y |= k / 4 == 1 ? bits : 0, z |= k >= 8 ? bits : 0;
    }
    return (Held)(x, y, z, 0);
}

// Whose first vector lies `byte` bytes after `words`. Only one `at_end` may reach past `end`.
INLINE Chunk chunk_at(const Params p, global const uint *words, const uidx byte, const bool at_end, global const uchar *end)
{
    Chunk chunk;
#define FOR_EACH_VECTOR UNROLL for (int d = 0; d < STEP_ROWS; d++) FOR_EACH_UNIT
#define FIRST_WORD (words + (byte + d * ROW_BYTES) / 4 + u * GROUP * 2)
    if (at_end) FOR_EACH_VECTOR chunk.rows[d][u] = held_before(FIRST_WORD, end);
    else FOR_EACH_VECTOR chunk.rows[d][u] = held_at(FIRST_WORD);
    return chunk;
}

INLINE WorkLanes values_of(const Held held, const uint byte)
{
    const uint2 words =
        ACCESS == ALIGNED ? held.xy : (uint2)(word_after(held.x, held.y, byte), word_after(held.y, held.z, byte));
    const InLanes x = AS(IN, LANES, words);
    return LOAD(x, LANES);
}

// A tile's x taps. From global memory a work-item would wait for each four, since the inputs drive them from the cache.
typedef struct {
    float4 weights[X_FOURS];
    short firsts[X_FOURS];  // each pixel's first vector in a row
} Columns;

INLINE void stage_columns(const Params p, ENTRIES(idx) starts, ENTRIES(REAL) weights, const idx first, const int width,
                          const idx left, local Columns *columns)
{
    global const float4 *fours = (global const float4 *)x_weights_of(p, starts, weights, first);
#pragma unroll 2
    for (int k = get_local_id(0); k < width * ((int)p.x_taps / 4); k += GROUP)
        columns->weights[k] = SECOND_WEIGHT(fours[k]);
#pragma unroll 1
    for (int k = get_local_id(0); k < width; k += GROUP)
        columns->firsts[k] = (starts[p.x_starts + first + k] * PIXEL - left) / 4;
}

// Of LANE, Oclgrind's compiler would make an integer that it cannot run.
INLINE float lane_of(const float4 v, const int k) { return k == 0 ? v.x : k == 1 ? v.y : k == 2 ? v.z : v.w; }

// The x taps of `height` rows. A work-item owns one pixel at a time.
INLINE void write_band(const Params p, local const Columns *columns, const int width, const int height,
                       local const float *rows, global OUT *out)
{
    const int row = get_local_id(0) % ROWS, fours = (uint)p.x_taps / 4;
#pragma unroll 1
    for (int column = get_local_id(0) / ROWS; column < (row < height ? width : 0); column += GROUP / ROWS) {
        local const float4 *inputs = (local const float4 *)(rows + row * PITCH) + columns->firsts[column];
        local const float4 *weights = columns->weights + column * fours;
        float sums[CHANNELS] = {0};
#pragma unroll 2
        for (int four = 0; four < fours; four++) {
            const float4 own = weights[four];
            UNROLL for (int v = 0; v < PIXEL; v++) {
                const float4 values = *inputs++;
                UNROLL for (int e = 4 * v; e < 4 * v + 4; e++)
                    if (e % PIXEL < CHANNELS)
                        sums[e % PIXEL % CHANNELS] += lane_of(own, e / PIXEL) * lane_of(values, e % 4);
            }
        }
        global OUT *to = out + (row * p.y_out_stride + column * p.x_out_stride);
        UNROLL for (int c = 0; c < CHANNELS; c++) {
            const OUT result = STORE(sums[c], 1);
            PUT(1, to + c * p.channel_out_stride, result);
        }
    }
}

KERNEL resample_sweeps(PARAMS, TABLE(Axis) batch, TABLE(idx) starts, TABLE(REAL) weights,
                       OPERAND(in), OPERAND(out) FUSED_ARGUMENTS)
{
    local float4 room[(ROWS * PITCH + 2 * MARGIN) / 4];
    local float factors[STEPS][(STEP_ROWS * OPEN + 3) & -4] __attribute__((aligned(16)));  // of each row and slot
    local uidx following[STEPS];                                                           // the next step's offset
    local Columns columns;
    local float *rows = (local float *)room + MARGIN;
    OPEN_FUSED(in, out)

    idx image = get_group_id(0);
    const idx tile = fast_divmod(&image, p.tiles), top = fast_divmod(&image, p.y_blocks) * p.strip_rows;
    const int height = min(p.strip_rows, p.y_size - top), steps = (height + OPEN - 1) * p.steps.value;
    const int own = get_local_id(0) * LANES;
    const bool reads = own < p.tile_vectors.value * LANES;
    const Point origin = locate(batch, image);
    const idx left = starts[p.tile_starts + tile], corner = origin.at[AT_IN] + left + own;
    global const uchar *in = (global const uchar *)(FIRST(IN, in) + corner);
    global const uchar *end = (global const uchar *)(FIRST(IN, in) + p.last + 1);
    // Places in the input count bytes from the word in which the work-item's column begins.
    const uint skew = ACCESS == ALIGNED ? 0 : (size_t)in & 3;
    global const uint *words = (global const uint *)(in - skew);
    const long reach = (STEP_ROWS - 1) * (long)ROW_BYTES + (UNITS - 1) * GROUP * 8 + 4 * HELD_WORDS;
    const uidx unsafe = max((long)(end - in) - reach + 1, 0L);

    global const idx *lows = starts + p.tile_starts + p.tiles.value + top * p.steps.value;
#define FIRST_ROW(step) min(lows[step], p.y_period.value - STEP_ROWS)
    uidx offset = FIRST_ROW(0) * ROW_BYTES;
    Chunk next = {{{(Held)(0)}}};
    if (reads) next = chunk_at(p, words, offset + skew, offset >= unsafe, end);

    const idx first = tile * p.tile_size;
    const int width = min(p.tile_size, p.x_size - first);
    stage_columns(p, starts, weights, first, width, left, &columns);
    for (int k = get_local_id(0); k < sizeof room / sizeof *room; k += GROUP) room[k] = 0;
#pragma unroll 1
    for (int item = get_local_id(0); item < steps * STEP_ROWS; item += GROUP) {
        const int step = item / STEP_ROWS, d = item % STEP_ROWS;
        const idx row = FIRST_ROW(step) + d;
        const bool counts = row >= lows[step] && row < lows[step + 1];
        idx newest = step;
        fast_divmod(&newest, p.steps);
        FOR_EACH_SLOT {
            const Taps y = y_taps_of(p, starts, weights, top + clamp((int)newest + slot - (OPEN - 1), 0, height - 1));
            const bool is_tap = counts && (uidx)(row - y.start) < p.y_taps;
            factors[step][d * OPEN + slot] = is_tap ? FIRST_WEIGHT(y.weights[row - y.start]) : 0;
        }
        if (d == 0) following[step] = FIRST_ROW(min(step + 1, steps - 1)) * ROW_BYTES;
    }

    WorkLanes sums[OPEN][UNITS];
    FOR_EACH_SLOT FOR_EACH_UNIT sums[slot][u] = 0;
    int step = 0, output = 1 - OPEN;  // those above the strip are of no use, and are overwritten
#pragma unroll 1
    for (int band = 0; band < height; band += ROWS) {
        const int bottom = min(band + ROWS, height);
        barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll 1
        for (; reads && output < bottom; output++) {
            int remaining = ONE_STEP ? 1 : p.steps.value;
#pragma unroll 1
            do {
                const Chunk chunk = next;
                const uint byte = offset + skew;
                offset = following[step];
                next = chunk_at(p, words, offset + skew, offset >= unsafe, end);
                UNROLL for (int d = 0; d < STEP_ROWS; d++)
                    FOR_EACH_UNIT {
                        const WorkLanes values = values_of(chunk.rows[d][u], byte + d * (uint)ROW_BYTES);
                        FOR_EACH_SLOT sums[slot][u] += factors[step][d * OPEN + slot] * values;
                    }
                step++;
            } while (--remaining);
            FOR_EACH_UNIT {
                local float4 *spot = (local float4 *)(rows + ((output & (ROWS - 1)) * PITCH + own + u * GROUP * LANES));
                UNROLL for (int k = 0; k < LANES / 4; k++) spot[k] = LANE(float4, sums[0][u], k);
                FOR_EACH_SLOT sums[slot][u] = slot + 1 < OPEN ? sums[(slot + 1) % OPEN][u] : 0;
            }
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        write_band(p, &columns, width, bottom - band, rows,
                   FIRST(OUT, out) + (origin.at[AT_OUT] + (top + band) * p.y_out_stride + first * p.x_out_stride));
    }
}
