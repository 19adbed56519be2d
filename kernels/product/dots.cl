// A team of neighbouring work-items makes RUN elements of the result, in rows that share b: for vectors, and for very
// small matrices.
//
// Macros
//   RUN    at most the size of a team
//   WIDTH  terms in a load; if several, the planner has proved that all loads are whole and aligned

#define OWN_PARAMS idx team_bits;  /* a team has 1 << team_bits work-items */

#include "product/product.h"

#define LOADS (RUN * WIDTH > 8 ? 2 : 4)  // of each row, in flight

KERNEL product_dots(PARAMS, TABLE(Axis) tasks, OPERAND(a), OPERAND(b), OPERAND(out) FUSED_ARGUMENTS)
{
    local WORK shares[RUN][GROUP];
    OPEN_FUSED(a, out)
    const int me = get_local_id(0), team = 1 << p.team_bits, member = me & (team - 1);
    const idx number = (idx)get_group_id(0) * (GROUP >> p.team_bits) + (me >> p.team_bits);
    const Point task = locate(tasks, min(number, p.tasks - 1));
    global const A *a = FIRST(A, a) + task.at[IN_A];
    global const B *b = FIRST(B, b) + task.at[IN_B];
    const idx terms = number < p.tasks ? min(p.piece, p.terms - task.at[TERM]) : 0;
    const int rows = min((idx)RUN, p.rows - task.at[ROW]), step = team * WIDTH;

    WORK sums[RUN];
    UNROLL for (int i = 0; i < RUN; i++) sums[i] = 0;
#pragma unroll 1
    for (idx first = member * WIDTH; first < terms; first += LOADS * step) {
        WIDE(A) of_a[LOADS][RUN];
        WIDE(B) of_b[LOADS];
        UNROLL for (int j = 0; j < LOADS; j++) {
            const idx k = first + j * step;
            of_b[j] = k < terms ? WIDE_AT(B, b + k * p.b_term) : (WIDE(B))0;
            UNROLL for (int i = 0; i < RUN; i++)
                of_a[j][i] = k < terms ? WIDE_AT(A, a + min(i, rows - 1) * p.a_row + k * p.a_term) : (WIDE(A))0;
        }
        UNROLL for (int j = 0; j < LOADS; j++)
            UNROLL for (int i = 0; i < RUN; i++) {
                const WIDE(WORK) x = LOAD_A(of_a[j][i], WIDTH), y = LOAD_B(of_b[j], WIDTH);
                UNROLL for (int lane = 0; lane < WIDTH; lane++)
                    sums[i] = with_product(sums[i], LANE(WORK, x, lane), LANE(WORK, y, lane));
            }
    }

    UNROLL for (int i = 0; i < RUN; i++) shares[i][me] = sums[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int gap = team / 2; gap; gap /= 2) {
        if (member < gap) UNROLL for (int i = 0; i < RUN; i++) shares[i][me] = sums[i] += shares[i][me + gap];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (member < rows && number < p.tasks)
        PUT_ONE(FIRST(OUT, out) + task.at[IN_OUT] + member * p.out_row, to_out(shares[member][me - member]));
}
