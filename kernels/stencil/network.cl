// One rank of a small footprint, by a selection network that the rows of a block share. Every plane of the window is a
// Piece of `count` cells.
//
// Macros
//   NETWORK  statements that read AT(plane, y, x), and end in RESULT(row, value)
//   PAIRS    if defined, NVIDIA's name for two 16-bit lanes, of which it compares both at once. A byte lies in
//            the high half of its lane. CHANNELS is then p.channels, and a row's first cell lies SKEW after a word.

#define TALL_TILES

#include "stencil/tile.h"

#ifdef PAIRS
#define STRING_(x) #x
#define STRING(x) STRING_(x)
#define DEFINE_PAIRWISE(name, instruction)                                                           \
    INLINE Value name(Value a, const Value b)                                                        \
    {                                                                                                \
        UNROLL for (int k = 0; k < PUT_WIDTH / 2; k++)                                               \
            asm(instruction "." STRING(PAIRS) " %0, %0, %1;" : "+r"(a.pairs[k]) : "r"(b.pairs[k])); \
        return a;                                                                                    \
    }
typedef struct { uint pairs[PUT_WIDTH / 2]; } Value;
DEFINE_PAIRWISE(lesser, "min")
DEFINE_PAIRWISE(greater, "max")

// The four bytes from `first` on, of which the very first may be any if it lies before the words.
INLINE uint word_at(local const uint *words, const int first)
{
    uint word = words[max(first, 0) / 4];
    if (first < 0) return word << 8;
    if (first % 4) asm("prmt.b32 %0, %0, %1, %2;" : "+r"(word) : "r"(words[first / 4 + 1]), "r"(0x3210 + first % 4 * 0x1111));
    return word;
}

INLINE Value value_at(local const uint *words, const int cell)
{
    Value x;
    UNROLL for (int k = 0; k < PUT_WIDTH / 2; k++) x.pairs[k] = word_at(words, PUT_WIDTH == 4 ? cell - 1 + k : 2 * cell);
    return x;
}
#define VALUE_AT(row, x) value_at((local const uint *)(row - SKEW), SKEW + (x) * CHANNELS)

INLINE Lanes lanes_of(const Value x)
{
    uint word = x.pairs[0];
    if (PUT_WIDTH == 4) asm("prmt.b32 %0, %0, %1, 0x7351;" : "+r"(word) : "r"(x.pairs[PUT_WIDTH / 2 - 1]));
    return AS(CELL, PUT_WIDTH, word);
}
#else
typedef Lanes Value;
INLINE Value lesser(const Value a, const Value b) { return LEAST(a, b); }
INLINE Value greater(const Value a, const Value b) { return GREATEST(a, b); }
#define VALUE_AT(row, x) VLOAD(PUT_WIDTH)(0, row + (x) * (int)p.channels)
#define lanes_of(x) (x)
#endif

#define AT(plane, y, x) VALUE_AT(corner + (plane) * plane_cells + (y) * ROW_STEP, x)
#define RESULT(row, value) results[row] = lanes_of(value)

KERNEL stencil_network(PARAMS, TABLE(Axis) tiles, TABLE(Outer) axes, TABLE(Piece) pieces, OPERAND(in),
                       OPERAND(out) FUSED_ARGUMENTS)
{
    DECLARE_TILE
    OPEN_FUSED(in, out)
    const int plane_cells = pieces[0].count;
    FOR_EACH_TASK(task, p) {
        const Tile tile = tile_of(p, tiles, task);
        int skew = 0;
#pragma unroll 1
        for (int k = 0; k < p.pieces; k++) skew = stage(p, cells + k * plane_cells, FIRST(IN, in), axes, tile, pieces[k]);
        SYNCHRONIZE();
        FOR_EACH_BLOCK(block, x, y, tile) {
            FAST const CELL *corner = cells + skew + y * PITCH + x;
            Lanes results[ROWS];
            NETWORK
            put_block(p, FIRST(OUT, out), tile, x, y, results);
        }
    }
}
