// Minima, maxima and sums along y, at a cost that the window's size does not change (van Herk, 1992). A task has a strip
// of columns, and as many rows as the window. Each of its windows is a suffix of the first window and a prefix of what
// follows, so nothing is ever taken out of a sum.
//
// Suffixes are made ROWS at a time, from a checkpoint that a first pass has left.
//
// Macros
//   COMBINE(a, b), NEUTRAL  on cells
//   ROWS
//   VECTORS                 in a strip. LANES is PUT_WIDTH.

#define OWN_PARAMS idx checkpoints;  /* that a task has in memory */

#include "stencil/stencil.h"

#define EACH_VECTOR for (int v = 0; v < vectors; v++)
#if ON_CPU
#define EACH_ROW _Pragma("unroll 1") for (int row = 0; row < ROWS; row++)
#else
#define EACH_ROW UNROLL for (int row = 0; row < ROWS; row++)
#endif

// The last vector of a row overlaps the one before.
#define COLUMN(v) min(left + (v) * LANES, p.x_m - LANES)

// Of the inputs from `first` on, `step` apart, and before `end`: their rows, -1 for the constant and -2 for none.
INLINE void find_rows(const Params p, idx *rows, const idx top, const idx first, const int step, const idx end)
{
    EACH_ROW rows[row] = first + row * step < end ? seen_at(top + first + row * step, p.y_n, p.y_mode) : -2;
}

INLINE Lanes with_row(const Params p, const Lanes total, global const IN *in, const idx y)
{
    if (ON_CPU && y < 0) return y == -1 ? COMBINE(total, (Lanes)(CVAL)) : total;
    if (ON_CPU) READ_AHEAD(in + y * p.y_in + VECTORS * LANES);
    const Lanes x = cells_of(p, READ_LANES(in + max(y, (idx)0) * p.y_in));
    const Lanes seen = y >= 0 ? x : y == -1 ? (Lanes)(CVAL) : (Lanes)(NEUTRAL);
    return COMBINE(total, seen);
}

KERNEL stencil_slide(PARAMS, TABLE(Axis) strips, OPERAND(in), OPERAND(scratch), OPERAND(out) FUSED_ARGUMENTS)
{
    Lanes prefix[VECTORS], suffix[VECTORS], suffixes[ROWS][VECTORS];
    idx rows[ROWS];
    OPEN_FUSED(in, out)
    FOR_EACH_OWN_TASK(task, p) {
        const Point at = locate(strips, task);
        const idx left = at.at[AT_X], top = at.at[AT_Y] + p.y_start, count = min(p.size, p.y_m - at.at[AT_Y]);
        const int vectors = VECTORS == 1 ? 1 : min((idx)VECTORS, (p.x_m - left + LANES - 1) / LANES);
        global const IN *in = FIRST(IN, in) + at.at[AT_IN];
        global OUT *out = FIRST(OUT, out) + at.at[AT_OUT] - left;
#if ON_CPU
#define CHECKPOINT(k, v) FIRST(Lanes, scratch)[(get_group_id(0) * p.checkpoints + (k)) * VECTORS + (v)]
#else
#define CHECKPOINT(k, v) FIRST(Lanes, scratch)[(k) * p.tasks + task]
#endif
        EACH_VECTOR prefix[v] = suffix[v] = (Lanes)(NEUTRAL);
#pragma unroll 1
        for (idx chunk = (p.size - 1) / ROWS; chunk > 0; chunk--) {
            find_rows(p, rows, top, chunk * ROWS + ROWS - 1, -1, p.size);
            EACH_ROW EACH_VECTOR suffix[v] = with_row(p, suffix[v], in + COLUMN(v), rows[row]);
            if (chunk > 1 && (chunk - 1) * ROWS < count) EACH_VECTOR CHECKPOINT(chunk - 2, v) = suffix[v];
        }
#pragma unroll 1
        for (idx first = 0; first < count; first += ROWS) {
            if (first) EACH_VECTOR suffix[v] = first + ROWS < p.size ? CHECKPOINT(first / ROWS - 1, v) : (Lanes)(NEUTRAL);
            find_rows(p, rows, top, first + ROWS - 1, -1, p.size);
            EACH_ROW EACH_VECTOR suffixes[ROWS - 1 - row][v] = suffix[v] = with_row(p, suffix[v], in + COLUMN(v), rows[row]);
            find_rows(p, rows, top, p.size + first, 1, p.size + count - 1);
            EACH_ROW EACH_VECTOR {
                suffixes[row][v] = COMBINE(suffixes[row][v], prefix[v]);
                prefix[v] = with_row(p, prefix[v], in + COLUMN(v), rows[row]);
            }
            EACH_ROW if (first + row < count) EACH_VECTOR {
                const idx x = left + v * LANES;
                Lanes results = suffixes[row][v];
                if (x + LANES > p.x_m) {  // its own lanes are the last
                    CELL lanes[2 * LANES];
                    VSTORE(LANES)(results, 0, lanes);
                    VSTORE(LANES)(results, 1, lanes);
                    results = VLOAD(LANES)(0, lanes + x + LANES - p.x_m);
                }
                put(p, out + (first + row) * p.y_out + x, results, p.x_m - x);
            }
        }
    }
}
