// Moves the marked rows on a CPU. Its tasks are pieces, whose bits it takes from the lowest, 64 at a time.
//
// Macros: those of rows.h

#define OWN_PARAMS Divisor width, own_size, later_size; idx sparse_row, sparse_column, dense_row, dense_column;

#include "compact/compact.h"
#include "compact/rows.h"

#if CLANG_CPU || INTEL_CPU
#define LOWEST __builtin_ctzl
#else
#define LOWEST(bits) popcount(((bits) & -(bits)) - 1)
#endif

#define AS_WRITTEN _Pragma("clang loop vectorize(disable) unroll(disable)")
#define IS_PACKED (!GENERAL && !ROWS && ACTION != PROJECT && p.dense_row == 1 && (ACTION == LOCATE || p.sparse_row == 1))
#define WORTH_ASKING 8  // marks among 64, with which most cache lines ahead will be needed

#define RUN_COST (4 + 2 * (int)sizeof(WORD))  // of moving 64 elements at once, in single ones

INLINE void move_64(const Rows rows, const idx element, const idx rank)
{
#if ACTION == LOCATE
    UNROLL for (int k = 0; k < 16; k++) VSTORE(4)((long4)(0, 1, 2, 3) + 4 * k + element, k, rows.dense + rank);
#else
    global uchar *sparse = (global uchar *)(rows.sparse + element), *dense = (global uchar *)(rows.dense + rank);
    typedef struct { uchar bytes[64]; } Line;
    global Line *from = (global Line *)(ACTION == EXTRACT ? sparse : dense);
    global Line *to = (global Line *)(ACTION == EXTRACT ? dense : sparse);
    UNROLL for (int k = 0; k < sizeof(WORD); k++) to[k] = from[k];
#endif
}

KERNEL compact_bits(MOVING)
{
    OPEN_ROWS
    global const uint *counts = FIRST(uint, ledger);
    global const ulong *marks = (global const ulong *)(counts + p.counts);
    const idx piece = get_group_id(0) * p.tasks_per_group;
    const idx end = min((piece + p.tasks_per_group) * p.piece_size, p.size);
    idx rank = 0;
    for (idx k = 0; k < piece; k++) rank += counts[k];
    idx last_rank = rank;
    for (idx k = piece; k < min(piece + p.tasks_per_group, p.tasks); k++) last_rank += counts[k];

    for (idx first = piece * p.piece_size; first < end; first += 64) {
        ulong bits = marks[first / 64];
        if (!bits) continue;
        if (ACTION == PROJECT) UNROLL for (int k = 0; k < 8; k++) PREFETCH(rows.dense + rank + 256 + 8 * k);
        if (IS_PACKED && popcount(bits) >= WORTH_ASKING) {
            UNROLL for (int k = 0; k < sizeof(WORD); k++) {
                if (ACTION != LOCATE) PREFETCH((global uchar *)(rows.sparse + first) + 4096 + 64 * k);
                PREFETCH((global uchar *)(rows.dense + rank) + 2048 + 64 * k);
            }
            if (bits == ULONG_MAX) {
                move_64(rows, first, rank);
                rank += 64;
                continue;
            }
            // A few long runs each move 64 elements, of which later ones overwrite the surplus.
            ulong starts = bits ^ (bits & bits << 1), lasts = bits ^ (bits & bits >> 1);
            const bool has_room = rank + 128 <= last_rank && first + 128 <= p.size;
            if (ACTION != DEPOSIT && has_room && popcount(starts) * RUN_COST <= popcount(bits)) {
                AS_WRITTEN for (; starts; starts &= starts - 1, lasts &= lasts - 1) {
                    move_64(rows, first + LOWEST(starts), rank);
                    rank += LOWEST(lasts) + 1 - LOWEST(starts);
                }
                continue;
            }
        }
        AS_WRITTEN for (; bits; bits &= bits - 1, rank++) {
            const idx element = first + LOWEST(bits);
            AS_WRITTEN for (idx column = 0; column < (ROWS ? p.width.value : 1); column++)
                put(p, rows, element, rank, column, taken(p, rows, element, rank, column));
        }
    }
}
