// A task makes up to p.strip neighbouring elements of the result: for vectors, and for very small matrices. Here a
// step along the columns may move in a as well, by p.a_row.
//
// Macros
//   VECTORS  NONE; TERMS if those are contiguous in both operands; COLUMNS if those are in b, and a stays still
//   LANES    a vector's width
//   STRIP    a multiple of it, and a bound on p.strip
//   FEW      without vectors: the number of terms if the build is for that alone, and else 0

#define OWN_PARAMS idx strip;

#include "product/product.h"

#define NONE 0
#define TERMS 1
#define COLUMNS 2
#define CHAINS 4  // sums that do not wait for each other

#if VECTORS != NONE
typedef VEC(WORK, LANES) Lanes;
INLINE Lanes lanes_of_a(global const A *at) { return LOAD_A(VLOAD(LANES)(0, at), LANES); }
INLINE Lanes lanes_of_b(global const B *at) { return LOAD_B(VLOAD(LANES)(0, at), LANES); }

INLINE WORK sum_of_lanes(const Lanes x)
{
#define HALVED(x) ((x).lo + (x).hi)
#if LANES == 16
    return HALVED(HALVED(HALVED(HALVED(x))));
#elif LANES == 8
    return HALVED(HALVED(HALVED(x)));
#elif LANES == 4
    return HALVED(HALVED(x));
#else
    return HALVED(x);
#endif
}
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
        const idx columns = min(p.strip, p.columns - task.at[COLUMN]);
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
        // The last vector ends with the strip, so it may go back over columns that others have.
        Lanes sums[STRIP / LANES];
        const int last = (columns - 1) / LANES, back = (last + 1) * LANES - columns;
        for (int j = 0; j <= last; j++) sums[j] = 0;
        idx k = 0;
        for (; k + CHAINS <= terms; k += CHAINS) {
            WORK factors[CHAINS];
            UNROLL for (int i = 0; i < CHAINS; i++) factors[i] = from_a(a[(k + i) * p.a_term]);
            for (int j = 0; j <= last; j++) {
                global const B *from = b + k * p.b_term + j * LANES - (j == last ? back : 0);
                Lanes sum = factors[0] * lanes_of_b(from);
                UNROLL for (int i = 1; i < CHAINS; i++) sum += factors[i] * lanes_of_b(from + i * p.b_term);
                sums[j] += sum;
            }
        }
        for (; k < terms; k++)
            for (int j = 0; j <= last; j++)
                sums[j] += from_a(a[k * p.a_term]) * lanes_of_b(b + k * p.b_term + j * LANES - (j == last ? back : 0));
        private WORK *all = (private WORK *)sums;
        for (int at = last * LANES; at < columns; at++) all[at] = all[at + back];
        for (; column < columns; column++) FINISH(all[column]);
#elif VECTORS == TERMS
        // The last vector ends with the terms, and its lanes that others have count as zero.
        const idx whole = terms / LANES * LANES;
        Lanes numbers;
        UNROLL for (int lane = 0; lane < LANES; lane++) LANE(WORK, numbers, lane) = lane;
        const WORK repeated = whole + LANES - terms;
        for (; column < columns; column++) {
            global const A *x = a + column * p.a_row;
            global const B *y = b + column * p.b_column;
            Lanes chains[CHAINS];
            UNROLL for (int i = 0; i < CHAINS; i++) chains[i] = 0;
            idx k = 0;
            for (; k + CHAINS * LANES <= whole; k += CHAINS * LANES)
                UNROLL for (int i = 0; i < CHAINS; i++)
                    chains[i] += lanes_of_a(x + k + i * LANES) * lanes_of_b(y + k + i * LANES);
#pragma unroll 1
            for (; k < whole; k += LANES) chains[0] += lanes_of_a(x + k) * lanes_of_b(y + k);
            k = terms - LANES;
            if (whole < terms) chains[1] += numbers < repeated ? (Lanes)0 : lanes_of_a(x + k) * lanes_of_b(y + k);
            FINISH(sum_of_lanes((chains[0] + chains[1]) + (chains[2] + chains[3])));
        }
#else
        const long a_term = p.a_term, b_term = p.b_term;  // so that no address needs a conversion
        for (; column < columns; column++, a += p.a_row, b += p.b_column) {
            WORK sum = 0;
#if FEW
            UNROLL for (int k = 0; k < FEW; k++) sum = with_product(sum, from_a(a[k * a_term]), from_b(b[k * b_term]));
#else
            global const A *x = a;
            global const B *y = b;
            idx left = terms;
            if (left >= 2 * CHAINS) {
                WORK chains[CHAINS];
                UNROLL for (int i = 0; i < CHAINS; i++) chains[i] = 0;
#pragma unroll 1
                for (; left >= CHAINS; left -= CHAINS, x += CHAINS * a_term, y += CHAINS * b_term)
                    UNROLL for (int i = 0; i < CHAINS; i++)
                        chains[i] = with_product(chains[i], from_a(x[i * a_term]), from_b(y[i * b_term]));
                sum = (chains[0] + chains[1]) + (chains[2] + chains[3]);
            }
#pragma unroll 1
            for (; left; left--, x += a_term, y += b_term) sum = with_product(sum, from_a(*x), from_b(*y));
#endif
            FINISH(sum);
        }
#endif
#ifdef EPILOGUE
        put_columns(p, out, (private WORK *)sums, columns);
#endif
    }
}
