// Picking a few places of each short line, as it would be in order. A sorting network orders the line's keys, which
// are then turned back into elements: -0 comes before 0, and all NaNs become one. The table `places` has p.kept
// places for each count of a line's elements that are not NaN. p.out_stride is the step between a line's results.

#include "sort/sort.h"

// The keys of n elements, which have been widened to WORD.
#if KIND == FLOATS
#define ORDERED(n, x)                                      \
    (((x) & (SIGN - 1)) > INFINITE ? (VEC(WORD, n))HIGHEST \
                                   : (x) ^ ((x) >= SIGN ? (VEC(WORD, n))HIGHEST : (VEC(WORD, n))SIGN))
#define ELEMENT_OF(key) (Element)((key) ^ ((key) >= SIGN ? SIGN : HIGHEST))
#else
#define ORDERED(n, x) KEYS(n, x, FLIP)
#define ELEMENT_OF(key) (Element)((key) ^ FLIP)
#endif

#define PLACE(pick, count) FIRST(uchar, places)[(pick) * p.pick_stride + (idx)(count) * p.count_stride]
