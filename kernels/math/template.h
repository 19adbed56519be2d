// For the other headers here. The loader includes each once for every scalar type T in use.

#include "math/mended.h"

#define F(name) CAT(name, CAT(_, T))  // a function's name for this T
#define C CAT(T, 2)                   // the complex type

#define K(x) CAT(K_, T)(x)  // a literal
#define K_float(x) x##f
#define K_double(x) x

#define LIMIT(name) CAT(LIMIT_, T)(name)  // as in LIMIT(MAX)
#define LIMIT_float(name) FLT_##name
#define LIMIT_double(name) DBL_##name
