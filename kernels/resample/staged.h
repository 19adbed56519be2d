// Rows of a tile, read into local memory as aligned 16-byte words, whatever the rows' own alignment.
//
// A row lies in local memory at the same place within a word as in global memory. For that, the
// first row is realigned, and the local pitch is the global one modulo 16. All sizes count bytes.

typedef struct {
    long pitch;     // in global memory
    int local_pitch;
    Divisor words;  // the most that a row touches
    int count, bytes;
} Rows;

#define WORDS_IN_FLIGHT 4

#ifdef PROLOGUE
#define STAGED IN
#define READ_WORD(address) as_uint4(READ_RUN(WORD_LANES, (global const IN *)(address)))
#else
#define STAGED uchar
#define READ_WORD(address) (*(address))
#endif

INLINE int skew_of(global const void *p)
{
    return (int)(size_t)p & 15;
}

// Afterwards the byte at `from` is tile[skew_of(from)]. Nothing at or past `end` is read.
INLINE void stage(const Params p, local uchar *tile, global const uchar *from, const Rows rows, global const uchar *end)
{
    const int misalignment = skew_of(from), items = rows.count * rows.words.value;
    if (from + (rows.count - 1) * rows.pitch + rows.words.value * 16 > end) {
        for (int row = 0; row < rows.count; row++, from += rows.pitch)
            for (int at = get_local_id(0) * sizeof(STAGED); at < rows.bytes; at += GROUP * (int)sizeof(STAGED))
                *(local STAGED *)(tile + (misalignment + row * rows.local_pitch + at)) =
                    from + at < end ? READ_ONE((global const STAGED *)(from + at)) : 0;
        return;
    }
#if defined(ASSEMBLY) && !defined(PROLOGUE)  // all words are in flight at once, and in no register
#pragma unroll 2
    for (int item = get_local_id(0); item < items; item += GROUP) {
        idx row = item;
        const int word = fast_divmod(&row, rows.words);
        const uint to = (uint)(size_t)tile + ((misalignment + (int)row * rows.local_pitch) & -16) + word * 16;
        global const uint4 *first = (global const uint4 *)(from - misalignment + ((misalignment + row * rows.pitch) & -16));
        __asm__ volatile("cp.async.cg.shared.global [%0], [%1], 16;" :: "r"(to), "l"(first + word) : "memory");
    }
    __asm__ volatile("cp.async.wait_all;" ::: "memory");
#else
    for (int first = get_local_id(0); first < items; first += WORDS_IN_FLIGHT * GROUP) {
        uint4 words[WORDS_IN_FLIGHT];
        int spots[WORDS_IN_FLIGHT];
        UNROLL for (int k = 0; k < WORDS_IN_FLIGHT; k++) {
            idx row = min(first + k * GROUP, items - 1);
            const int word = fast_divmod(&row, rows.words);
            spots[k] = ((misalignment + (int)row * rows.local_pitch) >> 4) + word;
            words[k] = READ_WORD((global const uint4 *)(from - misalignment + ((misalignment + row * rows.pitch) & -16)) + word);
        }
        UNROLL for (int k = 0; k < WORDS_IN_FLIGHT; k++)
            if (first + k * GROUP < items) ((local uint4 *)tile)[spots[k]] = words[k];
    }
#endif
}

// Asks for the first GROUP cache lines of `count` such rows to be brought into the second level of the cache.
INLINE void ask_for(global const uchar *from, const Rows rows, const int count)
{
#if defined(ASSEMBLY) && !defined(PROLOGUE)
    idx row = get_local_id(0) * 8;
    const int word = fast_divmod(&row, rows.words);
    if (row < count && rows.pitch % 16 == 0)  // with other pitches it costs more than it saves
        __asm__ volatile("prefetch.global.L2 [%0];" :: "l"(from + row * rows.pitch + word * 16));
#endif
}
