// What every kernel starts from: index arithmetic, operands and tasks.
//
// Macros
//   INDEX  int or long: the type of every extent, stride and offset
//   GROUP  work-items in a work-group
//   FORMS  how many sums a Point carries
//
// Strides and offsets count elements, except the byte offset that comes with each operand.

// A driver may add options of its own from the environment.
#if defined(__FAST_RELAXED_MATH__) || __FINITE_MATH_ONLY__
#error "fast maths would give wrong results: take that option out of the driver's variable, such as POCL_EXTRA_BUILD_FLAGS"
#endif

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#define CAT_(a, b) a##b
#define CAT(a, b) CAT_(a, b)
#define INLINE static inline __attribute__((always_inline))
#define KERNEL kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
#define UNROLL _Pragma("unroll")

// Whether this is PoCL, whose Clang compiles straight to a CPU's instructions. Clang's builtins are
// then one instruction where the runtime's library takes many.
#if defined(POCL_DEVICE_ADDRESS_BITS) && (defined(__x86_64__) || defined(__aarch64__))
#define CLANG_CPU 1
#else
#define CLANG_CPU 0
#endif

// Whether this is a recent release of Intel's CPU runtime, the only one with this extension. It takes those
// of Clang's builtins that name no processor.
#if defined(cl_intel_vec_len_hint) && __clang_major__ >= 20
#define INTEL_CPU 1
#else
#define INTEL_CPU 0
#endif

// Asks a CPU for the cache line at an address, which need not be valid. OpenCL's `prefetch` does nothing
// in PoCL, and is a slow call in Intel's CPU runtime. The line goes to the second level of the cache,
// since a request to the first would hold one of its few slots until the memory answers.
#if CLANG_CPU || INTEL_CPU
#define PREFETCH(address) __builtin_prefetch(address, 0, 2)
#else
#define PREFETCH(address) (void)0
#endif

// A table as an argument of a kernel, and of a function: Oclgrind cannot inline `restrict`.
#define TABLE(type) ENTRIES(type) restrict
#define ENTRIES(type) global const type *

// Fields of a family's Params that only one kernel has, which its file defines.
#ifndef OWN_PARAMS
#define OWN_PARAMS
#endif

// Where a kernel has room for fusion/fused.h.
#ifndef FUSED
#define FUSED_PARAMS
#define DEFINE_GIVEN
#define PARAMS const Params p
#define FUSED_ARGUMENTS
#define OPEN_FUSED(input, output)
#endif

typedef INDEX idx;
typedef CAT(u, INDEX) uidx;

// An array argument, and the pointer to its element (0, ..., 0).
#define OPERAND(name) global uchar *restrict name##_base, const long name##_offset
#define FIRST(type, name) ((global type *)(name##_base + name##_offset))

// A run-time scalar of any type, as its bytes.
typedef struct { uint word[4]; } Bits;
#define SCALAR(name) global uchar *name##_base, const Bits name##_bits  // an operand that is one
#define VALUE(type, bits) (((union { Bits raw; type value; }){bits}).value)

// A run-time divisor. With 32-bit indices the host supplies a multiplier that replaces the division.
typedef struct { idx value, magic, shift; } Divisor;

#if CLANG_CPU
#define HIGH_WORD(a, b) (uint)((ulong)(a) * (b) >> 32)
#else
#define HIGH_WORD mul_hi
#endif

// Returns *n % d and leaves the quotient in *n, which must not be negative.
INLINE idx fast_divmod(idx *n, const Divisor d)
{
    const idx whole = *n;
    if (sizeof(idx) == 4)
        *n = (HIGH_WORD((uint)whole, (uint)d.magic) + (uint)whole) >> d.shift;
    else
        *n = whole < d.value ? 0 : whole / d.value;
    return whole - *n * d.value;
}

// An index space is a table of axes, fastest first. A step along an axis adds its strides to FORMS
// sums: offsets into operands, or coordinates. The table opens with a record that holds the rank
// in place of a size, and the sums at the origin in place of strides.
typedef struct __attribute__((aligned(16))) { Divisor size; idx stride[FORMS]; } Axis;
typedef struct { idx at[FORMS]; } Point;

INLINE Point locate(ENTRIES(Axis) space, idx flat)
{
    const Axis head = space[0];
    Point point;
    UNROLL for (int form = 0; form < FORMS; form++) point.at[form] = head.stride[form];
#pragma unroll 1
    for (int k = 1; k <= head.size.value; k++) {
        const Axis axis = space[k];
        const idx coordinate = fast_divmod(&flat, axis.size);
        UNROLL for (int form = 0; form < FORMS; form++)
            point.at[form] += coordinate * axis.stride[form];
    }
    return point;
}

// The index space that is stored after this one.
INLINE global const Axis *next_space(ENTRIES(Axis) space)
{
    return space + 1 + space[0].size.value;
}

// Runs the block that follows for each task of this work-group. A lone work-item, which is how a
// CPU runs, takes several tasks in a row; a larger group takes one.
#if GROUP == 1
#define FOR_EACH_TASK(task, p)                                 \
    for (idx task = (idx)get_group_id(0) * (p).tasks_per_group, \
             tasks_end = min(task + (p).tasks_per_group, (p).tasks); task < tasks_end; task++)
#else
#define FOR_EACH_TASK(task, p) const idx task = get_group_id(0);
#endif

// The same where each work-item has tasks of its own.
#if GROUP == 1
#define FOR_EACH_OWN_TASK FOR_EACH_TASK
#else
#define FOR_EACH_OWN_TASK(task, p) \
    const idx task = get_global_id(0); \
    if (task < (p).tasks)
#endif
