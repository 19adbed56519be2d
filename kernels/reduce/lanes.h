// The reducer at the kernel's own width. L(name) appends that width.

#define L(name) CAT(name, LANES)
#if LANES > 1
#define N LANES
#include "reduce/fold.h"
#undef N
#define ANY_LANE any
#else
#define ANY_LANE(condition) (condition)
#endif
