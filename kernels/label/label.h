// Connected components by union-find on runs. The array is one line of bits in C order, whatever its shape,
// and masks of its edges say which neighbours exist. Runs are numbered in that order too, and a tree's root is
// its lowest run, so counting the roots gives SciPy's numbers.
//
// A work-group takes a block of words: one for each work-item, or p.span for a lone one.
//
// Macros
//   RACY      whether a word that other groups change may be read and written plainly. An old value is as good
//             as a new one here: it is an ancestor too, and only an atomic links a root.
//   VALUE_OF  if only equal values are connected: an unsigned type of their size

#define FORMS 1
#include "common.h"
#include "elements.h"

typedef struct {
    idx size, words;
    idx span, block_shift, blocks;
    OWN_PARAMS
} Params;

#define SPAN (GROUP > 1 ? 1 : p.span)
#define FIRST_WORD ((idx)get_global_id(0) * SPAN)
#define END_WORD min(FIRST_WORD + SPAN, p.words)

// 32 elements: those of the foreground, those at which a run starts or ends, and the earlier runs of the block.
typedef uint4 Word;
#define BITS s0
#define STARTS s1
#define ENDS s2
#define EARLIER s3

// What the kernels after the first share. `before` has the runs before each block.
typedef struct { global const Word *words; global const uint *before; global uint *parents; } Forest;
#define FOREST OPERAND(words), OPERAND(before), OPERAND(parents)
#define OPEN_FOREST const Forest f = {FIRST(Word, words), FIRST(uint, before), FIRST(uint, parents)};

// The number of the first run that starts in a word, or after it.
INLINE uint first_run(const Params p, const Forest f, const idx w, const Word word)
{
    return f.before[w >> p.block_shift] + word.EARLIER;
}

// The runs that start in this work-item's words, from .x to before .y.
INLINE uint2 own_runs(const Params p, const Forest f)
{
    const idx first = FIRST_WORD, last = END_WORD - 1;
    if (first >= p.words) return 0;
    const Word word = f.words[last];
    return (uint2)(first_run(p, f, first, f.words[first]), first_run(p, f, last, word) + popcount(word.STARTS));
}

#define BELOW(n) ((n) <= 0 ? 0 : (n) >= 32 ? ~0u : (1u << (n)) - 1)  // the lowest n bits

// The lowest bit that is set, and all below it; every bit if none is.
INLINE uint through_lowest(const uint bits) { return bits ^ (bits - 1); }

// Takes from *rest its bits in the lowest run that has any, and returns them. *run is that run's number.
INLINE uint next_piece(const Word word, const uint first, uint *rest, uint *run)
{
    const uint upto = through_lowest(*rest), piece = *rest & through_lowest(word.ENDS & ~(upto >> 1));
    *run = first + popcount(word.STARTS & upto) - 1;
    *rest ^= piece;
    return piece;
}

// The elements of word w on the edge at an axis's start (.x) and at its end (.y). An entry of the table has as
// its size the elements after which the coordinate repeats, and as its stride how many of those are on an edge.
INLINE uint2 edges_of(const Axis axis, const idx w)
{
    idx flat = 32 * w;
    const idx period = axis.size.value, width = axis.stride[0];
    uint2 edges = 0;
    for (idx at = -fast_divmod(&flat, axis.size); at < 32; at += period) {
        edges.x |= BELOW(at + width) & ~BELOW(at);
        edges.y |= BELOW(at + period) & ~BELOW(at + period - width);
    }
    return edges;
}

// Which bytes of word w are not zero. The array starts at a multiple of 16.
INLINE uint truths_of(const Params p, global const uchar *bytes, const idx w)
{
    if (32 * w + 32 > p.size) {
        uint bits = 0;
        for (int k = 0; k < p.size - 32 * w; k++) bits |= (uint)(bytes[32 * w + k] != 0) << k;
        return bits;
    }
    global const uint4 *halves = (global const uint4 *)bytes + 2 * w;
    const uint8 x = (uint8)(halves[0], halves[1]), tops = (((x & 0x7f7f7f7fu) + 0x7f7f7f7fu) | x) & 0x80808080u;
    const uint8 nibbles = tops * 0x00204081u >> 28 << (uint8)(0, 4, 8, 12, 16, 20, 24, 28);
    const uint4 four = nibbles.lo | nibbles.hi;
    return four.x | four.y | four.z | four.w;
}

// The sum of x over the earlier work-items of the group (.x), and over all (.y).
INLINE uint2 scanned(const uint x, local uint *room)
{
#if GROUP == 1
    return (uint2)(0, x);
#else
    const int item = get_local_id(0);
    uint sum = x;
    int side = 0;
    UNROLL for (int step = 1; step <= GROUP; step *= 2) {
        side ^= GROUP;
        room[side + item] = sum;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (item >= step) sum += room[side + item - step];
    }
    return (uint2)(sum - x, room[side + GROUP - 1]);
#endif
}

#if RACY
#define PEEK(address) (*(address))
#define LOWER(address, value) (*(address) = (value))
#else
#define PEEK(address) atomic_or(address, 0)
#define LOWER atomic_min
#endif

// It shortens the path on its way.
INLINE uint root_of(global uint *parents, uint run)
{
    while (true) {
        const uint parent = PEEK(parents + run);
        if (parent == run) return run;
        const uint second = PEEK(parents + parent);
        if (second == parent) return parent;
        const uint third = PEEK(parents + second);
        if (third == second) return second;
        atomic_min(parents + run, third);
        run = third;
    }
}
