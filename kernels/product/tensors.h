// The loop of tiles.cl on NVIDIA's float64 tensor cores, which add the terms in order, each with one rounding as `fma`
// does. Eight warps have 64 by 32 results each, and an instruction takes 4 terms of 16 by 8 of them.
//
// The instruction gives the lane 4 * g + t the rows g and g + 8 and the column g of term t, and the sums of those rows
// in the columns 2 * t and 2 * t + 1. Which lines those stand for is free, so they are neighbours in local memory.

#define STAGES 2
#define PAD 4  // turns the banks by a quarter from one term to the next
#define ROW_OF(i) (int)(me / 128 * 64 + (i) / 2 * 16 + me % 32 / 4 * 2 + (i) % 2)
#define COLUMN_OF(j) (int)(me / 32 % 4 * 32 + (j) / 4 * 16 + me % 4 * 4 + (j) % 4)

typedef struct { double2 rows[4], columns[2]; } Factors;

INLINE Factors factors_at(local const double *rows, local const double *columns, const uint me)
{
    Factors x;
    rows += me % 4 * (HEIGHT + PAD) + ROW_OF(0);
    columns += me % 4 * (WIDTH + PAD) + me / 32 % 4 * 32 + me % 32 / 4 * 2;
    UNROLL for (int i = 0; i < 4; i++) x.rows[i] = *(local const double2 *)(rows + 16 * i);
    UNROLL for (int j = 0; j < 2; j++) x.columns[j] = *(local const double2 *)(columns + 16 * j);
    return x;
}

INLINE void add_products(double sums[ROWS][COLUMNS], const Factors x)
{
    UNROLL for (int i = 0; i < 4; i++)
        UNROLL for (int j = 0; j < 4; j++) {
            const int row = 2 * i, column = j / 2 * 4 + j % 2;
            __asm__ volatile(
                "mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
                : "+d"(sums[row][column]), "+d"(sums[row][column + 2]), "+d"(sums[row + 1][column]),
                  "+d"(sums[row + 1][column + 2])
                : "d"(x.rows[i].x), "d"(x.rows[i].y), "d"(j % 2 ? x.columns[j / 2].y : x.columns[j / 2].x));
        }
}
