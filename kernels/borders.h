// What lies outside an axis, by the names of numpy.pad's modes. core/borders.py numbers them alike.

#ifndef BORDERS_H
#define BORDERS_H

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
    // The remainder by shifts, since a GPU's compiler would prepare a division for every caller that never needs it.
    idx rest = place < 0 ? -1 - place : place;
#pragma unroll 1
    while (rest >= period) rest -= period << max((int)(clz(period) - clz(rest)) - 1, 0);
    place = place < 0 ? period - 1 - rest : rest;
    return place < n ? place : period - (mode == SYMMETRIC) - place;
}

#endif
