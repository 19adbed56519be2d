// Putting lines in order. A line is cut into pieces, each of which is sorted into a run in scratch memory. Then
// each pass merges neighbouring runs. Only the first `kept` entries of any run matter, and only those are written.
// The last launch has no runs to write, and writes the result.
//
// Macros
//   those of entries.h

#define FORMS 2
#define IN 0
#define OUT 1

#include "common.h"
#include "sort/entries.h"

typedef struct {
    idx tasks, tasks_per_group;
    Divisor lines;      // a task's number counts these, and then the pieces
    idx length, kept;   // of a line, and of its result
    idx piece;          // its length
    idx run;            // the length of the runs that a pass reads
    idx in_stride, out_stride;
    idx last;           // whether this launch writes the result
    idx pieces;         // of a selection, in a line
    idx second;         // whether a selection reads the runs of another
    Bits flip;
    OWN_PARAMS
} Params;
