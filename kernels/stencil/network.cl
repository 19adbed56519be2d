// One rank of a small footprint, by a selection network that the rows of a block share. Every plane of the window is a
// Piece of `count` cells.
//
// Macros
//   NETWORK  statements that read AT(plane, y, x), and end in RESULT(row, value)
//   PAIRS    if defined, NVIDIA's name for two 16-bit lanes, of which it compares both at once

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

INLINE Value value_at(local const CELL *at)
{
    Value x;
    UNROLL for (int k = 0; k < PUT_WIDTH / 2; k++) x.pairs[k] = as_uint((short2)(at[2 * k], at[2 * k + 1]));
    return x;
}

INLINE Lanes lanes_of(const Value x)
{
    Lanes lanes;
    UNROLL for (int k = 0; k < PUT_WIDTH; k++) LANE(CELL, lanes, k) = x.pairs[k / 2] >> k % 2 * 16;
    return lanes;
}
#else
typedef Lanes Value;
INLINE Value lesser(const Value a, const Value b) { return LEAST(a, b); }
INLINE Value greater(const Value a, const Value b) { return GREATEST(a, b); }
#define value_at(at) VLOAD(PUT_WIDTH)(0, at)
#define lanes_of(x) (x)
#endif

#define AT(plane, y, x) value_at(corner + (plane) * plane_cells + (y) * ROW_STEP + (x) * (int)p.channels)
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
