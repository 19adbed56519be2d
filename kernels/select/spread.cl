// Partitions lines around their pivots, which are in order. The elements below, equal to, between and above them are
// classes, each of which keeps its order. A work-group takes a piece of a line: in a first
// launch it counts, and in a second it moves its elements to where the counts of all pieces say.
//
// Macros
//   MOVES      whether this is the second launch
//   PIVOTS     1 or 2
//   POSITIONS  whether the result is where each element was, or else the element

#define OWN_PARAMS idx piece, pieces;

#include "select/select.h"

#define CLASSES (2 * PIVOTS + 1)
#define FLIP VALUE(WORD, p.flip)

#if POSITIONS
typedef long Result;
#define RESULT(at) (at)
#else
typedef Element Result;
#define RESULT(at) line[at]
#endif

// What a piece knows. `ends[c]` is how many of its elements have a class up to c, or where the next of class c goes.
typedef struct { Key pivots[PIVOTS]; idx first, end, ends[CLASSES]; } Piece;

// Whether the class is at most c. Equal pivots have nothing between them.
#define IS_UP_TO(c, keys)                                                      \
    ((c) % 2 ? (keys) <= piece->pivots[(c) / 2]                                \
     : (c)   ? ((keys) < piece->pivots[(c) / 2]) | ((keys) == piece->pivots[0]) \
             : (keys) < piece->pivots[0])

INLINE int class_of(const Params p, const Piece *piece, const Element x)
{
    const Key key = key_of(x, FLIP);
    int own = CLASSES - 1;
    UNROLL for (int c = 0; c < CLASSES - 1; c++) own -= IS_UP_TO(c, key);
    return own;
}

#if GROUP == 1
#define TOTAL(x) (x)
#define KEYS_OF(at) KEYS(LANES, TO(WORD, LANES, VLOAD(LANES)(0, line + (at))), FLIP)

INLINE void count_classes(const Params p, Piece *piece, global const Element *line)
{
    Keys counts[CLASSES - 1];
    UNROLL for (int c = 0; c < CLASSES - 1; c++) counts[c] = 0;
    idx at = piece->first;
    for (; at + LANES <= piece->end; at += LANES) {
        const Keys keys = KEYS_OF(at);
        UNROLL for (int c = 0; c < CLASSES - 1; c++) counts[c] = TALLIED(counts[c], IS_UP_TO(c, keys));
    }
    UNROLL for (int c = 0; c < CLASSES - 1; c++) piece->ends[c] = TALLY(counts[c]);
    for (; at < piece->end; at++)
        UNROLL for (int c = 0; c < CLASSES - 1; c++) piece->ends[c] += class_of(p, piece, line[at]) <= c;
}

// Each class of a block is a mask, whose bits are walked.
INLINE void move_classes(const Params p, Piece *piece, global const Element *line, global Result *out)
{
    idx at = piece->first;
    for (; at + BLOCK <= piece->end; at += BLOCK) {
        Keys keys[BLOCK / LANES];
        UNROLL for (int k = 0; k < BLOCK / LANES; k++) keys[k] = KEYS_OF(at + k * LANES);
        ulong masks[CLASSES], taken = 0;
        UNROLL for (int c = 0; c < CLASSES - 1; c++) {
            Flags halves[2] = {(Flags)0, (Flags)0};
            UNROLL for (int k = 0; k < BLOCK / LANES; k++)
                halves[k * LANES / 32] |= TO(int, LANES, IS_UP_TO(c, keys[k])) ? lane_bits(k) : (Flags)0;
            masks[c] = mask_of(halves);
        }
        masks[CLASSES - 1] = ULONG_MAX;
        UNROLL for (int c = 0; c < CLASSES; c++) {
            global Result *to = out + piece->ends[c];
            for (ulong left = masks[c] ^ taken; left; left &= left - 1) *to++ = RESULT((long)at + lowest_bit(left));
            piece->ends[c] = to - out;
            taken = masks[c];
        }
    }
    for (; at < piece->end; at++) {
        const int own = class_of(p, piece, line[at]);
        UNROLL for (int c = 0; c < CLASSES; c++) if (c == own) out[piece->ends[c]++] = RESULT(at);
    }
}
#else
#define ITEMS 12  // of a tile for each work-item: an odd number of words, which do not share banks
#define TILE (GROUP * ITEMS)
#define FIELD 12  // bits for the count of a class in a tile, which allow 256 work-items
#define IN_FIELD(counts, c) (int)((counts) >> (c) * FIELD & ((1 << FIELD) - 1))
#define TOTAL(x) scanned(&room, x).total

typedef struct {
    ulong own[GROUP], blocks[(GROUP + 15) / 16];
    union { uchar at[TILE]; uint words[TILE / 4]; } classes;
    ushort order[TILE];
} Room;
typedef struct { ulong before, total; } Scanned;

INLINE Scanned scanned(local Room *room, const ulong x)
{
    Scanned sums = {0, 0};
    room->own[ME] = x;
    SYNC();
    UNROLL for (int k = 0; k < 15; k++) sums.before += k < ME % 16 ? room->own[ME / 16 * 16 + k] : 0;
    if (ME % 16 == 15 || ME == GROUP - 1) room->blocks[ME / 16] = sums.before + x;
    SYNC();
    UNROLL for (int k = 0; k < (GROUP + 15) / 16; k++) {
        sums.before += k < ME / 16 ? room->blocks[k] : 0;
        sums.total += room->blocks[k];
    }
    return sums;
}

INLINE void count_classes(const Params p, Piece *piece, global const Element *line)
{
    UNROLL for (int c = 0; c < CLASSES - 1; c++) piece->ends[c] = 0;
#pragma unroll 8
    for (idx at = piece->first + ME; at < piece->end; at += GROUP) {
        const int own = class_of(p, piece, line[at]);
        UNROLL for (int c = 0; c < CLASSES - 1; c++) piece->ends[c] += own <= c;
    }
}

// A tile's positions are put in order in local memory, so that neighbours write neighbours.
INLINE void move_classes(const Params p, Piece *piece, global const Element *line, global Result *out, local Room *room)
{
    for (idx first = piece->first; first < piece->end; first += TILE) {
        const int size = min((idx)TILE, piece->end - first);
        Element loaded[ITEMS];
        UNROLL for (int k = 0; k < ITEMS; k++) loaded[k] = line[first + min(k * GROUP + ME, size - 1)];
        UNROLL for (int k = 0; k < ITEMS; k++)  // those past the end come last
            room->classes.at[k * GROUP + ME] = k * GROUP + ME < size ? class_of(p, piece, loaded[k]) : CLASSES - 1;
        SYNC();
        uint words[ITEMS / 4];
        ulong counts = 0;
        UNROLL for (int k = 0; k < ITEMS / 4; k++) words[k] = room->classes.words[ME * (ITEMS / 4) + k];
#define OWN_CLASS(k) (words[(k) / 4] >> (k) % 4 * 8 & 255)
        UNROLL for (int k = 0; k < ITEMS; k++) counts += 1ul << OWN_CLASS(k) * FIELD;
        const Scanned sums = scanned(room, counts);
        ulong starts = 0;
        UNROLL for (int c = 1; c < CLASSES; c++) starts += sums.total << c * FIELD;
        ulong next = starts + sums.before;
        UNROLL for (int k = 0; k < ITEMS; k++) {
            room->order[IN_FIELD(next, OWN_CLASS(k))] = ME * ITEMS + k;
            next += 1ul << OWN_CLASS(k) * FIELD;
        }
        SYNC();
        UNROLL for (int k = 0; k < ITEMS; k++) {
            const int at = k * GROUP + ME;
            idx start = piece->ends[0];
            UNROLL for (int c = 1; c < CLASSES; c++)
                start = at >= IN_FIELD(starts, c) ? piece->ends[c] - IN_FIELD(starts, c) : start;
            if (at < size) out[start + at] = RESULT(first + room->order[at]);
        }
        UNROLL for (int c = 0; c < CLASSES; c++) piece->ends[c] += IN_FIELD(sums.total, c);
    }
}
#endif

KERNEL select_spread(const Params p, TABLE(Axis) lines, OPERAND(in), OPERAND(pivots), OPERAND(counts), OPERAND(out))
{
#if GROUP > 1
    local Room room;
#endif
    FOR_EACH_TASK(task, p) {
        idx number = task;
        const idx which = fast_divmod(&number, p.lines);
        const Point origin = locate(lines, which);
        global const Element *line = FIRST(Element, in) + origin.at[IN];
        global uint *counts = FIRST(uint, counts) + which * p.pieces * CLASSES;
        Piece piece;
        UNROLL for (int k = 0; k < PIVOTS; k++)
            piece.pivots[k] = key_of(FIRST(Element, pivots)[origin.at[PLACES] + k * p.place_stride], FLIP);
        piece.first = number * p.piece;
        piece.end = min(piece.first + p.piece, p.length);

#if MOVES
        // A class starts after the lower ones of all pieces, and after its own in the pieces before this one.
        UNROLL for (int c = 0; c < CLASSES; c++) {
            idx start = 0;
            for (idx k = ME; k < p.pieces; k += GROUP)
                start += k < number ? counts[k * CLASSES + c] : c ? counts[k * CLASSES + c - 1] : 0;
            piece.ends[c] = TOTAL(start);
        }
#if GROUP == 1
        move_classes(p, &piece, line, FIRST(Result, out) + origin.at[OUT]);
#else
        move_classes(p, &piece, line, FIRST(Result, out) + origin.at[OUT], &room);
#endif
#else
        count_classes(p, &piece, line);
        UNROLL for (int c = 0; c < CLASSES - 1; c++) {
            const uint count = TOTAL(piece.ends[c]);
            if (ME == 0) counts[number * CLASSES + c] = count;
        }
        if (ME == 0) counts[number * CLASSES + CLASSES - 1] = piece.end - piece.first;
#endif
    }
}
