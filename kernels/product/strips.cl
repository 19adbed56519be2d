// A task makes up to STRIP neighbouring elements of the result: for vectors, and for very small matrices. Here a
// step along the columns may move in a as well, by p.a_row.
//
// Macros
//   VECTORS  NONE; TERMS if those are contiguous in both operands; COLUMNS if those are in b, and a stays still
//   LANES    a vector's width
//   STRIP    a multiple of it

#include "product/product.h"

#define NONE 0
#define TERMS 1
#define COLUMNS 2
#define CHAINS 4  // sums that do not wait for each other

#if VECTORS != NONE
typedef VEC(WORK, LANES) Lanes;
INLINE Lanes lanes_of_a(global const A *at) { return LOAD_A(VLOAD(LANES)(0, at), LANES); }
INLINE Lanes lanes_of_b(global const B *at) { return LOAD_B(VLOAD(LANES)(0, at), LANES); }
#endif

KERNEL product_strips(PARAMS, TABLE(Axis) tasks, OPERAND(a), OPERAND(b), OPERAND(out) FUSED_ARGUMENTS)
{
    OPEN_FUSED(a, out)
    FOR_EACH_OWN_TASK(number, p) {
        const Point task = locate(tasks, number);
        global const A *a = FIRST(A, a) + task.at[IN_A];
        global const B *b = FIRST(B, b) + task.at[IN_B];
        global OUT *out = FIRST(OUT, out) + task.at[IN_OUT];
        const idx terms = min(p.piece, p.terms - task.at[TERM]);
        const idx columns = min((idx)STRIP, p.columns - task.at[COLUMN]);
        idx column = 0;
#ifdef EPILOGUE  // it takes the strip in vectors
#if VECTORS != COLUMNS
        WORK sums[STRIP];
#endif
#define FINISH(sum) ((private WORK *)sums)[column] = (sum)
#else
#define FINISH(sum) out[column * p.out_column] = to_out(sum)
#endif

#if VECTORS == COLUMNS
        Lanes sums[STRIP / LANES];
        const int vectors = columns / LANES;
        for (int j = 0; j < vectors; j++) sums[j] = 0;
        idx k = 0;
        for (; k + CHAINS <= terms; k += CHAINS) {
            WORK factors[CHAINS];
            UNROLL for (int i = 0; i < CHAINS; i++) factors[i] = from_a(a[(k + i) * p.a_term]);
            for (int j = 0; j < vectors; j++) {
                Lanes sum = sums[j];
                UNROLL for (int i = 0; i < CHAINS; i++)
                    sum += factors[i] * lanes_of_b(b + (k + i) * p.b_term + j * LANES);
                sums[j] = sum;
            }
        }
        for (; k < terms; k++)
            for (int j = 0; j < vectors; j++)
                sums[j] += from_a(a[k * p.a_term]) * lanes_of_b(b + k * p.b_term + j * LANES);
        for (; column < vectors * LANES; column++) FINISH(((private WORK *)sums)[column]);
#endif

        for (; column < columns; column++) {
            global const A *x = a + column * p.a_row;
            global const B *y = b + column * p.b_column;
            WORK sum = 0;
            idx k = 0;
#if VECTORS == TERMS
            Lanes chains[CHAINS];
            UNROLL for (int i = 0; i < CHAINS; i++) chains[i] = 0;
            for (; k + CHAINS * LANES <= terms; k += CHAINS * LANES)
                UNROLL for (int i = 0; i < CHAINS; i++)
                    chains[i] += lanes_of_a(x + k + i * LANES) * lanes_of_b(y + k + i * LANES);
            for (; k + LANES <= terms; k += LANES) chains[0] += lanes_of_a(x + k) * lanes_of_b(y + k);
            UNROLL for (int i = 1; i < CHAINS; i++) chains[0] += chains[i];
            UNROLL for (int lane = 0; lane < LANES; lane++) sum += LANE(WORK, chains[0], lane);
#endif
#pragma unroll 1
            for (; k < terms; k++) sum = with_product(sum, from_a(x[k * p.a_term]), from_b(y[k * p.b_term]));
            FINISH(sum);
        }
#ifdef EPILOGUE
        put_columns(p, out, (private WORK *)sums, columns);
#endif
    }
}
