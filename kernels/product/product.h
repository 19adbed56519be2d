// Sums of products: out[row, column] is the sum over the terms of a[row, term] * b[column, term]. A task has one
// block of one matrix, and one piece of the terms. With several pieces the result is an array of partial sums.
//
// Macros
//   A, LOAD_A(x, n)   the type of a in memory, and the conversion to WORK; B and LOAD_B likewise
//   WORK              the type of the sums; integers wrap
//   COMPLEX           whether that is complex
//   OUT, STORE(x, n)  the type of the result, and the conversion to it
//   FUSED             fusion/fused.h, for an EPILOGUE
//   PUT_WIDTH         how many results that takes at once

// The forms of a task: where it starts in each operand, and along each of its three axes.
#define FORMS 6
#define IN_A 0
#define IN_B 1
#define IN_OUT 2
#define ROW 3
#define COLUMN 4
#define TERM 5

#include "common.h"
#include "elements.h"
#ifdef FUSED
#include FUSED
#endif
#include "fusion/results.h"

typedef struct {
    idx tasks, tasks_per_group;
    idx rows, columns, terms, piece;
    idx a_row, a_term, b_column, b_term, out_row, out_column;  // strides
    OWN_PARAMS
    FUSED_PARAMS
} Params;
DEFINE_GIVEN

// WIDTH neighbours, at an aligned address.
#define WIDE(type) VEC(type, WIDTH)
#define WIDE_AT(type, address) (*(global const WIDE(type) *)(address))

INLINE WORK with_product(const WORK sum, const WORK a, const WORK b)
{
#if COMPLEX
    return (WORK)(a.s0 * b.s0 + (sum.s0 - a.s1 * b.s1), a.s0 * b.s1 + (sum.s1 + a.s1 * b.s0));
#else
    return a * b + sum;
#endif
}

INLINE WORK from_a(const A x) { return LOAD_A(x, 1); }
INLINE WORK from_b(const B x) { return LOAD_B(x, 1); }
INLINE OUT to_out(const WORK x) { return STORE(x, 1); }

#if defined(EPILOGUE) && GROUP == 1 && defined(PUT_WIDTH)
// Writes the sums of neighbouring columns. Real ones must have room for whole vectors.
INLINE void put_columns(const Params p, global OUT *out, private WORK *sums, const int columns)
{
    for (int column = columns; !COMPLEX && column % PUT_WIDTH; column++) sums[column] = 0;
#pragma unroll 1
    for (int column = 0; column < columns; column += PUT_WIDTH) {
#if COMPLEX
        private const OUT *results = sums + column;
#else
        const VEC(WORK, PUT_WIDTH) x = VLOAD(PUT_WIDTH)(0, sums + column);
        const VEC(OUT, PUT_WIDTH) stored = STORE(x, PUT_WIDTH), *results = &stored;
#endif
        PUT_LANES(out + column * p.out_column, p.out_column, min(PUT_WIDTH, columns - column), results);
    }
}
#endif
