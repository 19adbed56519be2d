// A work-group has a tile of one box's bins, in some of the channels. It lists their taps, and then each work-item
// takes a vector of channels in one bin at a time.
//
// Macros
//   LANES          channels in a vector
//   WHOLE_VECTORS  1 if each is whole and its channels are neighbours, 2 if it is aligned too
//   SIDE           the most bins of a tile along either axis
//   ROOM           for their taps along one axis. A bin whose share is too small works its taps out as it uses them.

#include "roi/roi.h"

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

// Tap 2 i + j is tap j of sample i.
INLINE Tap tap_of(local const Side *side, const Samples samples, const int tap)
{
    Tap pair[2];
    find_taps(pair, *side, samples, tap / 2);
    return tap % 2 ? pair[1] : pair[0];
}

INLINE Sums unlisted_sum(const Params p, global const IN *in, const int count, local const Side *sides,
                         const int x, const int y)
{
    const Samples columns = samples_of(p, sides[0], x), rows = samples_of(p, sides[1], y);
    Sums sum = 0;
#pragma unroll 1
    for (int i = 2 * rows.first; i < 2 * rows.end; i++) {
        const Tap row = tap_of(sides + 1, rows, i);
        if (row.weight == 0) continue;
        Sums line = 0;
#pragma unroll 1
        for (int j = 2 * columns.first; j < 2 * columns.end; j++) {
            const Tap column = tap_of(sides, columns, j);
            if (column.weight != 0) line = fma((Sums)column.weight, read_channels(p, in + row.offset + column.offset, count), line);
        }
        sum = fma((Sums)row.weight, line, sum);
    }
    return sum;
}

KERNEL roi_bins(PARAMS, TABLE(Axis) tiles, OPERAND(in), OPERAND(boxes), OPERAND(out) FUSED_ARGUMENTS)
{
    OPEN_FUSED(in, out)
    local Tap taps[2][ROOM];
    local int counts[2][SIDE];
    local Side sides[2];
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
#ifdef EPILOGUE
            PUT_LANES(to, p.c_out, count, &results);
#else
            if (GROUP == 1 && p.c_out == 1 && count == LANES) VSTORE(LANES)(results, 0, to);
            else if (p.c_out == 1 && count == LANES && (size_t)to % sizeof results == 0) *(global VEC(OUT, LANES) *)to = results;
            else EVERY_LANE if (lane < count) to[lane * p.c_out] = LANE(OUT, results, lane);
#endif
        }
    }
}
