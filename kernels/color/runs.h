// How a CPU's kernel reads stretches of rows, if its prologue may convert colours. Those are converted into a
// Run, a pixel at a time instead of an element at a time, and stay there for the next use.
//
// KEEP_RUNS declares some. READ_ROW prepares so many vectors from `at` on, of which ROW_LANES then gives number v.
//
// Macros
//   CAPACITY, LANES  the most elements in a stretch, and those in a vector
//   READ_LANES       the kernel's own read of a vector

#ifdef CONVERTED
#define KEPT_RUNS (32 / INTO_SIZE)  // enough for the taps of a shrink by 8
#define KEEP_RUNS(runs, n) \
    Run runs[n];           \
    for (int k = 0; k < n; k++) runs[k].index = -1;
#define READ_ROW(run, at, vectors)                  \
    const idx row_index = INPUT_INDEX(p.fused, at); \
    const INTO_TYPE *converted = converted_run(p.fused, row_index, (vectors) * LANES, run);
#define ROW_LANES(at, v) CAT(prologue_of, LANES)(p.fused, row_index + (v) * LANES, 1, LANES, VLOAD(LANES)(v, converted))

typedef struct {
    idx index, count;
    INTO_TYPE room[CAPACITY + (3 * FUSED_LANES + 2) * CONVERTED_STEP];
} Run;

// Converts `count` elements from `index` on, unless the run has them, and gives where they begin in it.
INLINE const INTO_TYPE *converted_run(const Fused h, const idx index, const idx count, Run *run)
{
    const int skipped = (uidx)index % (2 * CONVERTED_STEP);  // to begin at an even pixel
    INTO_TYPE *first = run->room + FUSED_LANES * CONVERTED_STEP;
    if (run->index == index && run->count == count) return first + skipped;
    run->index = index, run->count = count;
    for (idx done = 0; done < skipped + count;) {
        const Sample s = sample_of(h, index - skipped + done);
        const idx width = s.geometry.width;
        const idx end = min(width, s.x + (skipped + count - done + CONVERTED_STEP - 1) / CONVERTED_STEP);
#pragma unroll 1
        for (idx next = s.x; width >= FUSED_LANES && next < end; next += FUSED_LANES) {
            const idx x = min(next, width - FUSED_LANES);
            VEC(INTO_TYPE, FUSED_LANES) elements[4];
            UNROLL for (int place = 0; place < (FROM_STORAGE == STORED_SEMIPLANAR ? 2 : 1); place++)
                PREFETCH(s.image + sample_at(FROM_STORAGE, s.geometry, s.y + 2, x, place));
            CAT(converted_pixels, FUSED_LANES)(s, x, 2, elements);
            UNROLL for (int k = 0; k < CONVERTED_STEP; k++)
                VSTORE(FUSED_LANES)(elements[k], k, first + (done + (x - s.x) * CONVERTED_STEP));
        }
#pragma unroll 1
        for (idx x = s.x; width < FUSED_LANES && x < end; x++)
            converted_pixels1(s, x, 1, first + (done + (x - s.x) * CONVERTED_STEP));
        done += (end - s.x) * CONVERTED_STEP;
    }
    return first + skipped;
}
#else
#define KEEP_RUNS(runs, n) Run *runs = 0;
#define READ_ROW(run, at, vectors)
#define ROW_LANES(at, v) READ_LANES((at) + (v) * LANES)

typedef char Run;
#endif
