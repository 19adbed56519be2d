// The steps to a cell across the plateau of its level. All cells that have 1 are known from the start.

#define VALUES steps
#define GUIDES level
typedef POSITION State;
typedef Positions States;

#define NEXT(n) (TO(POSITION, n, min(TO(UNSIGNED, n, steps), (VEC(UNSIGNED, n))(FAR - 1))) + 1)
#define OFFER(n) (TO(POSITION, n, behind == level) ? NEXT(n) : (VEC(POSITION, n))FAR)
INLINE State offer(const State steps, const KEY behind, const KEY level) { return OFFER(1); }
INLINE States offers(const States steps, const Keys behind, const Keys level) { return OFFER(LANES); }
INLINE bool is_final(const State steps, const KEY level) { return steps <= 2; }

#include "flood/falling.h"
