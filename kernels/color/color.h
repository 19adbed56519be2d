// The arguments of a conversion.

#include "common.h"
#include "elements.h"
#include FUSED

typedef struct {
    idx tasks, tasks_per_group;
    Divisor stretches;  // tasks along a row
    Divisor bands;      // sets of ROWS rows in an image
    idx reach;          // pixels of a row in a task
    idx width, height;
    idx in_x, in_y, in_channel;  // strides
    idx out_x, out_y, out_channel;
    FUSED_PARAMS
} Params;
DEFINE_GIVEN
