// What lies outside an axis, by the names of numpy.pad's modes. core/borders.py numbers them alike.

#define CONSTANT 0
#define EDGE 1
#define WRAP 2
#define SYMMETRIC 3
#define REFLECT 4

// After which the last three repeat, on an axis of more than one element.
INLINE idx period_of(const idx n, const int mode) { return mode == WRAP ? n : 2 * n - 2 * (mode == REFLECT); }

// The element, of n, that is seen at a place; -1 for the constant.
INLINE idx seen_at(idx place, const idx n, const int mode)
{
    if ((uidx)place < (uidx)n) return place;
    if (mode == CONSTANT) return -1;
    if (mode == EDGE || n == 1) return place < 0 ? 0 : n - 1;
    const idx period = period_of(n, mode);
    if (place < -period || place >= period) place %= period;
    if (place < 0) place += period;
    return place < n ? place : period - (mode == SYMMETRIC) - place;
}
