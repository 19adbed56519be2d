// Putting lines in order. A line is cut into pieces, each of which is sorted into a run in scratch memory. Then
// each pass merges neighbouring runs. Only the first `kept` entries of any run matter, and only those are written.
// The last launch has no runs to write, and writes the result.
//
// Macros
//   those of keys.h
//   POSITIONS    whether the result is where each element was, or else the element
//   ENTRY_BYTES  the size of an Entry

#define FORMS 2
#define IN 0
#define OUT 1

#include "common.h"
#include "elements.h"
#include "sort/keys.h"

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

#define FLIP VALUE(WORD, p.flip)

#if POSITIONS
typedef struct __attribute__((aligned(ENTRY_BYTES))) { Key key; idx position; } Entry;
typedef long Result;

INLINE Entry entry_of(const Element x, const idx position, const WORD flip)
{
    const Entry entry = {key_of(x, flip), position};
    return entry;
}

INLINE Entry either(const bool first, const Entry a, const Entry b)
{
    const Entry entry = {first ? a.key : b.key, first ? a.position : b.position};
    return entry;
}

#define KEY(entry) (entry).key
#define RESULT(entry) (entry).position
#else
typedef Element Entry, Result;
#define entry_of(x, position, flip) (x)
#define either(first, a, b) ((first) ? (a) : (b))
#define KEY(entry) key_of(entry, FLIP)
#define RESULT(entry) (entry)
#endif
