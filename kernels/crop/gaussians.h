// Taps that slide along an axis, from a row of gaussian.cl. Those that see the constant add nothing.

#define SLIDING

typedef struct { ENTRIES(REAL) weights; idx radius; } Ruler;
typedef struct { SPAN_FIELDS REAL scale; } Span;

INLINE Span span_of(const Params p, const Extent axis, const Ruler ruler, const idx output)
{
    Span span = {output - ruler.radius, 2 * ruler.radius + 1, 0, axis.end == 0, 1};
    if (p.mode == RENORMALIZE && (span.first < 0 || output + ruler.radius >= axis.n)) {
        REAL total = 0;
        for (idx k = max(-span.first, (idx)0); k < min(span.count, axis.n - span.first); k++) total += ruler.weights[k];
        span.scale = 1 / total;
    }
    return span;
}

INLINE REAL tap_weight(const Params p, const Ruler ruler, const Span span, const idx k)
{
    return ruler.weights[k] * span.scale;
}
