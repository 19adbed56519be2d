// Runs a program for each element, so that one build serves every small formula, copy, gather and reduction
// whose result is exact. A task is LANES elements, whose numbers start out in register 0. The program works
// out its own addresses.
//
// A register has 64 bits for each lane: an integer, extended as its type asks, or a float's bits below zeros.
// A condition is 0 or 1.
//
// Macros: those of interpret.h, and
//   LANES      elements in a task
//   REGISTERS  how many a program may use
//   REALS(X)   X(NAME, type, unsigned type of its size) for each type of floats that the device has
//   DOUBLES    defined if double is among them

#pragma OPENCL FP_CONTRACT OFF

#include "interpret/interpret.h"

#define ARRAY(name) global uchar *name##_base, const long name##_offset  // not `restrict`
#define EACH_LANE _Pragma("unroll 1") for (int lane = 0; lane < LANES; lane++)

typedef VEC(long, LANES) Register;
typedef union { Register all; long lanes[LANES]; } Lanes;

#define A registers[command.a].all
#define B registers[command.b].all
#define C registers[command.c].all
#define GIVES(operation, value) case operation: result->all = (value); break;
#define CONDITION(x) (TO(long, LANES, x) & 1)

// Every lane is read before any is written, so the result may be the very view that an input is.
#define MOVES(bytes, type)                                                                             \
    case LOAD_##bytes:                                                                                 \
        EACH_LANE result->lanes[lane] = ((global type *)array)[registers[command.a].lanes[lane]];      \
        break;                                                                                         \
    case STORE_##bytes:                                                                                \
        EACH_LANE ((global type *)array)[registers[command.a].lanes[lane]] = registers[command.b].lanes[lane]; \
        break;

#define REAL(real, bits, x) AS(real, LANES, TO(bits, LANES, x))
#define BITS(bits, x) TO(long, LANES, AS(bits, LANES, (x)))
#define ARITHMETIC(NAME, real, bits)                                                   \
    GIVES(NAME##_ADD, BITS(bits, REAL(real, bits, A) + REAL(real, bits, B)))           \
    GIVES(NAME##_SUBTRACT, BITS(bits, REAL(real, bits, A) - REAL(real, bits, B)))      \
    GIVES(NAME##_MULTIPLY, BITS(bits, REAL(real, bits, A) * REAL(real, bits, B)))      \
    GIVES(NAME##_DIVIDE, BITS(bits, REAL(real, bits, A) / REAL(real, bits, B)))        \
    GIVES(NAME##_LESS, CONDITION(REAL(real, bits, A) < REAL(real, bits, B)))           \
    GIVES(NAME##_EQUAL, CONDITION(REAL(real, bits, A) == REAL(real, bits, B)))         \
    GIVES(NAME##_SQRT, BITS(bits, sqrt(REAL(real, bits, A))))                          \
    GIVES(NAME##_FLOOR, BITS(bits, floor(REAL(real, bits, A))))                        \
    GIVES(NAME##_RINT, BITS(bits, rint(REAL(real, bits, A))))                          \
    GIVES(NAME##_TO_INTEGER, TO(long, LANES, REAL(real, bits, A)))                     \
    GIVES(NAME##_FROM_INTEGER, BITS(bits, TO(real, LANES, A)))

#define UNSIGNED(x) AS(ulong, LANES, x)
#define SIGNED(x) AS(long, LANES, (x))

KERNEL interpret_program(const Params p, TABLE(Command) program, SCALAR(s0), SCALAR(s1), SCALAR(s2), SCALAR(s3),
                         SCALAR(s4), SCALAR(s5), SCALAR(s6), SCALAR(s7), ARRAY(a0), ARRAY(a1), ARRAY(a2),
                         ARRAY(a3), ARRAY(a4), ARRAY(a5), ARRAY(a6), ARRAY(a7))
{
    const long scalars[] = {VALUE(long, s0_bits), VALUE(long, s1_bits), VALUE(long, s2_bits), VALUE(long, s3_bits),
                            VALUE(long, s4_bits), VALUE(long, s5_bits), VALUE(long, s6_bits), VALUE(long, s7_bits)};
    global uchar *arrays[] = {FIRST(uchar, a0), FIRST(uchar, a1), FIRST(uchar, a2), FIRST(uchar, a3),
                              FIRST(uchar, a4), FIRST(uchar, a5), FIRST(uchar, a6), FIRST(uchar, a7)};
    Lanes registers[REGISTERS];
    idx first = 0;
    FOR_EACH_OWN_TASK(task, p) {
        // Lanes past the end repeat the last element.
        EACH_LANE registers[0].lanes[lane] = min(task * LANES + lane, p.size - 1);
        long rounds = 0;
        for (idx at = first; at < p.commands; at++) {
            const Command command = program[at];
            Lanes *result = registers + command.to;
            global uchar *array = arrays[command.number % 8];
            switch (command.operation) {
                GIVES(CONSTANT, (Register)command.value)
                GIVES(ARGUMENT, (Register)scalars[command.number])
                MOVES(1, uchar) MOVES(2, ushort) MOVES(4, uint) MOVES(8, long)
                GIVES(ADD, SIGNED(UNSIGNED(A) + UNSIGNED(B)))
                GIVES(SUBTRACT, SIGNED(UNSIGNED(A) - UNSIGNED(B)))
                GIVES(MULTIPLY_ADD, SIGNED(UNSIGNED(A) * UNSIGNED(B) + UNSIGNED(C)))
                GIVES(AND, A & B)
                GIVES(OR, A | B)
                GIVES(XOR, A ^ B)
                GIVES(LEFT, SIGNED(UNSIGNED(A) << UNSIGNED(B)))
                GIVES(RIGHT, A >> B)
                GIVES(UNSIGNED_RIGHT, SIGNED(UNSIGNED(A) >> UNSIGNED(B)))
                GIVES(EXTEND, SIGNED(UNSIGNED(A) << UNSIGNED(B)) >> B)
                GIVES(LESS, CONDITION(A < B))
                GIVES(EQUAL, CONDITION(A == B))
                GIVES(SELECT, A != 0 ? B : C)
                REALS(ARITHMETIC)
#ifdef DOUBLES
                GIVES(WIDEN, BITS(long, TO(double, LANES, REAL(float, uint, A))))
                GIVES(NARROW, BITS(uint, TO(float, LANES, REAL(double, long, A))))
#endif
            case DIVIDE:
                EACH_LANE {
                    const long a = registers[command.a].lanes[lane], b = registers[command.b].lanes[lane];
                    result->lanes[lane] = b == 0 || b == -1 ? -(ulong)a : a / b;
                }
                break;
            case REPEAT:  // a program has one loop at most
                if (++rounds < command.value) at = command.number - 1;
            }
        }
        first = p.setup;
    }
}
