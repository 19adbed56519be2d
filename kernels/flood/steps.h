// The steps to a cell across the plateau of its level. All cells that have 1 are known from the start.

#define VALUES steps
#define GUIDES level
typedef POSITION State;

INLINE State offer(const State steps, const KEY behind, const KEY level)
{
    return behind == level ? min((UNSIGNED)steps, (UNSIGNED)FAR - 1) + 1 : FAR;
}

INLINE bool is_final(const State steps, const KEY level) { return steps <= 2; }

#include "flood/falling.h"
