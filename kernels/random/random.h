// What the kernels of random numbers share. A value is a function of the generator's state and of its place in
// the result in C order. Floats are made only by operations that OpenCL rounds correctly, and the compiler may
// contract none, so every device gives the same bits.
//
// Macros, where a kernel has the two parameters of a distribution
//   A, B                their types
//   A_VARIES, B_VARIES  whether each is an array, whose offset is a form of the table `space`, or a scalar

#include "common.h"
#include "elements.h"

#pragma OPENCL FP_CONTRACT OFF

typedef struct {
    idx tasks, tasks_per_group;
    idx count;  // of results
    OWN_PARAMS
} Params;

#if A_VARIES
#define A_ARGUMENT OPERAND(a)
#define A_AT(point) FIRST(A, a)[(point).at[0]]
#else
#define A_ARGUMENT SCALAR(a)
#define A_AT(point) VALUE(A, a_bits)
#endif

#if B_VARIES
#define B_ARGUMENT OPERAND(b)
#define B_AT(point) FIRST(B, b)[(point).at[1]]
#else
#define B_ARGUMENT SCALAR(b)
#define B_AT(point) VALUE(B, b_bits)
#endif

#define ULONG(name) VALUE(ulong, name##_bits)  // a SCALAR of that type
