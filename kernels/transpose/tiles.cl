// Transposition for a GPU. A work-group reads its tile's runs as aligned 16-byte words, keeps them in local
// memory, and writes the target's runs as aligned words of PACK elements. Only the ends of a target's run
// are written one element at a time.
//
// A sector of memory that two work-groups each write a part of costs far more than a whole one. So where
// the target's runs are out of step, each is moved back to the start of a sector, and a tile reads a halo.
//
// The pitch equals the source's stride modulo 4 bytes, so that the aligned words of global memory are
// aligned in local memory too, and it leaves room for what they hold outside the run.
//
// Macros
//   ELEMENT     an unsigned type of the elements' size
//   UNIT        that type, or uint if it is smaller
//   OUT_WORD    a word of the target, of PACK elements
//   GANG        runs of the target that neighbouring work-items write, so that they read other banks
//   LONG_RUNS   whether a work-item writes many words of each run
//   STEPS       words that a work-item reads
//   JOINED_IN   whether a tile is a single run of the source; then the pitch is the source's stride
//   JOINED_OUT  whether it is a single run of the target

#include "transpose/transpose.h"

#define SIZE ((int)sizeof(ELEMENT))
#define MARGIN 16  // bytes before the first run

typedef union { uint4 whole; UNIT units[16 / sizeof(UNIT)]; } InWord;
typedef union { OUT_WORD whole; ELEMENT elements[PACK]; } OutWord;

INLINE uint4 read_word(global const uchar *at, global const uchar *end)
{
    if (at + 16 <= end) return *(global const uint4 *)at;
    uint4 word = 0;
#pragma unroll 1
    for (int k = 0; at + k < end; k++)
        word |= (int4)(0, 1, 2, 3) == k / 4 ? (uint4)((uint)at[k] << k % 4 * 8) : (uint4)(0);
    return word;
}

// The elements of a run from `first` to `stop`, which are less than a word.
INLINE void write_rest(const Params p, global ELEMENT *run, local const ELEMENT *kept, int first, const int stop)
{
#pragma unroll 1
    for (; PACK > 1 && first < stop; first++) {
        idx column = JOINED_OUT ? first : 0;
        const int y = JOINED_OUT ? fast_divmod(&column, p.tile_y) : first;
        run[first] = kept[y * p.pitch + column];
    }
}

KERNEL transpose_tiles(const Params p, TABLE(Axis) tiles, OPERAND(in), OPERAND(out))
{
    local uint4 memory[STEPS * GROUP];
    const Point tile = locate(tiles, get_group_id(0));
    const int width = min(p.tile_x, p.size_x - tile.at[AT_X]);
    const int halo = min(p.halo, tile.at[AT_Y]);
    const int height = min(p.tile_y.value, p.size_y - tile.at[AT_Y]) + halo;
    const int pitch = p.pitch;
    global const ELEMENT *in = FIRST(ELEMENT, in) + tile.at[AT_IN] - halo * p.in_stride;
    global const uchar *end = (global const uchar *)(FIRST(ELEMENT, in) + p.last + 1);
    local uchar *origin = (local uchar *)memory + MARGIN + ((uint)(size_t)in & 15);

    InWord words[STEPS];
    int places[STEPS];
    bool held[STEPS];
    UNROLL for (int step = 0; step < STEPS; step++) {
        idx y = get_local_id(0) + step * GROUP;
        const int word = JOINED_IN ? y : fast_divmod(&y, p.in_words);
        if (JOINED_IN) y = 0;
        global const uchar *run = (global const uchar *)(in + y * p.in_stride);
        const int along = word * 16 - (int)((uint)(size_t)run & 15);
        held[step] = y < height && along < (JOINED_IN ? width * height : width) * SIZE;
        places[step] = y * pitch * SIZE + along;
        if (held[step]) words[step].whole = read_word(run + along, end);
    }
    UNROLL for (int step = 0; step < STEPS; step++) {
        if (!held[step]) continue;
        if (JOINED_IN)
            *(local uint4 *)(origin + places[step]) = words[step].whole;
        else
            UNROLL for (int k = 0; k < 16 / sizeof(UNIT); k++)
                ((local UNIT *)(origin + places[step]))[k] = words[step].units[k];
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    local const ELEMENT *kept = (local const ELEMENT *)origin;
    const int length = JOINED_OUT ? width * height : height;
    const int item = get_local_id(0), team = 1 << p.team_log, reach = p.out_words * PACK;
    for (int x = (item >> p.team_log) * GANG + item % GANG; x < (JOINED_OUT ? 1 : width);
         x += (GROUP >> p.team_log) * GANG) {
        global ELEMENT *run = FIRST(ELEMENT, out) + tile.at[AT_OUT] + x * p.out_stride - halo;
        const int start = halo - (int)((uint)(size_t)(run + halo) / SIZE & (p.grain - 1));
        const int stop = min(start + reach, length), apart = team / GANG * PACK;
        int first = start + (item & (team - 1)) / GANG * PACK;

        for (; first < 0; first += apart) write_rest(p, run, kept + x, 0, min(first + PACK, stop));
#if LONG_RUNS
#pragma unroll 4
#else
#pragma unroll 1
#endif
        for (; first + PACK <= stop; first += apart) {
            OutWord packed;
            idx column = JOINED_OUT ? first : 0;
            int y = JOINED_OUT ? fast_divmod(&column, p.tile_y) : first;
            UNROLL for (int k = 0; k < PACK; k++) {
                packed.elements[k] = kept[y * pitch + x + (int)column];
                if (++y == height && JOINED_OUT) y = 0, column++;
            }
            *(global OUT_WORD *)(run + first) = packed.whole;
        }
        write_rest(p, run, kept + x, first, stop);
    }
}
