// Statistics for each label. A pass over the elements adds to a few totals in the label's row of a table, which
// starts out zero, and `finish` makes results of them. A later pass may know what an earlier one has found.
//
// Macros
//   WORDS      of 32 bits, in a row
//   TOTALS(DO) a list of DO(kind, type, name, word, words, base, term), where the kind is
//                WHOLE  a sum modulo 2^64
//                TOP    the greatest of unsigned integers
//                REAL   a sum of doubles. In a shared table, it is a fixed-point number in units of 2^base.
//              A term is made of `raw`, the element's bits, its forms AT(k), what is known, and the SPAN
//              of elements that it stands for.
//   KNOWN(DO)  a list of DO(type, name, line): values that an earlier pass has left in `known`
//   VALUE_BITS the integer type of `raw`, and ORDER the unsigned type of its place in the order of values

#include "common.h"
#include "elements.h"

typedef struct {
    idx tasks, tasks_per_group;
    Divisor strips, bands;               // tasks across the rows, and down them
    idx band_rows;
    idx width, rows, last_width;         // only the last row may be shorter
    idx slots, copies;                   // rows of a table, and tables
    idx index_stride, hash_mask, result_step;
    idx ones;                            // -1, in place of a ~ that Intel's compiler gets wrong with AVX-512
    Bits first;                          // the label of slot 0, in a range
    OWN_PARAMS
} Params;

#define LINE(type, memory, line) ((global type *)(FIRST(ulong, memory) + (size_t)(line) * p.slots))
#define DECLARE_KNOWN(type, name, line) type name = 0;
#define READ_KNOWN(type, name, line) name = LINE(type, known, line)[slot];

#define WHOLE_OF(a, b) ((a) + (b))
#define REAL_OF WHOLE_OF
#define TOP_OF(a, b) ((a) > (b) ? (a) : (b))
#define DECLARE(kind, type, name, word, words, base, term) type name = 0;
#define CLEAR(kind, type, name, word, words, base, term) name = 0;
#define INCLUDE(kind, type, total, term) { const type term_ = term; total = kind##_OF(total, term_); }
#define ADD(kind, type, name, word, words, base, term) INCLUDE(kind, type, name, term)

#ifdef ORDER
#define SIGN ((ORDER)1 << (8 * sizeof(ORDER) - 1))

// For a float's bits, moved to the top. The zeros are equal, and any NaN becomes `nan`.
INLINE ORDER place_of_float(const ORDER bits, const ORDER infinity, const ORDER nan)
{
    const ORDER size = bits & ~SIGN;
    return size > infinity ? nan : bits == size ? SIGN + size : SIGN - size;
}

INLINE ORDER float_at(const ORDER place) { return place >= SIGN ? place - SIGN : (SIGN - place) | SIGN; }
#endif
