// Finding a value's bin among rising edges, of which the last closes its bin.
//
// Macros
//   EDGE        the type in which they are compared
//   EDGE_AT(k)  an edge as that, from `edges` and `p`

// Negative if it has none. It first tries the bin that equal widths would give.
INLINE idx bin_between(const Params p, global const uchar *edges, const idx bins, const EDGE x)
{
    const EDGE low = EDGE_AT(0), high = EDGE_AT(bins);
    if (!(x >= low && x <= high)) return -1;
    const float share = native_divide((float)x - (float)low, (float)high - (float)low);
    const idx guess = min((idx)((share >= 0 && share <= 1 ? share : 0) * bins), bins - 1);
    if ((EDGE_AT(guess) <= x) & (x < EDGE_AT(guess + 1))) return guess;
    idx bin = 0;
    for (idx left = bins; left > 1; left -= left / 2)
        bin += EDGE_AT(bin + left / 2) <= x ? left / 2 : 0;
    return bin;
}
