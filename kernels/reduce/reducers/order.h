// NumPy's order: BEATS(a, b) says that a is strictly more extreme than b. A NaN beats every number
// and no other NaN. Complex numbers compare by real part, then by imaginary part.
//
// Macros
//   NO_FURTHER  <= when looking for a maximum, >= for a minimum
//   COMPLEX     whether the elements are
//   SKIPS_NAN   if defined, every number beats a NaN instead

#ifndef BEATS
#include "reduce/reducers/nans.h"

#if COMPLEX
#define IS_FURTHER(a, b) (!((a).x == (b).x ? (a).y NO_FURTHER (b).y : (a).x NO_FURTHER (b).x))
#ifdef SKIPS_NAN
#define BEATS(a, b) (!HAS_NAN(a) && (HAS_NAN(b) || IS_FURTHER(a, b)))
#else
#define BEATS(a, b) (!HAS_NAN(b) && (HAS_NAN(a) || IS_FURTHER(a, b)))
#endif
#elif defined(SKIPS_NAN)
#define BEATS(a, b) (!((a) NO_FURTHER (b)) & ((a) == (a)))
#else
#define BEATS(a, b) (!((a) NO_FURTHER (b)) & ((b) == (b)))
#endif

// Most complex elements lose by their real part alone. A CPU predicts that branch, and spares the rest.
#if COMPLEX && defined(NO_FURTHER) && (CLANG_CPU || INTEL_CPU)
#define PLAINLY_LOSES(a, b) \
    __builtin_expect(((a).x NO_FURTHER (b).x) && (a).x != (b).x && (a).y == (a).y && (b).y == (b).y, 1)
#else
#define PLAINLY_LOSES(a, b) false
#endif
#endif
