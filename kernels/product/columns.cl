// A vector times a matrix whose rows are runs of memory. A work-group takes a strip of columns, with p.across
// work-items along a row and p.down rows at once. Its terms are a stretch of LOADS times those rows in every p.leap.
//
// So all groups move through the matrix together, and they go backwards: whatever came before, such as the product with
// its transpose, has left the end of the matrix in the cache, and whatever comes next finds the start there.
//
// Macros
//   WIDTH  columns in a load; if several, the planner has proved that all loads are whole and aligned
//   LOADS  in flight

#define OWN_PARAMS Divisor across; idx down, leap;

#include "product/product.h"

KERNEL product_columns(PARAMS, TABLE(Axis) tasks, OPERAND(a), OPERAND(b), OPERAND(out) FUSED_ARGUMENTS)
{
    local WORK shares[GROUP * WIDTH];
    OPEN_FUSED(a, out)
    const Point task = locate(tasks, get_group_id(0));
    const int me = get_local_id(0), strip = p.across.value * WIDTH;
    const int columns = min((idx)strip, p.columns - task.at[COLUMN]);
    idx y = me;
    const int column = fast_divmod(&y, p.across) * WIDTH;
    global const A *a = FIRST(A, a) + task.at[IN_A];
    global const B *b = FIRST(B, b) + task.at[IN_B] + column * p.b_column;
    const idx terms = column < columns && y < p.down ? p.terms - task.at[TERM] : 0;

    WORK sums[WIDTH];
    UNROLL for (int lane = 0; lane < WIDTH; lane++) sums[lane] = 0;
#pragma unroll 1
    for (idx first = terms ? (terms - 1) / p.leap * p.leap : -1; first >= 0; first -= p.leap) {
        A of_a[LOADS];
        WIDE(B) of_b[LOADS];
        UNROLL for (int j = 0; j < LOADS; j++) {
            const idx k = first + y + j * p.down;
            of_b[j] = k < terms ? WIDE_AT(B, b + k * p.b_term) : (WIDE(B))0;
            of_a[j] = k < terms ? a[k * p.a_term] : (A)0;
        }
        UNROLL for (int j = 0; j < LOADS; j++) {
            const WIDE(WORK) x = LOAD_B(of_b[j], WIDTH);
            UNROLL for (int lane = 0; lane < WIDTH; lane++)
                sums[lane] = with_product(sums[lane], from_a(of_a[j]), LANE(WORK, x, lane));
        }
    }

    UNROLL for (int lane = 0; lane < WIDTH; lane++) shares[me * WIDTH + lane] = sums[lane];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int left = p.down; left > 1; left -= left / 2) {
        for (int k = me; k < left / 2 * strip; k += GROUP) shares[k] += shares[k + (left - left / 2) * strip];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
#pragma unroll 1
    for (int k = me; k < columns; k += GROUP)
        PUT_ONE(FIRST(OUT, out) + task.at[IN_OUT] + k * p.out_column, to_out(shares[k]));
}
