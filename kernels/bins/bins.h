// Counting values into bins. The counts are kept in several rows, which a reduction adds up afterwards.

#include "common.h"
#include "elements.h"

typedef struct {
    idx size, share;  // values: in all, and of a work-group
    idx bins, rows;
    idx between_edges, line_bins;  // of those bins
    idx value_stride, edge_stride, line_stride;
} Params;
