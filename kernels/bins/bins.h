// Counting values into bins. The counts are kept in several rows, which a reduction adds up afterwards.

#include "common.h"
#include "elements.h"

typedef struct {
    idx workers;
    idx size;          // values
    idx start, reach;  // worker k takes values from k * start, for this far ...
    idx step;          // ... in steps of this
    idx bins, rows;
    idx value_stride, weight_stride, edge_stride;
} Params;
