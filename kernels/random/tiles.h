// PCG64's stream as a row of units. A task is a piece of `piece` words, to which its work-group jumps. It makes
// them a tile at a time in fast memory. If a half is carried, that is the upper half of word 0.
//
// Macros
//   BITS   in a unit: 1, 8, 16, 32 or 64
//   UNIT   an unsigned type that wide, or uchar for single bits
//   ITEMS  words of a tile that a work-item makes

#include "random/pcg.h"

#define TILE_WORDS (GROUP * ITEMS)
#define WORD_UNITS (64 / BITS)
#define ITEM_UNITS (ITEMS * WORD_UNITS)
#define TILE_UNITS (GROUP * ITEM_UNITS)

#if GROUP == 1
#define SHARED private
#define MEMBER 0
#define MEET() (void)0
#else
#define SHARED local
#define MEMBER ((int)get_local_id(0))
#define MEET() barrier(CLK_LOCAL_MEM_FENCE)
#endif

typedef union { ulong word[TILE_WORDS]; UNIT unit[TILE_WORDS * 8 / sizeof(UNIT)]; } Tile;

typedef struct {
    Wide state, factor, addend;  // of this work-item's next word, and the step to the one after
    ulong carried;
    long next, end;              // the first unit of the next tile, and the end of the piece
    int from, to;                // the units of the present tile that belong to the stream
} Reader;

#define OPEN_PIECE(task) open_piece(jumps, STATE, INCREMENT, ULONG(carried), (task), ULONG(piece))

INLINE Reader open_piece(
    ENTRIES(Jump) jumps, const Wide state, const Wide increment, const ulong carried, const long task, const long piece)
{
    const Jump stride = jumps[GROUP < 16 ? GROUP : GROUP < 256 ? 16 + GROUP / 16 : 32 + GROUP / 256];
    const Wide own = jumped(jumps, state, increment, task * piece + MEMBER + 1 - (carried & 1));
    const long units = piece * WORD_UNITS;
    return (Reader){own, stride.factor, times(stride.sum, increment), carried, task * units, (task + 1) * units, 0, 0};
}

// How many units come before the stream's first.
INLINE int skipped(const ulong carried) { return carried & 1 ? WORD_UNITS / 2 : 0; }

INLINE void next_tile(Reader *reader, SHARED Tile *tile)
{
    MEET();
    Wide state = reader->state;
    for (int k = 0; k < ITEMS; k++) {
        tile->word[k * GROUP + MEMBER] = word_of(state);
        state = plus(times(state, reader->factor), reader->addend);
    }
    reader->state = state;
    reader->from = reader->next ? 0 : skipped(reader->carried);
    reader->to = min(reader->end - reader->next, (long)TILE_UNITS);
    reader->next += TILE_UNITS;
    if (reader->from && MEMBER == 0) tile->word[0] = reader->carried;
    MEET();
}

INLINE UNIT unit_at(SHARED const Tile *tile, const int k)
{
    return BITS == 1 ? tile->unit[k >> 3] >> (k & 7) & 1 : tile->unit[k];
}

// A work-item tests a run of the tile's units.
#define RUN_START(reader) max(MEMBER * ITEM_UNITS, (reader).from)
#define RUN_END(reader) min((MEMBER + 1) * ITEM_UNITS, (reader).to)

INLINE bool is_accepted(const UNIT unit, const ulong span, const ulong threshold)
{
    return (UNIT)lower_part(unit, span, BITS) >= (UNIT)threshold;
}

INLINE int accepted_in_run(const Reader reader, SHARED const Tile *tile, const ulong span, const ulong threshold)
{
    int count = 0;
    for (int k = RUN_START(reader); k < RUN_END(reader); k++) count += is_accepted(unit_at(tile, k), span, threshold);
    return count;
}

// The sum of `own` over the earlier work-items, and over all. `sums` has an entry for each.
INLINE long2 prefix_and_total(const long own, SHARED long *sums)
{
    long sum = own;
    for (int reach = 1; reach < GROUP; reach *= 2) {
        MEET();
        sums[MEMBER] = sum;
        MEET();
        if (MEMBER >= reach) sum += sums[MEMBER - reach];
    }
    MEET();
    sums[MEMBER] = sum;
    MEET();
    return (long2)(sum - own, sums[GROUP - 1]);
}
