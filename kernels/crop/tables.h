// Taps from the host's tables: for each output its first input, and a row of weights that ends with the constant's
// share.

typedef struct { ENTRIES(idx) starts; ENTRIES(REAL) weights; idx width; } Ruler;
typedef struct { SPAN_FIELDS idx row; } Span;

INLINE Span span_of(const Params p, const Extent axis, const Ruler ruler, const idx output)
{
    const idx own = unblank(axis, output), entry = own - axis.begin, row = entry * (ruler.width + 1);
    return (Span){ruler.starts[entry], ruler.width, ruler.weights[row + ruler.width], own != output, row};
}

INLINE REAL tap_weight(const Params p, const Ruler ruler, const Span span, const idx k)
{
    return ruler.weights[span.row + k];
}
