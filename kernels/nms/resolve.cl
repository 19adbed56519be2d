// Decides which boxes of a block are kept, from the masks of overlaps.cl. One work-group takes GROUP boxes at a
// time. A box is kept if no kept one is in its mask, and among those GROUP that rule is applied until nothing
// changes: each round settles at least one more, and most scenes need a few.
//
// Macros: those of nms.h, and
//   BLOCK  the most boxes

#define OWN_PARAMS idx pitch;
#include "nms/nms.h"

#define NEAR ((GROUP + 31) / 32)  // words that hold the boxes of one turn
#define WORDS (BLOCK / 32 + NEAR)

KERNEL nms_resolve(NMS_ARGUMENTS, OPERAND(masks))
{
    local uint kept[WORDS];
    local int last_change;
    const int item = get_local_id(0);
    global long *result = FIRST(long, result);
    idx total = KEPT_SO_FAR;
    int round = 0;
    for (int w = item; w < WORDS; w += GROUP) kept[w] = 0;
    if (item == 0) last_change = 0;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

    for (idx top = 0; top < p.size; top += GROUP) {
        const idx row = top + item, word = row / 32, settled = top / 32;
        global const uint *mask = FIRST(uint, masks) + row;
        uint beaten = row >= p.size || (p.first && FIRST(uint, dropped)[row]), near[NEAR];
        if (row < p.size && p.first + p.size < p.count) FIRST(uint, dropped)[row] = 0;
        const idx own = INDEX_AT(p.first + min(row, p.size - 1));
        UNROLL for (int w = 0; w < NEAR; w++) near[w] = !beaten && settled + w <= word ? mask[(settled + w) * p.pitch] : 0;
        if (!beaten) {
#pragma unroll 16
            for (idx w = 0; w < settled; w++) beaten |= mask[w * p.pitch] & kept[w];
        }

        bool is_kept = false;
        do {
            uint rivals = beaten;
            UNROLL for (int w = 0; w < NEAR; w++) rivals |= near[w] & kept[settled + w];
            round++;
            barrier(CLK_LOCAL_MEM_FENCE);
            if (is_kept != !rivals) {
                is_kept = !rivals;
                atomic_xor(kept + word, 1u << row % 32);
                atomic_xchg(&last_change, round);
            }
            barrier(CLK_LOCAL_MEM_FENCE);
        } while (last_change == round);

        idx place = total;
        UNROLL for (int w = 0; w < NEAR; w++) {
            const uint bits = kept[settled + w] & ~0u << top % 32;
            place += popcount(settled + w < word ? bits : settled + w == word ? bits & ~(~0u << row % 32) : 0);
            total += popcount(bits);
        }
        if (is_kept) result[place] = own;
    }
    if (item == 0) result[p.count] = total;
}
