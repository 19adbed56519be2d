// A team of neighbouring work-items makes one element of the result: for vectors, and for very small matrices.

#define OWN_PARAMS idx team_bits;  /* a team has 1 << team_bits work-items */

#include "product/product.h"

KERNEL product_dots(PARAMS, TABLE(Axis) tasks, OPERAND(a), OPERAND(b), OPERAND(out) FUSED_ARGUMENTS)
{
    local WORK shares[GROUP];
    OPEN_FUSED(a, out)
    const int me = get_local_id(0), team = 1 << p.team_bits, member = me & (team - 1);
    const idx number = (idx)get_group_id(0) * (GROUP >> p.team_bits) + (me >> p.team_bits);
    const Point task = locate(tasks, min(number, p.tasks - 1));
    global const A *a = FIRST(A, a) + task.at[IN_A];
    global const B *b = FIRST(B, b) + task.at[IN_B];
    const idx terms = number < p.tasks ? min(p.piece, p.terms - task.at[TERM]) : 0;

    WORK sum = 0;
#pragma unroll 4
    for (idx k = member; k < terms; k += team)
        sum = with_product(sum, from_a(a[k * p.a_term]), from_b(b[k * p.b_term]));
    for (int gap = team / 2; gap; gap /= 2) {
        if (member >= gap && member < 2 * gap) shares[me] = sum;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (member < gap) sum += shares[me + gap];
    }
    if (member == 0 && number < p.tasks) PUT_ONE(FIRST(OUT, out) + task.at[IN_OUT], to_out(sum));
}
