// A complex number is a NaN if either part is.

#if COMPLEX
#define HAS_NAN(a) ((a).x != (a).x || (a).y != (a).y)
#else
#define HAS_NAN(a) ((a) != (a))
#endif
