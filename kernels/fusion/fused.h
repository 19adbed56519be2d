// Formulas inside another primitive's kernel: a prologue in place of the array that it would read, and an
// epilogue in place of the one that it would write. It may have either or both.
//
// The kernel is planned for those arrays, and goes on computing addresses in them. Their distances from the
// first element, the flat indices, are all that a formula gets. A map takes an index to an offset in an
// operand: it is an index space of one form.
//
// Macros
//   FUSED_ARGUMENTS      the declarations of all operands, in order
//   FUSED_ARRAYS(X)      X(k, type, access, map, rank) for each in memory; operands.h lists the accesses
//   FUSED_SCALARS(X)     X(k, type) for each that is a scalar in the kernel's arguments
//   FUSED_RECORDS        in all the maps
//   FUSED_LIBRARIES      as in map/formula.cl
//   FUSED_LANES          the widest vector that the kernel asks for
//   SHORT_CYCLE          a CYCLE of fewer elements is kept in private memory
//   PROLOGUE, EPILOGUE   if defined, the element type of the array that is never made
// and for each of the two
//   _ARRAYS(X), _SCALARS(X), _TABLES(X)   its own inputs
//   _COMPUTE(n), _RESULT(n), _OUT         as in map/formula.cl
//   _VECTORS                              whether it takes vectors; if not, it is applied lane by lane
//   _COMPLEX                              whether it starts or ends with complex numbers, which have one lane
// and for a prologue
//   CONVERTED            color/converted.h, if one of its inputs is converted from another colour space
// and for an epilogue
//   EPILOGUE_OWN         the name of the input that the kernel itself computes; then the declarations of any others
//   EPILOGUE_TARGET(X)   like an array: where its results go

#include "math/template.h"

#pragma OPENCL FP_CONTRACT OFF
#include FUSED_LIBRARIES

#include "fusion/operands.h"

// A map opens with a record whose stride is the offset of index 0. The first map has no axes: it has the
// index of the first element that the kernel reads.
typedef struct { Divisor size; idx stride; } Record;

#define ARRAY_FIELDS(k, type, access, map, rank) global type *array##k; const type *cycle##k;
#define SCALAR_FIELD(k, type) type scalar##k;

typedef struct __attribute__((aligned(16))) {
    Record maps[FUSED_RECORDS];
    global const uchar *first_in, *first_out;
    FUSED_ARRAYS(ARRAY_FIELDS)
    FUSED_SCALARS(SCALAR_FIELD)
} Fused;

// The Params carry all this to every function. A kernel's argument cannot hold pointers, so it is only
// their beginning, up to the end of the maps.
#define FUSED_PARAMS Fused fused;
#define DEFINE_GIVEN \
    typedef struct { idx words[(sizeof(Params) - sizeof(Fused) + sizeof(Record) * FUSED_RECORDS) / sizeof(idx)]; } Given;
#define PARAMS const Given given

#define IS_KEPT_CYCLE(h, access, map) (access == CYCLE && (h).maps[map + 1].size.value < SHORT_CYCLE)

#define OPEN_ARRAY(k, type, access, map, rank)                                           \
    type cycle##k[access == CYCLE ? SHORT_CYCLE + 16 : 1];                               \
    opened.p.fused.array##k = FIRST(type, in##k) + opened.p.fused.maps[map].stride;      \
    opened.p.fused.cycle##k = cycle##k;                                                  \
    if (IS_KEPT_CYCLE(opened.p.fused, access, map)) {                                    \
        const Record axis = opened.p.fused.maps[map + 1];                                \
        for (int j = 0; j < axis.size.value + 16; j++)                                   \
            cycle##k[j] = j < axis.size.value ? opened.p.fused.array##k[j * axis.stride] \
                                              : cycle##k[j - axis.size.value];           \
    }
#define OPEN_SCALAR(k, type) opened.p.fused.scalar##k = VALUE(type, in##k##_bits);

// `input` and `output` name the kernel's own operands, from which it computes its addresses.
#define OPEN_FUSED(input, output)                    \
    union { Given given; Params p; } opened;         \
    opened.given = given;                            \
    opened.p.fused.first_in = FIRST(uchar, input);   \
    opened.p.fused.first_out = FIRST(uchar, output); \
    FUSED_ARRAYS(OPEN_ARRAY)                         \
    FUSED_SCALARS(OPEN_SCALAR)                       \
    const Params p = opened.p;

#define INPUT_INDEX(h, address) ((idx)((address) - (global const PROLOGUE *)(h).first_in) + (h).maps[0].stride)
#define OUTPUT_INDEX(h, address) ((idx)((address) - (global const EPILOGUE *)(h).first_out))

// Field by field: Intel's CPU compiler would copy the whole through the stack, in pieces that stall the load.
#define SIZE_OF(record) ((Divisor){(record).size.value, (record).size.magic, (record).size.shift})

#ifdef PROLOGUE
#define PREFETCH_DENSE(k, type, access, map, rank) if (access <= WORDS) PREFETCH(p.fused.array##k + ahead_);
#define READ_AHEAD(address) { const idx ahead_ = INPUT_INDEX(p.fused, address); PROLOGUE_ARRAYS(PREFETCH_DENSE) }
#endif

// Counted from index 0.
INLINE idx offset_of(const Fused h, const int map, const int rank, idx index)
{
    idx offset = 0;
    UNROLL for (int k = 1; k < rank; k++)
        offset += fast_divmod(&index, SIZE_OF(h.maps[map + k])) * h.maps[map + k].stride;
    return offset + index * h.maps[map + rank].stride;
}

// Where an index lies along a map's fastest axis.
INLINE idx phase_of(const Fused h, const int map, idx index)
{
    return fast_divmod(&index, SIZE_OF(h.maps[map + 1]));
}

#define N 1
#include "fusion/lanes.h"
#undef N
#if FUSED_LANES >= 2
#define N 2
#include "fusion/lanes.h"
#undef N
#endif
#if FUSED_LANES >= 4
#define N 4
#include "fusion/lanes.h"
#undef N
#endif
#if FUSED_LANES >= 8
#define N 8
#include "fusion/lanes.h"
#undef N
#endif
#if FUSED_LANES >= 16
#define N 16
#include "fusion/lanes.h"
#undef N
#endif

#pragma OPENCL FP_CONTRACT DEFAULT
