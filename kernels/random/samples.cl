// Samples of a distribution. Each index of Philox's counter gives SAMPLES results in a row. A work-item takes
// p.steps times LANES indices; on a GPU its neighbours take those between. The result is aligned to 16 bytes.
//
// Macros: those of random.h and functions.h, and
//   LAW      NORMAL (a + b x), EXPONENTIAL (b x), GAMMA (shape a, times b), BETA, POISSON (mean a), or BINOMIAL.
//            In float32 there is no location and no scale
//   SAMPLES  1, 2 or 4
//   OUT      the type of a result

#define OWN_PARAMS idx steps;
#include "random/random.h"
#include "random/philox.h"
#include "random/functions.h"
#include "random/continuous.h"

#define NORMAL 1
#define EXPONENTIAL 2
#define GAMMA 3
#define BETA 4
#define POISSON 5
#define BINOMIAL 6

#if LAW >= POISSON
#include "random/discrete.h"
#endif

typedef VEC(OUT, LANES) Results;

// The lanes of two vectors in turn.
#if LANES == 1
#define INTERLEAVED(first, second) ((Pair){first, second})
#else
#define INTERLEAVED interleaved
INLINE Pair interleaved(const Real first, const Real second)
{
    Pair both;
    both.x.even = first.lo, both.x.odd = second.lo, both.y.even = first.hi, both.y.odd = second.hi;
    return both;
}
#endif

// The parameters of the results from `at` on. Lanes past the end repeat the last.
#if A_VARIES || B_VARIES
#define LOAD_PARAMETERS(at)                                                    \
    A each_a[LANES];                                                           \
    B each_b[LANES];                                                           \
    for (int lane = 0; lane < LANES; lane++) {                                 \
        const Point point = locate(space, min((idx)(at) + lane, p.count - 1)); \
        each_a[lane] = A_AT(point), each_b[lane] = B_AT(point);                \
    }                                                                          \
    const VEC(A, LANES) a = VLOAD(LANES)(0, each_a);                           \
    const VEC(B, LANES) b = VLOAD(LANES)(0, each_b)
#else
#define LOAD_PARAMETERS(at)             \
    const VEC(A, LANES) a = A_AT(none); \
    const VEC(B, LANES) b = B_AT(none)
#endif

constant ulong LANE_NUMBERS[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

KERNEL random_samples(
    const Params p, TABLE(Axis) space, SCALAR(key), SCALAR(salt), A_ARGUMENT, B_ARGUMENT, OPERAND(result))
{
    global OUT *result = FIRST(OUT, result);
    const idx start = ((idx)get_group_id(0) * p.steps * GROUP + (idx)get_local_id(0)) * LANES;
    const idx end = min(start + p.steps * (GROUP * LANES), (p.count + SAMPLES - 1) / SAMPLES);
    for (idx index = start; index < end; index += GROUP * LANES) {
        const ulong first_index = (uidx)index;
        const Source source = {ULONG(key), ULONG(salt), first_index + (LANES == 1 ? 0 : VLOAD(LANES)(0, LANE_NUMBERS))};
        const idx at = index * SAMPLES;
        Results made[SAMPLES];
#if SAMPLES == 4
        const Block block = block_of(source, 0, 0);
        const Pair early = normals_of(block.x), late = normals_of(block.y);
        const Pair even = INTERLEAVED(early.x, late.x), odd = INTERLEAVED(early.y, late.y);
        const Pair low = INTERLEAVED(even.x, odd.x), high = INTERLEAVED(even.y, odd.y);
        made[0] = low.x, made[1] = low.y, made[2] = high.x, made[3] = high.y;
#elif SAMPLES == 2
        const Block block = block_of(source, 0, 0);
#if LAW == NORMAL
        const Pair drawn = normals_of(block);
#else
        const Pair drawn = {exponential_of(block.x), exponential_of(block.y)};
#endif
        const Pair both = INTERLEAVED(drawn.x, drawn.y);
        made[0] = both.x, made[1] = both.y;
#if WIDTH == 64
        UNROLL for (int k = 0; k < SAMPLES; k++) {
            LOAD_PARAMETERS(at + k * LANES);
            made[k] = LAW == NORMAL ? a + b * made[k] : b * made[k];
        }
#endif
#else
        LOAD_PARAMETERS(at);
#if LAW == GAMMA
        made[0] = OF_WIDTH(gamma_of(source, a), b * gamma_of(source, a));
#elif LAW == BETA
        made[0] = beta_of(source, a, b);
#elif LAW == POISSON
        made[0] = poisson_of(source, a);
#else
        made[0] = binomial_of(source, a, b);
#endif
#endif

        if (at + SAMPLES * LANES <= p.count) {
#if LANES == 1 && SAMPLES == 4
            *(global VEC(OUT, 4) *)(result + at) = (VEC(OUT, 4))(made[0], made[1], made[2], made[3]);
#elif LANES == 1 && SAMPLES == 2
            *(global VEC(OUT, 2) *)(result + at) = (VEC(OUT, 2))(made[0], made[1]);
#else
            UNROLL for (int k = 0; k < SAMPLES; k++) VSTORE(LANES)(made[k], k, result + at);
#endif
        } else {
            OUT each[SAMPLES * LANES];
            UNROLL for (int k = 0; k < SAMPLES; k++) VSTORE(LANES)(made[k], k, each);
            UNROLL for (int k = 0; k < SAMPLES * LANES - 1; k++)
                if (at + k < p.count) result[at + k] = each[k];
        }
    }
}
