// How a fused formula reads and writes N lanes of an operand. They lie at `index`, `spacing` indices apart, and only
// the first `count` exist. The macros use those names, and `h`.
//
// An access says what a map is like:
//   DENSE    neighbouring indices are neighbouring elements
//   WORDS    the same, and every vector that the kernel asks for starts at a multiple of its size
//   SHIFTS   DENSE, in the prologue of a kernel whose ACCESS is SHIFTED: 16 bytes are read as in access.h
//   STILL    the fastest axis stays on one element
//   RUNS     it takes neighbouring elements
//   STRIDED  it takes any
//   CYCLE    on a CPU: RUNS, and the other axes only repeat it

#define SHIFTS (-1)
#define DENSE 0
#define WORDS 1
#define STILL 2
#define RUNS 3
#define STRIDED 4
#define CYCLE 5

#ifdef SHIFTED
#define SHIFTED_WORD(at) shifted_word((global const uchar *)(at))
#else
#define SHIFTED_WORD(at) (uint4)(0)  // the kernel has no access.h, and so no SHIFTS
#endif

// A GPU has no use for a private array that a loop indexes.
#if GROUP == 1
#define EACH_LANE _Pragma("unroll 1") for (int lane = 0; lane < N; lane++)
#else
#define EACH_LANE UNROLL for (int lane = 0; lane < N; lane++)
#endif

#define ELEMENT(k, access, map, rank, at) (h.array##k + (access <= WORDS ? (at) : offset_of(h, map, rank, at)))
#define IS_ALONG_ONE_AXIS(access, map)              \
    (N == 1 || (spacing == 1 && count == N          \
                && (access <= WORDS || phase_of(h, map, index) + N <= h.maps[map + 1].size.value)))

#define READ_ARRAY(k, type, access, map, rank)                                                     \
    VEC(type, N) x##k;                                                                             \
    if (N > 1 && spacing == 1 && IS_KEPT_CYCLE(h, access, map)) {                                  \
        x##k = VLOAD(N)(0, h.cycle##k + phase_of(h, map, index));                                  \
    } else if (IS_ALONG_ONE_AXIS(access, map)) {                                                   \
        global const type *at = ELEMENT(k, access, map, rank, index);                              \
        typedef VEC(type, N) __attribute__((aligned(sizeof(type) * N < 16 ? sizeof(type) * N : 16))) Words; \
        if (N == 1 || access == STILL)                                                             \
            x##k = (VEC(type, N))(*at);                                                            \
        else if (access == WORDS)                                                                  \
            x##k = *(global const Words *)at;                                                      \
        else if (access == SHIFTS && sizeof x##k == 16)                                            \
            x##k = ((union { uint4 word; VEC(type, N) lanes; }){SHIFTED_WORD(at)}).lanes;          \
        else if (access != STRIDED)                                                                \
            x##k = VLOAD(N)(0, at);                                                                \
        else                                                                                       \
            UNROLL for (int lane = 0; lane < N; lane++) LANE(type, x##k, lane) = at[lane * h.maps[map + 1].stride]; \
    } else {                                                                                       \
        type lanes[N];                                                                             \
        EACH_LANE lanes[lane] = *ELEMENT(k, access, map, rank, index + min(lane, count - 1) * spacing); \
        x##k = VLOAD(N)(0, lanes);                                                                 \
    }

#define READ_SCALAR(k, type) const VEC(type, N) x##k = (VEC(type, N))(h.scalar##k);

#define READ_TABLE(k, type, access, map, rank) global const type *x##k = h.array##k;

#define COMPUTE_PROLOGUE          \
    PROLOGUE_ARRAYS(READ_ARRAY)   \
    PROLOGUE_SCALARS(READ_SCALAR) \
    PROLOGUE_TABLES(READ_TABLE)   \
    PROLOGUE_COMPUTE(N)           \
    return PROLOGUE_RESULT(N);

#define DEFINE_PUT(k, type, access, map, rank)                                                        \
    INLINE void CAT(put, N)(const Fused h, const idx index, const int count, const VEC(type, N) results) \
    {                                                                                                 \
        const idx spacing = 1;                                                                        \
        if ((N == 1 || access != STRIDED) && IS_ALONG_ONE_AXIS(access, map)) {                        \
            global type *at = ELEMENT(k, access, map, rank, index);                                   \
            if (GROUP > 1 && N > 1 && (size_t)at % sizeof results == 0)                               \
                *(global VEC(type, N) *)at = results;                                                 \
            else                                                                                      \
                VSTORE(N)(results, 0, at);                                                            \
        } else {                                                                                      \
            type lanes[N];                                                                            \
            VSTORE(N)(results, 0, lanes);                                                             \
            EACH_LANE if (lane < count) *ELEMENT(k, access, map, rank, index + lane) = lanes[lane];   \
        }                                                                                             \
    }
