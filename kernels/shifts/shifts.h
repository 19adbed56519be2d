// Formulas that read through index maps, by coordinates.
//
// An operand's offset is a sum of one function of each coordinate. A function is linear between its breaks, and
// has a record for each stretch. Operands share the functions that are equal.
//
// Macros
//   RECORDS  of all functions

#define FORMS 3
#define AT_BEGIN 0   // the first coordinate of a stretch
#define AT_OFFSET 1  // what its line gives for the coordinate 0
#define AT_STEP 2

#include "common.h"
#include "elements.h"

#define STRETCHES Axis stretches[RECORDS];

typedef struct {
    idx length;    // of a row: the result's fastest axis
    idx team_log;  // 2^team_log work-items share a piece of a row
    idx teams;
    Divisor pieces, second, third;  // in a row, and the lengths of the next axes
    STRETCHES
} Params;

// Defines the variable f<name>. `is_run` says that each step is 1.
#define FUNCTION(name, coordinate, first, count, is_run)                                   \
    idx f##name;                                                                           \
    {                                                                                      \
        idx offset = p.stretches[first].stride[AT_OFFSET], rise = p.stretches[first].stride[AT_STEP]; \
        UNROLL for (int k = first + 1; k < first + count; k++) {                           \
            const bool has_begun = coordinate >= p.stretches[k].stride[AT_BEGIN];          \
            offset = has_begun ? p.stretches[k].stride[AT_OFFSET] : offset;                \
            rise = has_begun ? p.stretches[k].stride[AT_STEP] : rise;                      \
        }                                                                                  \
        f##name = offset + (is_run ? coordinate : coordinate * rise);                      \
    }
