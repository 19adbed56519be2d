// A task makes one block of the result. For each stretch of terms it packs its rows of a, and then one panel of b
// after another, which stays in the first cache while ROWS by two vectors of sums stay in registers.
//
// A complex product is a real one of twice the width and depth: b's term is packed once for each part of a's.
//
// Macros
//   REAL, LANES  the type of a part of WORK, and how many fill a register
//   ROWS         of a panel
//   HEIGHT       the rows of a block, a multiple of ROWS
//   WIDTH        its columns in REALs, a multiple of 2 * LANES
//   DEPTH        a stretch's terms in REALs

#include "product/product.h"

#if COMPLEX
#define PARTS 2
#else
#define PARTS 1
#endif
#define PANEL (2 * LANES / PARTS)  // its columns

typedef VEC(REAL, LANES) Lanes;

// Packs `lines` lines of `count` elements. In `from` both are strided; in `to` the lines are `pitch` REALs apart.
// It reads in the order of memory.
#define DEFINE_PACK(name, TYPE, LOAD, loaded)                                                                  \
    INLINE void name(                                                                                          \
        private REAL *to, const int pitch, global const TYPE *from, const int lines, const idx line_stride,    \
        const int count, const idx stride)                                                                     \
    {                                                                                                          \
        if (abs(stride) > abs(line_stride)) {                                                                  \
            for (int i = 0; i < count; i++, from += stride) {                                                  \
                for (int line = 0; line < lines; line += 16) PREFETCH(from + 2 * stride + line * line_stride); \
                for (int line = 0; line < lines; line++)                                                       \
                    VSTORE(PARTS)(loaded(from[line * line_stride]), i, to + line * pitch);                     \
            }                                                                                                  \
            return;                                                                                            \
        }                                                                                                      \
        for (int line = 0; line < lines; line++, from += line_stride, to += pitch) {                           \
            int i = 0;                                                                                         \
            PREFETCH(from + (count + count - 1) * stride);                                                     \
            PACK_VECTORS(TYPE, LOAD)                                                                           \
            for (; i < count; i++) VSTORE(PARTS)(loaded(from[i * stride]), i, to);                             \
        }                                                                                                      \
    }
#if COMPLEX
#define PACK_VECTORS(TYPE, LOAD)
#else
#define PACK_VECTORS(TYPE, LOAD)                              \
    for (; stride == 1 && i + LANES <= count; i += LANES) {   \
        const VEC(TYPE, LANES) x = VLOAD(LANES)(0, from + i); \
        VSTORE(LANES)(LOAD(x, LANES), 0, to + i);             \
    }
#endif
DEFINE_PACK(pack_a, A, LOAD_A, from_a)
DEFINE_PACK(pack_b, B, LOAD_B, from_b)

// The panel of b that starts at `b`. Its columns past `width` are zero.
INLINE void pack_panel(const Params p, private Lanes *panel, global const B *b, const int depth, const int width)
{
    if (width == PANEL && p.b_column == 1) {  // the usual case, whose loops the compiler can unroll
        pack_b((private REAL *)panel, 2 * LANES * PARTS, b, depth, p.b_term, PANEL, 1);
    } else {
        for (int k = 0; k < 2 * depth * PARTS && width < PANEL; k++) panel[k] = 0;
        pack_b((private REAL *)panel, 2 * LANES * PARTS, b, depth, p.b_term, width, p.b_column);
    }
#if COMPLEX
    for (int k = 0; k < 4 * depth; k += 4)
        UNROLL for (int j = k; j < k + 2; j++) {
            panel[j + 2].even = -panel[j].odd;
            panel[j + 2].odd = panel[j].even;
        }
#endif
}

KERNEL product_panels(PARAMS, TABLE(Axis) tasks, OPERAND(a), OPERAND(b), OPERAND(out) FUSED_ARGUMENTS)
{
    REAL packed[HEIGHT][DEPTH + LANES];  // so that the rows of a panel do not share cache sets
    Lanes panel[2 * DEPTH], block[HEIGHT][WIDTH / LANES];
    OPEN_FUSED(a, out)

    FOR_EACH_OWN_TASK(number, p) {
        const Point task = locate(tasks, number);
        const int rows = min((idx)HEIGHT, p.rows - task.at[ROW]);
        const int columns = min((idx)(WIDTH / PARTS), p.columns - task.at[COLUMN]);
        const idx terms = min(p.piece, p.terms - task.at[TERM]);

        for (idx first = 0; first < terms; first += DEPTH / PARTS) {
            const int depth = min((idx)(DEPTH / PARTS), terms - first);
            global const A *a = FIRST(A, a) + task.at[IN_A] + first * p.a_term;
            global const B *b = FIRST(B, b) + task.at[IN_B] + first * p.b_term;
            pack_a(packed[0], DEPTH + LANES, a, rows, p.a_row, depth, p.a_term);
            for (int row = rows; row % ROWS; row++)
                for (int k = 0; k < depth * PARTS; k++) packed[row][k] = 0;

            for (int column = 0; column < columns; column += PANEL) {
                pack_panel(p, panel, b + column * p.b_column, depth, min(PANEL, columns - column));
                for (int row = 0; row < rows; row += ROWS) {
                    Lanes sums[ROWS][2];
                    UNROLL for (int i = 0; i < ROWS; i++) sums[i][0] = sums[i][1] = 0;
                    for (int k = 0; k < depth * PARTS; k++)
                        UNROLL for (int i = 0; i < ROWS; i++) {
                            const Lanes factor = packed[row + i][k];
                            sums[i][0] += factor * panel[2 * k];
                            sums[i][1] += factor * panel[2 * k + 1];
                        }
                    UNROLL for (int i = 0; i < ROWS; i++)
                        UNROLL for (int j = 0; j < 2; j++) {
                            private Lanes *total = &block[row + i][column / PANEL * 2 + j];
                            *total = first ? *total + sums[i][j] : sums[i][j];
                        }
                }
            }
        }

#ifdef EPILOGUE
        // Rows that lie back to back are moved together, so that only the last ends within a vector.
        const int joined = columns % PUT_WIDTH && p.out_row == columns * p.out_column ? rows : 1;
        for (int row = 1; row < joined; row++)
            for (int k = 0; k < columns; k++)
                ((private WORK *)block)[row * columns + k] = ((private WORK *)block[row])[k];
        for (int row = 0; row < rows; row += joined)
            put_columns(p, FIRST(OUT, out) + task.at[IN_OUT] + row * p.out_row, (private WORK *)block[row],
                        joined * columns);
#else
        for (int row = 0; row < rows; row++) {
            global OUT *out = FIRST(OUT, out) + task.at[IN_OUT] + row * p.out_row;
            int column = 0;
#if !COMPLEX
            if (p.out_column == 1)
                for (; column + LANES <= columns; column += LANES) {
                    const Lanes x = block[row][column / LANES];
                    VSTORE(LANES)(STORE(x, LANES), 0, out + column);
                }
#endif
            for (; column < columns; column++)
                out[column * p.out_column] = to_out(VLOAD(PARTS)(column, (private REAL *)block[row]));
        }
#endif
    }
}
