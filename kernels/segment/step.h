// One step of a fold.
//
// Macros
//   RUNNING     the running result's type in memory
//   UNARY       whether there are no values
//   COMPUTE(n)  declarations that take the running result from x0, and the value from x1
//   RESULT(n)   the next running result

#define VALUE_AT(column, offset) (UNARY ? (IN)0 : (column).values[offset])

INLINE RUNNING stepped(const RUNNING x0, const IN x1)
{
    COMPUTE(1)
    return RESULT(1);
}
