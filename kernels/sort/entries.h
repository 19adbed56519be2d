// What a sort moves: an element, or its key and its position. The macros below need a kernel's `p`.
//
// Macros
//   those of keys.h
//   POSITIONS    whether the result is where each element was, or else the element
//   ENTRY_BYTES  the size of an Entry

#include "elements.h"
#include "sort/keys.h"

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
