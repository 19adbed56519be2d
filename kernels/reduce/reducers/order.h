// NumPy's order: BEATS(a, b) says that a is strictly more extreme than b. A NaN beats every number
// and no other NaN. Complex numbers compare by real part, then by imaginary part.
//
// Macros
//   NO_FURTHER  <= when looking for a maximum, >= for a minimum
//   COMPLEX     whether the elements are

#ifndef BEATS
#if COMPLEX
#define HAS_NAN(a) ((a).x != (a).x || (a).y != (a).y)
#define BEATS(a, b)                 \
    (!HAS_NAN(b) && (HAS_NAN(a) || !((a).x == (b).x ? (a).y NO_FURTHER (b).y : (a).x NO_FURTHER (b).x)))
#else
#define HAS_NAN(a) ((a) != (a))
#define BEATS(a, b) (!((a) NO_FURTHER (b)) & ((b) == (b)))
#endif
#endif
