// A CPU's writer of whole cache lines. Bytes are held in private memory that is aligned like the target,
// where a store may overrun. Whole lines can then bypass the cache, which saves reading them first.

#define OUTLINE static __attribute__((noinline))  // a call costs little beside a burst, and compiles sooner

#if CLANG_CPU || INTEL_CPU
#define BYPASS(line, to) __builtin_nontemporal_store(line, to)
#define FINISH_BYPASSING() __atomic_thread_fence(__ATOMIC_SEQ_CST)
#else
#define BYPASS(line, to) (*(to) = (line))
#define FINISH_BYPASSING() (void)0
#endif

typedef struct {
    global uchar *to;  // where byte `first` belongs
    int first, end;    // the bytes that are held; those before them in the first line are not ours
} Stream;

// Moves `n` bytes, a power of two, if `size` has that bit.
#define MOVE_BIT(n, space, to, from, size)              \
    if ((size) & n) {                                   \
        typedef struct { uchar byte[n]; } Bytes;        \
        *(space Bytes *)(to) = *(const Bytes *)(from);  \
        to += n, from += n;                             \
    }

// Less than a line.
OUTLINE void write_part(global uchar *to, const uchar *from, const int size)
{
    MOVE_BIT(32, global, to, from, size) MOVE_BIT(16, global, to, from, size)
    MOVE_BIT(8, global, to, from, size) MOVE_BIT(4, global, to, from, size)
    MOVE_BIT(2, global, to, from, size) MOVE_BIT(1, global, to, from, size)
}

// Writes the lines that are complete, and keeps the rest. There must be one.
OUTLINE void flush(Stream *s, uint16 *held, const int bypass)
{
    const int lines = s->end / LINE, first = s->first;
    global uchar *to = s->to;
    if (first) write_part(to, (const uchar *)held + first, LINE - first), to += LINE - first;
    if (bypass) {
#pragma unroll 1
        for (int k = first > 0; k < lines; k++, to += LINE) BYPASS(held[k], (global uint16 *)to);
    } else {
#pragma unroll 1
        for (int k = first > 0; k < lines; k++, to += LINE) {
            PREFETCH(to + 16 * LINE);
            *(global uint16 *)to = held[k];
        }
    }
    held[0] = held[lines];
    *s = (Stream){to, 0, s->end % LINE};
}

// Writes all that is held.
INLINE void drain(Stream *s, uint16 *held, const int bypass)
{
    if (s->end >= LINE) flush(s, held, bypass);
    write_part(s->to, (const uchar *)held + s->first, s->end - s->first);
}

INLINE Stream stream_to(global uchar *to)
{
    const int first = (size_t)to % LINE;
    if (first) PREFETCH(to);
    return (Stream){to, first, first};
}
