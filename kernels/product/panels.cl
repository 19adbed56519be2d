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

// Packs `count` elements that lie `stride` apart.
#if COMPLEX
#define PACK(from, TYPE, LOAD, to, at, count, stride) \
    for (int i = 0; i < (count); i++) VSTORE(2)(from((at)[i * (stride)]), i, to);
#else
#define PACK(from, TYPE, LOAD, to, at, count, stride)                  \
    {                                                                  \
        int i = 0;                                                     \
        if ((stride) == 1)                                             \
            for (; i + LANES <= (count); i += LANES) {                 \
                const VEC(TYPE, LANES) x = VLOAD(LANES)(0, (at) + i);  \
                VSTORE(LANES)(LOAD(x, LANES), 0, (to) + i);            \
            }                                                          \
        for (; i < (count); i++) (to)[i] = from((at)[i * (stride)]);   \
    }
#endif

KERNEL product_panels(const Params p, TABLE(Axis) tasks, OPERAND(a), OPERAND(b), OPERAND(out))
{
    REAL packed_a[HEIGHT][DEPTH + LANES];  // so that the rows of a panel do not share cache sets
    Lanes panel[DEPTH][2], block[HEIGHT][WIDTH / LANES];

    FOR_EACH_OWN_TASK(number, p) {
        const Point task = locate(tasks, number);
        const int rows = min((idx)HEIGHT, p.rows - task.at[ROW]);
        const int columns = min((idx)(WIDTH / PARTS), p.columns - task.at[COLUMN]);
        const idx terms = min(p.piece, p.terms - task.at[TERM]);

        for (idx first = 0; first < terms; first += DEPTH / PARTS) {
            const int depth = min((idx)(DEPTH / PARTS), terms - first);
            global const A *a = FIRST(A, a) + task.at[IN_A] + first * p.a_term;
            if (abs(p.a_term) <= abs(p.a_row)) {
                for (int row = 0; row < rows; row++) PACK(from_a, A, LOAD_A, packed_a[row], a + row * p.a_row, depth, p.a_term)
            } else {
                for (int k = 0; k < depth; k++)
                    for (int row = 0; row < rows; row++)
                        VSTORE(PARTS)(from_a(a[row * p.a_row + k * p.a_term]), k, packed_a[row]);
            }
            for (int row = rows; row % ROWS; row++)
                for (int k = 0; k < depth * PARTS; k++) packed_a[row][k] = 0;

            for (int column = 0; column < columns; column += PANEL) {
                global const B *b = FIRST(B, b) + task.at[IN_B] + first * p.b_term + column * p.b_column;
                const int width = min(PANEL, columns - column), vector = column / PANEL * 2;
                for (int k = 0; k < depth; k++) {
                    private REAL *to = (private REAL *)panel[k * PARTS];
                    if (width < PANEL) panel[k * PARTS][0] = panel[k * PARTS][1] = 0;
                    PREFETCH(b + k * p.b_term + (2 * PANEL - 1) * p.b_column);
                    PACK(from_b, B, LOAD_B, to, b + k * p.b_term, width, p.b_column)
#if COMPLEX
                    UNROLL for (int j = 0; j < 2; j++) {
                        panel[2 * k + 1][j].even = -panel[2 * k][j].odd;
                        panel[2 * k + 1][j].odd = panel[2 * k][j].even;
                    }
#endif
                }
                for (int row = 0; row < rows; row += ROWS) {
                    Lanes sums[ROWS][2];
                    UNROLL for (int i = 0; i < ROWS; i++) sums[i][0] = sums[i][1] = 0;
                    for (int k = 0; k < depth * PARTS; k++)
                        UNROLL for (int i = 0; i < ROWS; i++) {
                            const Lanes factor = packed_a[row + i][k];
                            sums[i][0] += factor * panel[k][0];
                            sums[i][1] += factor * panel[k][1];
                        }
                    UNROLL for (int i = 0; i < ROWS; i++)
                        UNROLL for (int j = 0; j < 2; j++)
                            block[row + i][vector + j] = first ? block[row + i][vector + j] + sums[i][j] : sums[i][j];
                }
            }
        }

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
    }
}
