// A formula inside a kernel of another engine, in place of an array that is never made.
//
// The kernel is planned for that array, and goes on computing addresses in it. Their distances from its
// first element, the places, are all that the hook gets. A map takes a place to an offset in an operand: it
// is an index space of one form, whose flat index is the place.
//
// Macros
//   HOOK_ARRAYS(X)     X(k, type, access, map, rank) for each input in memory; operands.h lists the accesses
//   HOOK_SCALARS(X)    X(k, type) for each that is a scalar in the kernel's arguments
//   HOOK_ARGUMENTS     their declarations in order, and the target's
//   HOOK_TARGET(X)     like an array, if the hook writes a result
//   HOOK_RECORDS       in all the maps
//   HOOK_PLACE         the element type that the addresses point to
//   HOOK_OWN, HOOK_IN  the name and type of the input that the kernel itself computes
//   HOOK_COMPUTE(n), HOOK_RESULT(n), HOOK_OUT, HOOK_LIBRARIES  as in map/formula.cl
//   HOOK_LANES         the widest vector that the kernel asks for
//   HOOK_VECTORS       whether the formula takes vectors; if not, it is applied lane by lane
//   SHORT_CYCLE        a CYCLE of fewer elements is kept in private memory

#include "math/template.h"

#pragma OPENCL FP_CONTRACT OFF
#include HOOK_LIBRARIES

#include "fusion/operands.h"

// A map opens with a record whose stride is the offset of place 0. The first map has no axes: it says
// which place the kernel's first element is.
typedef struct { Divisor size; idx stride; } Record;

#define ARRAY_FIELDS(k, type, access, map, rank) global type *array##k; const type *cycle##k;
#define SCALAR_FIELD(k, type) type scalar##k;
typedef struct __attribute__((aligned(16))) {
    Record maps[HOOK_RECORDS];
    global const HOOK_PLACE *first;
    HOOK_ARRAYS(ARRAY_FIELDS)
    HOOK_TARGET(ARRAY_FIELDS)
    HOOK_SCALARS(SCALAR_FIELD)
} Hook;

// The Params carry the hook to every function. A kernel's argument cannot hold pointers, so it is only
// their beginning, up to the end of the maps.
#define HOOK_PARAMS Hook hook;
#define DEFINE_GIVEN \
    typedef struct { idx words[(sizeof(Params) - sizeof(Hook) + sizeof(Record) * HOOK_RECORDS) / sizeof(idx)]; } Given;
#define PARAMS const Given given

#define IS_KEPT_CYCLE(h, access, map) (access == CYCLE && (h).maps[map + 1].size.value < SHORT_CYCLE)
#define OPEN_ARRAY(k, type, access, map, rank)                                         \
    type cycle##k[access == CYCLE ? SHORT_CYCLE + 16 : 1];                             \
    opened.p.hook.array##k = FIRST(type, in##k) + opened.p.hook.maps[map].stride;      \
    opened.p.hook.cycle##k = cycle##k;                                                 \
    if (IS_KEPT_CYCLE(opened.p.hook, access, map)) {                                   \
        const Record axis = opened.p.hook.maps[map + 1];                               \
        for (int j = 0; j < axis.size.value + 16; j++)                                 \
            cycle##k[j] = j < axis.size.value ? opened.p.hook.array##k[j * axis.stride] \
                                              : cycle##k[j - axis.size.value];         \
    }
#define OPEN_SCALAR(k, type) opened.p.hook.scalar##k = VALUE(type, in##k##_bits);
#define OPEN_HOOK(operand)                             \
    union { Given given; Params p; } opened;           \
    opened.given = given;                              \
    opened.p.hook.first = FIRST(HOOK_PLACE, operand);  \
    HOOK_ARRAYS(OPEN_ARRAY)                            \
    HOOK_TARGET(OPEN_ARRAY)                            \
    HOOK_SCALARS(OPEN_SCALAR)                          \
    const Params p = opened.p;

#define PLACE_OF(h, address) ((idx)((address) - (h).first) + (h).maps[0].stride)

// Counted from place 0.
INLINE idx offset_of(const Hook h, const int map, const int rank, idx place)
{
    idx offset = 0;
    UNROLL for (int k = 1; k < rank; k++) offset += fast_divmod(&place, h.maps[map + k].size) * h.maps[map + k].stride;
    return offset + place * h.maps[map + rank].stride;
}

// Where a place lies along a map's fastest axis.
INLINE idx phase_of(const Hook h, const int map, idx place)
{
    return fast_divmod(&place, h.maps[map + 1].size);
}

#define N 1
#include "fusion/lanes.h"
#undef N
#if HOOK_LANES >= 2
#define N 2
#include "fusion/lanes.h"
#undef N
#endif
#if HOOK_LANES >= 4
#define N 4
#include "fusion/lanes.h"
#undef N
#endif
#if HOOK_LANES >= 8
#define N 8
#include "fusion/lanes.h"
#undef N
#endif
#if HOOK_LANES >= 16
#define N 16
#include "fusion/lanes.h"
#undef N
#endif

#pragma OPENCL FP_CONTRACT DEFAULT
