// How formula.cl reads and writes the lanes of a step. The macros use its `place`, the row's axes, `point`
// and `piece`.
//
// An access says where a step's lanes are:
//   RUN      next to each other
//   ALIGNED  the same, at a multiple of the vector's size
//   SHIFTED  the same, for 16 bytes of small elements on a GPU
//   SAME     all at one address
//   WOVEN    close together, in the pattern WEAVE<k> of weaves.h
//   CYCLE    on a CPU: along an inner axis of fewer than SHORT_ROW elements, which the outer one repeats
//   SPACED   anywhere

#include "shifted.h"
#include "weaves.h"

#define RUN 0
#define ALIGNED 1
#define SPACED 2

#define ROLLED _Pragma("unroll 1")
#define INPUT(k, type, place) (FIRST(type, in##k) + FORM(AT_INPUT + k, place))

// A vector at any address.
#if WALKS
#define READ_FROM(to, type, address) READ_ANYWHERE(to, type, LANES, address)
#else
#define READ_FROM(to, type, address) to = VLOAD(LANES)(0, address);
#endif

// Along a run the inner stride is known, which saves a multiplication.
#if THREE_AXES
#define IN_RUN(form) FORM(form, place)
#else
#define IN_RUN(form) (point.at[form] + place.inner + place.outer * outer.stride[form])
#endif
#define READ_RUN(to, k, type) READ_FROM(to, type, FIRST(type, in##k) + IN_RUN(AT_INPUT + k))
#define READ_ALIGNED(to, k, type) \
    to = *(global const VEC(type, LANES) *)(FIRST(type, in##k) + IN_RUN(AT_INPUT + k));
#define READ_SHIFTED(to, k, type) \
    to = AS(type, LANES, shifted_word((global const uchar *)(FIRST(type, in##k) + IN_RUN(AT_INPUT + k))));
#if LANES == 16 && !WALKS
#define READ_SAME(to, k, type) to = AS(type, 16, (uint4)((uchar)*INPUT(k, type, place) * ONES));
#else
#define READ_SAME(to, k, type) to = (VEC(type, LANES))(*INPUT(k, type, place));
#endif
#define READ_CYCLE(to, k, type) to = VLOAD(LANES)(0, cycle##k + place.inner);
#define READ_SPACED(to, k, type) READ_LANES(to, k, type, UNROLL, LANES)
#define READ_WOVEN(to, k, type)                                                     \
    {                                                                               \
        const Place period = {PERIOD_OF(WEAVE##k) > 1 ? 0 : place.inner, place.outer}; \
        READ_WEAVE(to, type, INPUT(k, type, period), place.inner, WEAVE##k)         \
    }

// Lanes past `count` repeat the place before them.
#define FOR_EACH_LANE(count) for (int lane = 0; lane < LANES; lane++, advance(&here, inner, lane < (count)))
#define READ_LANES(to, k, type, unrolled, count)                           \
    {                                                                      \
        type lanes[LANES];                                                 \
        Place here = place;                                                \
        unrolled FOR_EACH_LANE(count) lanes[lane] = *INPUT(k, type, here); \
        to = VLOAD(LANES)(0, lanes);                                       \
    }
#define WRITE_LANES(result, unrolled, count)                           \
    {                                                                  \
        OUT lanes[LANES];                                              \
        VSTORE(LANES)(result, 0, lanes);                               \
        Place here = place;                                            \
        unrolled FOR_EACH_LANE(count)                                  \
            if (lane < (count)) out[FORM(AT_OUT, here)] = lanes[lane]; \
    }

// The cycle, and enough of its repetition that a vector can start anywhere in it. Intel's CPU compiler
// makes one block move of a loop that repeats it from `cycle` itself, although the two ranges overlap.
#define KEEP_CYCLE(k, type, access)                                                      \
    type cycle##k[SHORT_ROW + LANES];                                                    \
    for (int j = 0, i = 0; piece.in_vectors && j < inner.size.value + LANES; j++) {      \
        cycle##k[j] = *INPUT(k, type, ((Place){i, 0}));                                  \
        i = i + 1 < inner.size.value ? i + 1 : 0;                                        \
    }
