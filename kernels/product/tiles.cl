// A work-group makes one tile of the result. It takes DEPTH terms of its rows and columns into local memory at a
// time, and asks for the next ones before it multiplies these. A work-item holds ROWS by COLUMNS sums, in packs of
// neighbours that it reads from local memory at once.
//
// Macros
//   ACROSS              work-items along the columns
//   ROWS, COLUMNS       powers of two
//   DEPTH               a power of two
//   A_ALONG, B_ALONG    whether neighbours in that operand's memory are terms
//   TENSORS             whether to multiply as tensors.h does, whose sizes the others must then have
//   WORK_BYTES, OUT_BYTES

#define OWN_PARAMS idx packed;  /* whether a pack of results is one aligned word */

#include "product/product.h"

#define DOWN (GROUP / ACROSS)
#define HEIGHT (DOWN * ROWS)
#define WIDTH (ACROSS * COLUMNS)
#define PACK(span) ((span) * WORK_BYTES > 16 ? 16 / WORK_BYTES : (span))

#if TENSORS
#include "product/tensors.h"
#else
#define STAGES 1
#define PAD (16 / WORK_BYTES)  // keeps packs aligned, and turns the banks from one term to the next
#define ROW_OF(i) (((i) / PACK(ROWS) * DOWN + y) * PACK(ROWS) + (i) % PACK(ROWS))
#define COLUMN_OF(j) ((j) * ACROSS + x * PACK(COLUMNS))
#endif

typedef struct __attribute__((aligned(PACK(ROWS) * WORK_BYTES))) { WORK at[PACK(ROWS)]; } RowPack;
typedef struct __attribute__((aligned(PACK(COLUMNS) * WORK_BYTES))) { WORK at[PACK(COLUMNS)]; } ColumnPack;
typedef struct __attribute__((aligned(PACK(COLUMNS) * OUT_BYTES))) { OUT at[PACK(COLUMNS)]; } OutPack;

// The work-group reads `side` lines of DEPTH terms in LOADS steps. These give the line and the term of step k.
#define LOADS(side) (((side) * DEPTH + GROUP - 1) / GROUP)
#define LINE(side, along, k) ((along) ? me / DEPTH + (k) * GROUP / DEPTH : me % (side) + (k) * GROUP % (side))
#define DEEP(side, along, k) ((along) ? me % DEPTH + (k) * GROUP % DEPTH : me / (side) + (k) * GROUP / (side))
#define FOR_EACH_LOAD(side, along)                                                                   \
    UNROLL for (int k = 0; k < LOADS(side); k++)                                                     \
        for (int line = LINE(side, along, k), deep = DEEP(side, along, k), once = 1; once; once = 0) \
            if ((side) * DEPTH >= GROUP || me < (side) * DEPTH)

// Past the last term both factors are zero.
#define READ_NEXT(left)                                                                                       \
    FOR_EACH_LOAD(HEIGHT, A_ALONG)                                                                            \
        next_a[k] = line < rows && deep < (left) ? a[line * p.a_row + deep * p.a_term] : (A)0;                \
    FOR_EACH_LOAD(WIDTH, B_ALONG)                                                                             \
        next_b[k] = line < columns && deep < (left) ? b[line * p.b_column + deep * p.b_term] : (B)0;
#define STAGE_NEXT(stage)                                                            \
    FOR_EACH_LOAD(HEIGHT, A_ALONG) tile_a[(stage) + deep][line] = from_a(next_a[k]); \
    FOR_EACH_LOAD(WIDTH, B_ALONG) tile_b[(stage) + deep][line] = from_b(next_b[k]);
#define ADVANCE()          \
    left -= DEPTH;         \
    a += DEPTH * p.a_term; \
    b += DEPTH * p.b_term; \
    READ_NEXT(left)

KERNEL product_tiles(PARAMS, TABLE(Axis) tasks, OPERAND(a), OPERAND(b), OPERAND(out) FUSED_ARGUMENTS)
{
    local WORK tile_a[STAGES * DEPTH][HEIGHT + PAD] __attribute__((aligned(16)));
    local WORK tile_b[STAGES * DEPTH][WIDTH + PAD] __attribute__((aligned(16)));
    OPEN_FUSED(a, out)
    const Point task = locate(tasks, get_group_id(0));
    const uint me = get_local_id(0);
    const int x = me % ACROSS, y = me / ACROSS;
    const int rows = min((idx)HEIGHT, p.rows - task.at[ROW]);
    const int columns = min((idx)WIDTH, p.columns - task.at[COLUMN]);
    global const A *a = FIRST(A, a) + task.at[IN_A];
    global const B *b = FIRST(B, b) + task.at[IN_B];

    WORK sums[ROWS][COLUMNS];
    UNROLL for (int i = 0; i < ROWS; i++)
        UNROLL for (int j = 0; j < COLUMNS; j++) sums[i][j] = 0;
    A next_a[LOADS(HEIGHT)];
    B next_b[LOADS(WIDTH)];
    idx left = min(p.piece, p.terms - task.at[TERM]);
    READ_NEXT(left)

#if TENSORS
    // Each half of the terms is read from local memory while the other is multiplied. The requests to global memory
    // come before both halves: between them, the product took a third longer.
    STAGE_NEXT(0)
    ADVANCE()
    barrier(CLK_LOCAL_MEM_FENCE);
    Factors early = factors_at(tile_a[0], tile_b[0], me);
    for (int stage = 0; left > -DEPTH;) {
        const Factors late = factors_at(tile_a[stage + 4], tile_b[stage + 4], me);
        stage ^= DEPTH;
        STAGE_NEXT(stage)
        ADVANCE()
        add_products(sums, early);
        barrier(CLK_LOCAL_MEM_FENCE);
        early = factors_at(tile_a[stage], tile_b[stage], me);
        add_products(sums, late);
    }
#else
    do {
        STAGE_NEXT(0)
        barrier(CLK_LOCAL_MEM_FENCE);
        ADVANCE()
        UNROLL for (int deep = 0; deep < DEPTH; deep++) {
            RowPack of_rows[ROWS / PACK(ROWS)];
            ColumnPack of_columns[COLUMNS / PACK(COLUMNS)];
            UNROLL for (int i = 0; i < ROWS / PACK(ROWS); i++)
                of_rows[i] = ((local const RowPack *)tile_a[deep])[i * DOWN + y];
            UNROLL for (int j = 0; j < COLUMNS / PACK(COLUMNS); j++)
                of_columns[j] = ((local const ColumnPack *)tile_b[deep])[j * ACROSS + x];
            UNROLL for (int i = 0; i < ROWS; i++)
                UNROLL for (int j = 0; j < COLUMNS; j++)
                    sums[i][j] = with_product(
                        sums[i][j], of_rows[i / PACK(ROWS)].at[i % PACK(ROWS)],
                        of_columns[j / PACK(COLUMNS)].at[j % PACK(COLUMNS)]);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    } while (left > 0);
#endif

    UNROLL_PUTS for (int i = 0; i < ROWS; i++) {
        const int row = ROW_OF(i);
        UNROLL for (int j = 0; j < COLUMNS; j += PACK(COLUMNS)) {
            const int column = COLUMN_OF(j);
            if (row >= rows || column >= columns) continue;
            global OUT *to = FIRST(OUT, out) + task.at[IN_OUT] + row * p.out_row + column * p.out_column;
            OutPack pack;
#ifdef EPILOGUE
            UNROLL for (int k = 0; k < PACK(COLUMNS); k++) pack.at[k] = to_out(sums[0][j + k]);
            PUT_LANES(to, p.out_column, min(PACK(COLUMNS), columns - column), pack.at);
#else
            UNROLL for (int k = 0; k < PACK(COLUMNS); k++) pack.at[k] = to_out(sums[i][j + k]);
            if (p.packed && column + PACK(COLUMNS) <= columns)
                *(global OutPack *)to = pack;
            else
                UNROLL for (int k = 0; k < PACK(COLUMNS); k++)
                    if (column + k < columns) to[k * p.out_column] = pack.at[k];
#endif
        }
#ifdef EPILOGUE  // the rows move up, since an array that a loop indexes would not stay in registers
        UNROLL for (int k = 1; k < ROWS; k++)
            UNROLL for (int j = 0; j < COLUMNS; j++) sums[k - 1][j] = sums[k][j];
#endif
    }
}
