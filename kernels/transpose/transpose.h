// A transposition has an axis x that is contiguous in the source, and an axis y that is contiguous in the
// target. A task is one tile of those two axes.

#define AT_IN 0
#define AT_OUT 1
#define AT_X 2
#define AT_Y 3

#include "common.h"

typedef struct {
    idx size_x, size_y;
    idx tile_x;
    Divisor tile_y;
    idx halo;          // how far before its own stretch of y a tile reads
    idx grain;         // elements to which the target's runs are aligned, a power of two
    idx in_stride;     // along y
    idx out_stride;    // along x
    idx pitch;         // along y, in local memory
    Divisor in_words;  // that may cover one run of the source
    idx out_words;     // and one of the target
    idx team_log;      // 2^team_log work-items share the words of one gang of runs
    idx last;          // offset of the last element of the source
} Params;
