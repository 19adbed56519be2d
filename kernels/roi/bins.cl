// A work-group has a tile of one box's bins, in some of the channels. It lists their taps, and then each work-item
// takes a vector of channels in one bin at a time.
//
// Macros
//   LANES          channels in a vector
//   WHOLE_VECTORS  1 if each is whole and its channels are neighbours, 2 if it is aligned too
//   SIDE           the most bins of a tile along either axis
//   ROOM           for their taps along one axis. A bin whose share is too small works its taps out as it uses them.
//   STAGED         if not 0, a task's results are neighbours, bins first, and are collected in so much local memory

#include "roi/roi.h"

#ifdef EPILOGUE
#undef STAGED
#define STAGED 0
#endif

#define AT_ONCE (GROUP == 1 ? 2 : 4)  // loads in flight

typedef VEC(REAL, LANES) Sums;

#define EVERY_LANE UNROLL for (int lane = 0; lane < LANES; lane++)

// Of which the first `count` exist.
INLINE Sums read_channels(const Params p, global const IN *in, const int count)
{
    VEC(IN, LANES) x;
#if WHOLE_VECTORS == 2
    x = *(global const VEC(IN, LANES) *)in;
#elif WHOLE_VECTORS
    x = VLOAD(LANES)(0, in);
#else
    EVERY_LANE LANE(IN, x, lane) = in[min(lane, count - 1) * p.c_in];
#endif
    return LOAD(x, LANES);
}

// Returns how many there are, or -1 if they do not fit.
INLINE int list_taps(const Params p, const Side side, const int bin, local Tap *taps)
{
    const Samples samples = samples_of(p, side, bin);
    int count = 0;
#pragma unroll 1
    for (int k = samples.first; k < samples.end; k++) {
        Tap pair[2];  // in rising order, so that a pixel's shares meet among the last two taps
        find_taps(pair, side, samples, side.bin < 0 ? side.samples - 1 - k : k);
        UNROLL for (int j = 0; j < 2; j++) {
            const Tap tap = pair[j];
            if (tap.weight == 0) continue;
            if (count > 0 && taps[count - 1].offset == tap.offset) taps[count - 1].weight += tap.weight;
            else if (count > 1 && taps[count - 2].offset == tap.offset) taps[count - 2].weight += tap.weight;
            else if (count == p.room) return -1;
            else taps[count++] = tap;
        }
    }
    return count;
}

INLINE Sums listed_sum(const Params p, global const IN *in, const int count, local const Tap *columns, const int across,
                       local const Tap *rows, const int down)
{
    Sums sum = 0;
#pragma unroll 1
    for (int j = 0; j < across; j += AT_ONCE) {
        Tap own[AT_ONCE];
        Sums strip = 0;
        UNROLL for (int k = 0; k < AT_ONCE; k++) own[k] = columns[min(j + k, across - 1)];
#pragma unroll 1
        for (int i = 0; i < down; i++) {
            const Tap row = rows[i];
            Sums x[AT_ONCE], line = 0;
            UNROLL for (int k = 0; k < AT_ONCE; k++)
                if (k == 0 || j + k < across) x[k] = read_channels(p, in + (idx)((uidx)row.offset + (uidx)own[k].offset), count);
            UNROLL for (int k = 0; k < AT_ONCE; k++)
                if (k == 0 || j + k < across) line = fma((Sums)own[k].weight, x[k], line);
            strip = fma((Sums)row.weight, line, strip);
        }
        sum += strip;
    }
    return sum;
}

INLINE Sums unlisted_sum(const Params p, global const IN *in, const int count, local const Side *sides,
                         const int x, const int y)
{
    const Samples columns = samples_of(p, sides[0], x), rows = samples_of(p, sides[1], y);
    Sums sum = 0;
#pragma unroll 1
    for (int i = rows.first; i < rows.end; i++) {
        Tap down[2], across[2];
        Sums lines[2] = {0, 0};
        find_taps(down, sides[1], rows, i);
        if (down[0].weight == 0 && down[1].weight == 0) continue;
#pragma unroll 1
        for (int j = columns.first; j < columns.end; j++) {
            find_taps(across, sides[0], columns, j);
            UNROLL for (int k = 0; k < 4; k++) {
                const Tap row = down[k / 2], column = across[k % 2];
                if (row.weight == 0 || column.weight == 0) continue;
                const Sums x = read_channels(p, in + row.offset + column.offset, count);
                lines[k / 2] = fma((Sums)column.weight, x, lines[k / 2]);
            }
        }
        sum = fma((Sums)down[1].weight, lines[1], fma((Sums)down[0].weight, lines[0], sum));
    }
    return sum;
}

KERNEL roi_bins(PARAMS, TABLE(Axis) tiles, OPERAND(in), OPERAND(boxes), OPERAND(out) FUSED_ARGUMENTS)
{
    OPEN_FUSED(in, out)
    local Tap taps[2][ROOM];
    local int counts[2][SIDE];
    local Side sides[2];
#if STAGED
    local OUT staged[STAGED];
#endif
    const int me = get_local_id(0);
    FOR_EACH_TASK(task, p) {
        const Point tile = locate(tiles, task);
        global const BOX *box = FIRST(BOX, boxes) + tile.at[AT_BOX];
        const BOX given = box[0];
        const REAL image = LOAD_BOX(given);
        const bool has_image = image >= 0 && image < p.images;
        const int width = min(p.tile_width.value, p.x_m - tile.at[AT_X]), height = min(p.tile_height, p.y_m - tile.at[AT_Y]);
        const int channels = min(p.tile_channels, p.channels - tile.at[AT_CHANNEL]);
        for (int k = me; k < width + height; k += GROUP) {
            const int axis = k >= width, bin = k - axis * width, first = axis ? tile.at[AT_Y] : tile.at[AT_X];
            const Side side = side_of(p, box, axis);
            if (bin == 0) sides[axis] = side;
            counts[axis][bin] = has_image ? list_taps(p, side, first + bin, taps[axis] + bin * p.room) : 0;
        }
        if (GROUP > 1) barrier(CLK_LOCAL_MEM_FENCE);

        global const IN *in = FIRST(IN, in) + (has_image ? (idx)image : 0) * p.n_in + tile.at[AT_CHANNEL] * p.c_in;
        global OUT *out = FIRST(OUT, out) + tile.at[AT_OUT];
#pragma unroll 1
        for (int k = me; k < p.tile_bins.value * p.tile_vectors; k += GROUP) {
            idx round = k >> p.team_bits;
            const int bin = fast_divmod(&round, p.tile_bins);
            const int c = ((round << p.team_bits) + (k & ((1 << p.team_bits) - 1))) * LANES;
            idx y = bin;
            const int x = fast_divmod(&y, p.tile_width), count = min(channels - c, LANES);
            if (x >= width || y >= height || count <= 0) continue;
            const int across = counts[0][x], down = counts[1][y];
            const Sums sum = !across || !down ? 0
                : min(across, down) < 0 ? unlisted_sum(p, in + c * p.c_in, count, sides, tile.at[AT_X] + x, tile.at[AT_Y] + y)
                : listed_sum(p, in + c * p.c_in, count, taps[0] + x * p.room, across, taps[1] + y * p.room, down);
            VEC(OUT, LANES) results = STORE(sum, LANES);
            global OUT *to = out + x * p.x_out + y * p.y_out + c * p.c_out;
#if STAGED
            EVERY_LANE staged[(c + lane) * p.tile_bins.value + bin] = LANE(OUT, results, lane);
#elif defined(EPILOGUE)
            PUT_LANES(to, p.c_out, count, &results);
#else
            if (GROUP == 1 && p.c_out == 1 && count == LANES) VSTORE(LANES)(results, 0, to);
            else if (p.c_out == 1 && count == LANES && (size_t)to % sizeof results == 0) *(global VEC(OUT, LANES) *)to = results;
            else EVERY_LANE if (lane < count) to[lane * p.c_out] = LANE(OUT, results, lane);
#endif
        }
#if STAGED
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = me; k < channels * p.tile_bins.value; k += GROUP) out[k] = staged[k];
#endif
    }
}
