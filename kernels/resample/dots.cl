// Very many taps along y alone, where too few elements lie behind that axis to make a vector. The taps of one
// output element are dealt out instead: on a CPU to the lanes of a work-item, and on a GPU to a team of work-items.
// There are at least LANES taps.
//
// Macros: those of resample.h, with one lane on a GPU, and
//   SPACING  the y stride of the input where it is small, or else ANY

#define AT_Y 2
#define OWN_PARAMS Divisor team; /* a power of two */

#include "resample/resample.h"
#include "resample/long_sums.h"

// Of a block: the sum of its terms, and of its weights.
typedef struct { WorkLanes terms, weights; } Block;

INLINE void add_terms(Block *block, const WorkLanes weights, const WorkLanes values)
{
    block->terms += weights * (FINITE ? values : weights != 0 ? values : (WorkLanes)(0));
    block->weights += weights;
}

// For taps from k on that may lie outside. The first `repeated` of them have been added before.
INLINE void add_any_terms(const Params p, Block *block, const Taps y, const idx k, WorkLanes values, const int repeated)
{
    WorkLanes weights = VLOAD(LANES)(0, y.weights + k);
    UNROLL for (int lane = 0; lane < LANES; lane++) {
        const bool outside = IS_OUTSIDE(p, y, k + lane);
        LANE(WORK, values, lane) = outside ? VALUE(WORK, p.value) : LANE(WORK, values, lane);
        LANE(WORK, weights, lane) = lane < repeated || (outside && Y_OUTSIDE == RENORMALIZE) ? 0 : LANE(WORK, weights, lane);
    }
    add_terms(block, weights, values);
}

INLINE WorkLanes gathered(const Params p, global const IN *corner, const Taps y, const idx k)
{
    InLanes x;
#pragma unroll 1
    for (int lane = 0; lane < LANES; lane++) LANE(IN, x, lane) = READ_ONE(corner + Y_OFFSET(p, y, k + lane));
    return LOAD(x, LANES);
}

#if GROUP == 1
// The LANES inputs from `at` on. It may touch the elements up to the next.
INLINE WorkLanes spaced(const Params p, global const IN *at, const bool backwards)
{
    WorkLanes values, whole[SPACING == ANY ? 1 : SPACING];
#if SPACING == ANY
    InLanes x;
    UNROLL for (int lane = 0; lane < LANES; lane++) LANE(IN, x, lane) = READ_ONE(at + lane * p.y_in_stride);
    whole[0] = LOAD(x, LANES);
#else
    UNROLL for (int v = 0; v < SPACING; v++) {
        const InLanes x = READ_LANES(at + v * LANES);
        whole[v] = LOAD(x, LANES);
    }
#endif
    UNROLL for (int lane = 0; lane < LANES; lane++) {
        const int from = (backwards ? LANES - 1 - lane : lane) * (SPACING == ANY ? 1 : SPACING);
        LANE(WORK, values, lane) = LANE(WORK, whole[from / LANES], from % LANES);
    }
    return values;
}

// BLOCK vectors of taps from `first` on. The last of the filter is moved back.
INLINE Block block_at(const Params p, global const IN *corner, const Taps y, const idx first, global const IN *last)
{
    Block block = {0, 0};
    const idx end = min(first + BLOCK * LANES, p.y_taps), step = LANES * p.y_in_stride;
    const int whole = (end - first) / LANES * LANES, onward = whole ? direction_of(p, y, first, whole) : UNEVEN;
    global const IN *at = corner + Y_OFFSET(p, y, first);
    idx k = first;
    if (onward == 1 && at + whole * p.y_in_stride - 1 <= last) {
        for (; k < first + whole; k += LANES, at += step)
            add_terms(&block, VLOAD(LANES)(0, y.weights + k), spaced(p, at, false));
    } else if (onward == -1 && at + p.y_in_stride - 1 <= last) {
        for (at -= step - p.y_in_stride; k < first + whole; k += LANES, at -= step)
            add_terms(&block, VLOAD(LANES)(0, y.weights + k), spaced(p, at, true));
    }
#pragma unroll 1
    for (; k < end; k += LANES) {
        const idx from = min(k, end - LANES);
        const int direction = direction_of(p, y, from, LANES);
        at = corner + Y_OFFSET(p, y, direction < 0 ? from + LANES - 1 : from);
        const IN x = READ_ONE(at);
        const WorkLanes values = direction == 0                                ? (WorkLanes)(LOAD(x, 1))
                                 : direction == UNEVEN || at + step - 1 > last ? gathered(p, corner, y, from)
                                 : direction < 0                               ? spaced(p, at, true)
                                                                               : spaced(p, at, false);
        add_any_terms(p, &block, y, from, values, k - from);
    }
    return block;
}
#else
// BLOCK taps from `first` on, a team apart.
INLINE Block block_at(const Params p, global const IN *corner, const Taps y, const idx first, global const IN *last)
{
    Block block = {0, 0};
#pragma unroll 4
    for (idx k = first; k < min(first + BLOCK * p.team.value, p.y_taps); k += p.team.value)
        add_any_terms(p, &block, y, k, gathered(p, corner, y, k), 0);
    return block;
}
#endif

// Of all lanes and the whole team, for its first work-item.
INLINE WORK total_of(const Params p, WorkLanes sum, local WORK *shared)
{
#if GROUP == 1
    UNROLL for (int apart = LANES / 2; apart > 0; apart /= 2)
        UNROLL for (int lane = 0; lane < apart; lane++) LANE(WORK, sum, lane) += LANE(WORK, sum, lane + apart);
    return LANE(WORK, sum, 0);
#else
    const int me = get_local_id(0);
    for (int apart = p.team.value / 2; apart > 0; apart /= 2) {
        if (me & apart) shared[me] = sum;
        barrier(CLK_LOCAL_MEM_FENCE);
        if ((me & (p.team.value - 1)) < apart) sum += shared[me + apart];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    return sum;
#endif
}

KERNEL resample_dots(PARAMS, TABLE(Axis) space, TABLE(idx) starts, TABLE(REAL) weights,
                     OPERAND(in), OPERAND(out) FUSED_ARGUMENTS)
{
    local WORK shared[GROUP];
    OPEN_FUSED(in, out)
    global const IN *in = FIRST(IN, in);
    FOR_EACH_TASK(task, p) {
        idx element = get_local_id(0);
        const idx member = GROUP == 1 ? 0 : fast_divmod(&element, p.team), pitch = GROUP == 1 ? LANES : p.team.value;
        element += GROUP == 1 ? task : task * p.tasks_per_group;
        idx position = min(element, p.tasks - 1);
        const idx channel = fast_divmod(&position, p.packs);
        const Point point = locate(space, position);
        const Taps y = y_taps_of(p, starts, weights, point.at[AT_Y]);
        global const IN *corner = in + point.at[AT_IN] + y.start * p.y_in_stride + channel;

        LongSum sum = {0, 0}, weight = sum;
        for (idx first = member; first < p.y_taps; first += BLOCK * pitch) {
            const Block block = block_at(p, corner, y, first, in + p.last);
            sum = with_block(sum, block.terms), weight = with_block(weight, block.weights);
        }
        WORK total = total_of(p, sum.sum, shared) + y.bias;
        if (Y_OUTSIDE == RENORMALIZE) total /= total_of(p, weight.sum, shared);
        const OUT result = STORE(total, 1);
        if (member == 0 && element < p.tasks)
            PUT(1, FIRST(OUT, out) + point.at[AT_OUT] + channel * p.channel_out_stride, result);
    }
}
