// Cutting the merge of two runs into shares of equal length. Of equal keys, those of the first run come first.

#include "sort/sort.h"

// Sets `taken` to how many of the first `merged` entries come from run a.
#define FIND_SPLIT(type, taken, a, a_count, b, b_count, merged)        \
    type taken = max((type)0, (merged) - (b_count));                   \
    for (type most = min(merged, a_count); taken < most;) {            \
        const type probe = (taken + most) >> 1;                        \
        if (is_below(KEY((b)[(merged) - 1 - probe]), KEY((a)[probe]))) \
            most = probe;                                              \
        else                                                           \
            taken = probe + 1;                                         \
    }

// A piece of a pass's output. The second run starts p.run entries after the first.
typedef struct {
    idx line;
    idx first;             // where the first run starts among those of all lines
    idx a_count, b_count;
    idx begin, end;        // counted in the merged run
} Share;

INLINE Share share_of(const Params p, idx task)
{
    Share share;
    share.line = fast_divmod(&task, p.lines);
    const idx start = task * p.piece, pair = start / p.run / 2 * 2 * p.run, longest = min(p.run, p.kept);
    share.first = share.line * p.length + pair;
    share.a_count = min(p.length - pair, longest);
    share.b_count = clamp(p.length - pair - p.run, (idx)0, longest);
    const idx total = min(share.a_count + share.b_count, p.kept);
    share.begin = min(start - pair, total);
    share.end = min(share.begin + p.piece, total);
    return share;
}

#ifdef ITEMS
// A tile in local memory has room after its end for what `merge_items` reads ahead.
#define TILE (GROUP * ITEMS)
#define TILE_ROOM (TILE + ITEMS + 1)

// The next ITEMS entries after the first `merged`, of the runs that lie from `start` to `middle` and on to `end`.
INLINE void merge_items(
    const Params p, local const Entry *tile, const int start, const int middle, const int end, const int merged,
    private Entry *items)
{
    FIND_SPLIT(int, taken, tile + start, middle - start, tile + middle, end - middle, merged)
    int i = start + taken, j = middle + merged - taken;
    Entry a = tile[i], b = tile[j];
    Key a_key = KEY(a), b_key = KEY(b);
    UNROLL for (int k = 0; k < ITEMS; k++) {
        const bool second = (j < end) & ((i >= middle) | is_below(b_key, a_key));
        items[k] = either(second, b, a);
        i += !second;
        j += second;
        const Entry next = tile[second ? j : i];
        const Key key = KEY(next);
        a = either(second, a, next);
        b = either(second, next, b);
        a_key = second ? a_key : key;
        b_key = second ? key : b_key;
    }
}

// Replaces the tile, once every work-item has read it.
INLINE void put_items(local Entry *tile, private const Entry *items)
{
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLL for (int k = 0; k < ITEMS; k++) tile[get_local_id(0) * ITEMS + k] = items[k];
    barrier(CLK_LOCAL_MEM_FENCE);
}
#endif
