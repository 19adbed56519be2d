// Formulas with reductions inside. A row is the elements that one result of a reduction comes from.
//
// The first index space in the Params has the row's axis and, for ACROSS, the axis of the columns: neighbouring
// rows. The second lists the rest. Form 0 is the result's, and form 1 + k that of input k.
//
// Macros
//   RANK     of the second
//   LANES    elements in a step
//   ACROSS   whether those are one element of neighbouring rows; if not, they are neighbours in one row
//   TEAMS    whether several work-items share a row
//   STEPS    how many steps of a value a work-item has room to keep
//   UNROLLED whether it takes exactly that many

#include "common.h"
#include "elements.h"

#define SPACES Axis spaces[4 + RANK];  // here, since a GPU reads its arguments for free

typedef struct {
    idx tasks, tasks_per_group;
    idx units;          // rows, or for ACROSS vectors of them
    Divisor vectors;    // ACROSS: in one line of columns
    idx team_log;       // 2^team_log work-items share a unit
    idx width_log;      // a work-group has 2^width_log units
    idx steps;          // of each of them
    idx in_place;       // whether the result is also an input
    idx ahead;          // CPU: how many elements beyond a vector to prefetch
    idx later_ahead;    // ... and in the rounds after the first, which find their own row in the cache
    SPACES
} Params;

#define OVERSHOOTS (TEAMS || UNROLLED || (GROUP == 1 && !ACROSS))  // whether a step may pass the end of its row
#define V(type) VEC(type, LANES)
#define ROLLED _Pragma("unroll 1")

INLINE V(int) lane_numbers(void)
{
    int lanes[LANES];
    UNROLL for (int lane = 0; lane < LANES; lane++) lanes[lane] = lane;
    return VLOAD(LANES)(0, lanes);
}

// The lanes of an operand are at one address (SAME), neighbours (RUN), neighbours from a multiple of the
// vector's size on (ALIGNED), or any distance apart (SPACED).
#define ADDRESS(type, name, form) (FIRST(type, name) + (point.at[form] + at * row.stride[form]))
#define SPACING(form) (ACROSS ? columns : row).stride[form]

#define READ(k, type, access) \
    V(type) x##k;             \
    { global const type *from = ADDRESS(type, in##k, 1 + k); READ_##access(x##k, type, SPACING(1 + k)) }
#define READ_SAME(to, type, spacing) to = (V(type))(*from);
#define READ_RUN(to, type, spacing) to = VLOAD(LANES)(0, from); PREFETCH(from + ahead);
#define READ_ALIGNED(to, type, spacing) to = *(global const V(type) *)from;
#define READ_SPACED(to, type, spacing) to = (V(type))(CAT(SPACED_, LANES)(0, spacing));
#define SPACED_1(k, spacing) from[(k) * spacing]
#define SPACED_2(k, spacing) SPACED_1(k, spacing), SPACED_1(k + 1, spacing)
#define SPACED_4(k, spacing) SPACED_2(k, spacing), SPACED_2(k + 2, spacing)
#define SPACED_8(k, spacing) SPACED_4(k, spacing), SPACED_4(k + 4, spacing)
#define SPACED_16(k, spacing) SPACED_8(k, spacing), SPACED_8(k + 8, spacing)

// The first `repeated` lanes belong to the vector before. Along a row they get the same values again, unless
// that vector has changed their inputs.
#define WRITE(k, type, access) { global type *to = ADDRESS(type, out, 0); WRITE_##access(x##k, type) }
#define EXPECT(k, type, access) PREFETCH(ADDRESS(type, out, 0));
#define WRITE_SAME(x, type) *to = LANE(type, x, 0);
#define WRITE_ALIGNED(x, type) *(global V(type) *)to = x;
#define WRITE_RUN(x, type) if ((ACROSS || p.in_place) && repeated) WRITE_LANES(x, type, ROLLED) else VSTORE(LANES)(x, 0, to);
#define WRITE_SPACED(x, type) WRITE_LANES(x, type, UNROLL)
#define WRITE_LANES(x, type, unrolled)                           \
    {                                                            \
        type lanes[LANES];                                       \
        VSTORE(LANES)(x, 0, lanes);                              \
        unrolled for (int lane = 0; lane < LANES; lane++)        \
            if (lane >= repeated) to[lane * SPACING(0)] = lanes[lane]; \
    }

#define SPREAD(k, type) const V(type) x##k = (V(type))(VALUE(type, in##k##_bits));
#define POINT_TO(k, type) global const type *x##k = FIRST(type, in##k);
#define COUNT(k, type) const V(type) x##k = (V(type))((type)row.size.value);

// A value that later rounds need too.
#define ROOM(k, type) V(type) kept##k[STEPS];
#define KEEP(k) kept##k[step] = x##k;
#define RECALL(k, type) const V(type) x##k = kept##k[step];

// The ways to fold. Only a SUM is of floats.
#define SUM(a, b) ((a) + (b))
#define WRAPPING SUM
#define GREATEST(a, b) ((a) > (b) ? (a) : (b))
#define LEAST(a, b) ((a) < (b) ? (a) : (b))

#define HALVED(op, type, n, x) const VEC(type, n) folded##n = op((x).lo, (x).hi);
#define FOLD_LANES_1(op, type, x) const type folded1 = x;
#define FOLD_LANES_2(op, type, x) HALVED(op, type, 1, x)
#define FOLD_LANES_4(op, type, x) HALVED(op, type, 2, x) FOLD_LANES_2(op, type, folded2)
#define FOLD_LANES_8(op, type, x) HALVED(op, type, 4, x) FOLD_LANES_4(op, type, folded4)
#define FOLD_LANES_16(op, type, x) HALVED(op, type, 8, x) FOLD_LANES_8(op, type, folded8)

// Each of these takes a fold: the numbers of its result and of its operand, its type, the signed integer type of
// that size, its way, and the element that changes nothing.
#define CHUNK 32  // so many floats add up to within 2e-6 of the sum of their magnitudes
#define OPEN(k, of, type, mask, op, start) V(type) total##k = (V(type))(start), error##k = 0;
#define BEGIN(k, of, type, mask, op, start) V(type) part##k = (V(type))(start);
#define ABSORB(k, of, type, mask, op, start)                                              \
    {                                                                                     \
        const V(type) term = IS_NEW(mask) ? x##of : (V(type))(start);                     \
        part##k = op(part##k, term);                                                      \
    }
#if ACROSS || GROUP > 1
#define IS_NEW(mask) (!OVERSHOOTS || wanted == at)
#else
#define IS_NEW(mask) TO(mask, LANES, lane_numbers() >= repeated)
#endif

#define MERGE(k, of, type, mask, op, start) MERGE_##op(k, type)
#define MERGE_WRAPPING(k, type) total##k += part##k;
#define MERGE_GREATEST(k, type) total##k = GREATEST(total##k, part##k);
#define MERGE_LEAST(k, type) total##k = LEAST(total##k, part##k);
#define MERGE_SUM(k, type)                                                                \
    if (first == 0) {                                                                     \
        total##k = part##k;                                                               \
    } else {                                                                              \
        const V(type) sum = total##k + part##k, taken = sum - total##k;                   \
        const V(type) error = (total##k - (sum - taken)) + (part##k - taken);             \
        error##k += fabs(error) < (type)INFINITY ? error : (V(type))(0);                  \
        total##k = sum;                                                                   \
    }

// `own<k>` is a work-item's total: of each row for ACROSS, and else of all its lanes.
#if ACROSS
#define OWN(type) V(type)
#define CLOSE(k, of, type, mask, op, start) V(type) own##k = total##k + error##k;
#else
#define OWN(type) type
#define CLOSE(k, of, type, mask, op, start)                              \
    type own##k;                                                         \
    {                                                                    \
        const V(type) whole = UNROLLED ? total##k : total##k + error##k; \
        CAT(FOLD_LANES_, LANES)(op, type, whole)                         \
        own##k = folded1;                                                \
    }
#endif
#define SHARED(k, of, type, mask, op, start) local OWN(type) shared##k[GROUP];
#define SHARE(k, of, type, mask, op, start) shared##k[item] = own##k;
#define JOIN(k, of, type, mask, op, start) \
    { const OWN(type) other = shared##k[item + (staying << member_log)]; shared##k[item] = own##k = op(own##k, other); }
#define LEARN(k, of, type, mask, op, start) own##k = shared##k[item - (member << member_log)];
#define NAME(k, of, type, mask, op, start) const V(type) x##k = (V(type))(own##k);
