// Minima, maxima and sums of a long box along x, at a cost that hardly changes with its length. A staged row is cut into
// runs of RUN pixels, which is no more than the box has. Each window is a suffix of its own run, the totals of the
// runs that follow, and a prefix of the rest.
//
// A GPU's work-item has a run of one channel, and RUN is odd so that neighbours meet different banks. A CPU turns ROWS
// rows, which is PUT_WIDTH, into the lanes of its vectors. The results take the place of the inputs.
//
// Macros
//   COMBINE(a, b), NEUTRAL  on cells
//   RUN

#include "stencil/tile.h"

#if ON_CPU
typedef Lanes Item;
#else
typedef CELL Item;
#endif

INLINE Item total_of(FAST const Item *first, const int step, const int count, Item total)
{
#pragma unroll 2
    for (int k = 0; k < count; k++) total = COMBINE(total, first[k * step]);
    return total;
}

INLINE Item run_total(FAST const Item *first, const int step)
{
    Item halves[2] = {first[0], first[step]};
    UNROLL for (int k = 2; k < RUN; k++) halves[k % 2] = COMBINE(halves[k % 2], first[k * step]);
    return COMBINE(halves[0], halves[1]);
}

// Of the windows that begin in the run at `own`, whose total is at `totals`.
INLINE void sweep(const Params p, Item *results, FAST const Item *own, FAST const Item *totals)
{
    const int step = p.channels, runs = (int)p.size / RUN;
    Item suffix = (Item)(NEUTRAL), prefix = total_of(totals + step, step, runs - 1, (Item)(NEUTRAL));
    UNROLL for (int k = RUN - 1; k >= 0; k--) results[k] = suffix = COMBINE(suffix, own[k * step]);
    prefix = total_of(own + runs * RUN * step, step, (int)p.size - runs * RUN, prefix);
    own += (int)p.size * step;
    UNROLL for (int k = 0; k < RUN; k++) {
        results[k] = COMBINE(results[k], prefix);
        if (k + 1 < RUN) prefix = COMBINE(prefix, own[k * step]);
    }
}

#if ON_CPU
#define INTERLEAVED CAT(INTERLEAVED_, PUT_WIDTH)
#define INTERLEAVED_2 s01
#define INTERLEAVED_4 s0213
#define INTERLEAVED_8 s04152637
#define INTERLEAVED_16 s08192a3b4c5d6e7f

// By perfect shuffles.
INLINE void transpose(Lanes *block)
{
#if PUT_WIDTH > 1
    UNROLL for (int round = 1; round < ROWS; round *= 2) {
        Lanes next[ROWS];
        UNROLL for (int k = 0; k < ROWS / 2; k++) {
            next[2 * k] = ((Lanes)(block[k].lo, block[k + ROWS / 2].lo)).INTERLEAVED;
            next[2 * k + 1] = ((Lanes)(block[k].hi, block[k + ROWS / 2].hi)).INTERLEAVED;
        }
        UNROLL for (int k = 0; k < ROWS; k++) block[k] = next[k];
    }
#endif
}
#endif

KERNEL stencil_sweep(PARAMS, TABLE(Axis) tiles, TABLE(Outer) axes, TABLE(Piece) pieces, OPERAND(in),
                     OPERAND(out) FUSED_ARGUMENTS)
{
    DECLARE_TILE
    FAST Item totals[CAPACITY / RUN / (ON_CPU ? ROWS : 1) + 1];
    OPEN_FUSED(in, out)
    const int channels = p.channels, stride = RUN * channels, halo = (p.size - 1) * channels;
    FOR_EACH_TASK(task, p) {
        const Tile tile = tile_of(p, tiles, task);
        FAST CELL *rows = cells + stage(p, cells, FIRST(IN, in), axes, tile, pieces[0]);
#if ON_CPU
        Lanes turned[CAPACITY / ROWS + ROWS];
        const int width = p.fold ? min((int)p.fold, tile.width) : tile.width;
        for (int x = 0; x < width + halo; x += ROWS) {
            Lanes block[ROWS];
            UNROLL for (int k = 0; k < ROWS; k++) block[k] = VLOAD(ROWS)(0, rows + k * ROW_STEP + x);
            transpose(block);
            UNROLL for (int k = 0; k < ROWS; k++) turned[x + k] = block[k];
        }
        for (int run = 1; (run + 1) * stride - channels < width + halo; run++)
            for (int c = 0; c < channels; c++) totals[run * channels + c] = run_total(turned + run * stride + c, channels);
        for (int run = 0; run * stride < width; run++) {
            for (int c = 0; c < channels; c++) {
                Lanes results[RUN];
                private Lanes *own = turned + run * stride + c;
                sweep(p, results, own, totals + run * channels + c);
                UNROLL for (int k = 0; k < RUN; k++) own[k * channels] = results[k];
            }
        }
        for (int x = 0; x < width; x += ROWS) {
            Lanes block[ROWS];
            UNROLL for (int k = 0; k < ROWS; k++) block[k] = turned[x + k];
            transpose(block);
            put_block(p, FIRST(OUT, out), tile, x, 0, block);
        }
#else
        // Of the runs in a row, counted by their channels: those with results, and those that have a total.
        const int made = (tile.width + stride - 1) / stride * channels, all = made + (p.size / RUN - 1) * channels;
        SYNCHRONIZE();
        for (int k = ME; k < all * tile.height; k += GROUP) {
            const int row = k / all, run = (k - row * all) / channels;
            totals[k] = run_total(rows + row * PITCH + run * (stride - channels) + k - row * all, channels);
        }
        SYNCHRONIZE();
        for (int done = 0; done < made * tile.height; done += GROUP) {
            const int row = (done + ME) / made, number = done + ME - row * made;
            local CELL *own = rows + row * PITCH + number / channels * (stride - channels) + number;
            CELL results[RUN];
            if (row < tile.height) sweep(p, results, own, totals + row * all + number);
            SYNCHRONIZE();
            if (row < tile.height) {
                UNROLL for (int k = 0; k < RUN; k++) own[k * channels] = results[k];
            }
        }
        SYNCHRONIZE();
        for (int y = ME >> p.team_bits; y < tile.height; y += GROUP >> p.team_bits) {
            global OUT *out = FIRST(OUT, out) + tile.first.at[AT_OUT] + y * p.y_out;
            for (int x = OWN_X; x < tile.width; x += PUT_WIDTH << p.team_bits)
                put(p, out + x, VLOAD(PUT_WIDTH)(0, rows + y * PITCH + x), tile.width - x);
        }
#endif
    }
}
