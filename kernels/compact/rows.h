// What happens at a marked element. It stands for a row of the sparse array, which has the mask's axes, and its rank
// among the marked is a row of the dense array.
//
// Macros
//   ACTION   EXTRACT copies from the sparse array, DEPOSIT to it, and LOCATE writes the element's coordinates.
//            PROJECT writes one of them: that of an axis of p.own_size, before axes of p.later_size in all.
//   WORD     the type in which rows are moved
//   ROWS     whether a row has more than one word
//   GENERAL  whether the table lists the mask's axes, and then those of a row. If not, each has just a stride.

#define EXTRACT 0
#define DEPOSIT 1
#define LOCATE 2
#define PROJECT 3

#define MOVING const Params p, TABLE(Axis) axes, OPERAND(sparse), OPERAND(ledger), OPERAND(dense)
#define OPEN_ROWS const Rows rows = {axes, FIRST(WORD, sparse), FIRST(WORD, dense)};

typedef struct { global const Axis *axes; global WORD *sparse, *dense; } Rows;

INLINE global WORD *sparse_at(const Params p, const Rows rows, const idx element, const idx column)
{
    if (!GENERAL) return rows.sparse + (element * p.sparse_row + column * p.sparse_column);
    return rows.sparse + locate(rows.axes, element).at[0] + (ROWS ? locate(next_space(rows.axes), column).at[0] : 0);
}

INLINE global WORD *dense_at(const Params p, const Rows rows, const idx rank, const idx column)
{
    if (GENERAL && ROWS) return rows.dense + rank * p.dense_row + locate(next_space(rows.axes), column).at[1];
    return rows.dense + (rank * p.dense_row + column * p.dense_column);
}

INLINE WORD taken(const Params p, const Rows rows, const idx element, const idx rank, const idx column)
{
#if ACTION == LOCATE
    return element;
#elif ACTION == PROJECT
    idx rest = element;
    fast_divmod(&rest, p.later_size);
    return fast_divmod(&rest, p.own_size);
#else
    return *(ACTION == EXTRACT ? sparse_at(p, rows, element, column) : dense_at(p, rows, rank, column));
#endif
}

INLINE void put(const Params p, const Rows rows, idx element, const idx rank, const idx column, const WORD word)
{
#if ACTION == LOCATE && GENERAL
    const int last = rows.axes[0].size.value - 1;
#pragma clang loop vectorize(disable) unroll(disable)
    for (int k = 0; k < last; k++) *dense_at(p, rows, rank, last - k) = fast_divmod(&element, rows.axes[1 + k].size);
    *dense_at(p, rows, rank, 0) = element;
#else
    *(ACTION == DEPOSIT ? sparse_at(p, rows, element, column) : dense_at(p, rows, rank, column)) = word;
#endif
}
