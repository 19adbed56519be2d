// How many elements an average has taken. If it leaves NaNs out, each lane has a count of its own, and a
// Part keeps a TALLY, in floats since they are as wide as the elements.
//
// Macros
//   SKIPS_NAN  if defined, it does leave them out

#ifdef SKIPS_NAN
#include "reduce/reducers/nans.h"

typedef VEC(INDEX, N) W(Count);
typedef VEC(DIVISOR, N) W(RealCount);

#define TALLY W(RealCount) numbers;
#define TALLY_UP(part, x) (part).numbers += HAS_NAN(x) ? (W(RealCount))(0) : (W(RealCount))(1)
#define TAKEN(part, count) TO(INDEX, N, (part).numbers)
#define UNLESS_SKIPPED(x, value) (HAS_NAN(x) ? (VEC(WORK, N))(0) : (value))
#define REAL_COUNT(count) TO(DIVISOR, N, count)
#define COUNT_OF(total, lane) LANE(idx, (total).count, lane)
#else
typedef idx W(Count);
typedef DIVISOR W(RealCount);

#define TALLY
#define TALLY_UP(part, x) (void)0
#define TAKEN(part, count) (count)
#define UNLESS_SKIPPED(x, value) (value)
#define REAL_COUNT(count) ((DIVISOR)(count))
#define COUNT_OF(total, lane) (total).count
#endif

#undef IS_EMPTY
#if defined(SKIPS_NAN) && N > 1
#define IS_EMPTY(total) false  // only a short cut
#else
#define IS_EMPTY(total) ((total).count == 0)
#endif
