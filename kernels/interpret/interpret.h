// The interpreter's programs. primitives/interpret/programs.py writes them.
//
// Macros
//   OPERATIONS  their names, in the order of their numbers

#define FORMS 1

#include "common.h"
#include "elements.h"

typedef struct {
    idx tasks, tasks_per_group;
    idx size;   // how many elements the program runs for
    idx setup;  // the first commands, which give the same for every element
    idx commands;
} Params;

enum { OPERATIONS };

// It fills the register `to` from up to three others. `number` picks an argument of the kernel, or a command.
typedef struct {
    uchar operation, to, a, b, c, unused;
    ushort number;
    long value;
} Command;
