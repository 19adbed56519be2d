// MENDED(f) is the built-in function f, at any vector width, without these faults of PoCL 3.1:
//
//   sin, cos, tan  one float lane of 2^23 or more spoils the small lanes beside it
//   pow            one subnormal among eight double lanes spoils the others
//   ldexp          a float vector rounds subnormal results wrongly
//   exp            a double overflows a little too early
//
// Its approximate functions also round differently below four lanes. So that a result depends on neither
// the layout nor fusing, their operands are FILLED_OUT to WIDER(n) lanes, and the result is CUT_BACK.

#ifndef POCL_DEVICE_ADDRESS_BITS
#define MENDED(f) f
#define WIDER(n) n
#define FILLED_OUT(T, n, x) x
#define CUT_BACK(n, x) x
#else
#define BY_WIDTH(n, one, two, more) CAT(BY_WIDTH_, n)(one, two, more)
#define BY_WIDTH_1(one, two, more) one
#define BY_WIDTH_2(one, two, more) two
#define BY_WIDTH_4(one, two, more) more
#define BY_WIDTH_8 BY_WIDTH_4
#define BY_WIDTH_16 BY_WIDTH_4
#define WIDER(n) BY_WIDTH(n, 4, 4, n)
#define FILLED_OUT(T, n, x) BY_WIDTH(n, ((T##4)(x)), ((T##4)(x, x)), x)
#define CUT_BACK(n, x) BY_WIDTH(n, x.s0, x.lo, x)

#define MENDED(f) mended_##f
#define OVERLOADED static __attribute__((overloadable))

#define MEND_EXP(V)                                      \
    OVERLOADED V mended_exp(const V x)                   \
    {                                                    \
        if (sizeof(x) == 4 * vec_step(V)) return exp(x); \
        const V y = exp(x > (V)709 ? x / 2 : x);         \
        return x > (V)709 ? y * y : y;                   \
    }

#define MEND_SCALAR(T)                                                        \
    OVERLOADED T mended_sin(const T x) { return sin((T##4)x).s0; }            \
    OVERLOADED T mended_cos(const T x) { return cos((T##4)x).s0; }            \
    OVERLOADED T mended_tan(const T x) { return tan((T##4)x).s0; }            \
    OVERLOADED T mended_pow(const T x, const T y) { return pow(x, y); }       \
    OVERLOADED T mended_ldexp(const T x, const int k) { return ldexp(x, k); } \
    MEND_EXP(T)

// A vector that would go wrong is computed in halves.
#define MEND_CIRCULAR(T, n, mended, f)                                  \
    OVERLOADED T##n mended(const T##n x)                                \
    {                                                                   \
        if (n > 2 && (sizeof(T) == 8 || !any(fabs(x) >= (T)0x1p23f)))   \
            return f(x);                                                \
        return (T##n)(mended(x.lo), mended(x.hi));                      \
    }
#define MEND_VECTOR(T, n)                                                  \
    MEND_CIRCULAR(T, n, mended_sin, sin)                                   \
    MEND_CIRCULAR(T, n, mended_cos, cos)                                   \
    MEND_CIRCULAR(T, n, mended_tan, tan)                                   \
    OVERLOADED T##n mended_pow(const T##n x, const T##n y)                 \
    {                                                                      \
        if (sizeof(T) == 4 || n < 8) return pow(x, y);                     \
        return (T##n)(mended_pow(x.lo, y.lo), mended_pow(x.hi, y.hi));     \
    }                                                                      \
    OVERLOADED T##n mended_ldexp(const T##n x, const int##n k)             \
    {                                                                      \
        if (sizeof(T) == 8) return ldexp(x, k);                            \
        return (T##n)(mended_ldexp(x.lo, k.lo), mended_ldexp(x.hi, k.hi)); \
    }                                                                      \
    MEND_EXP(T##n)

#define MEND(T) MEND_SCALAR(T) MEND_VECTOR(T, 2) MEND_VECTOR(T, 4) MEND_VECTOR(T, 8) MEND_VECTOR(T, 16)
MEND(float)
#ifdef cl_khr_fp64
MEND(double)
#endif
#endif
