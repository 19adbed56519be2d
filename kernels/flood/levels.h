// The level at which the flood gets to a cell: the highest ground on the way, along the way where that is lowest.

#define VALUES level
#define GUIDES ground
typedef KEY State;
typedef Keys States;

INLINE State offer(const State level, const KEY behind, const KEY ground) { return max(level, ground); }
INLINE Keys offers(const Keys level, const Keys behind, const Keys ground) { return max(level, ground); }
INLINE bool is_final(const State level, const KEY ground) { return level <= ground; }

#include "flood/falling.h"
