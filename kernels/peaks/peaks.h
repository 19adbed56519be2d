// Local maxima, and the spacing between them. A Point holds a cell's coordinates, so FORMS is the rank.

#include "common.h"

typedef struct {
    idx tasks, tasks_per_group;
    OWN_PARAMS
} Params;

#define EACH_AXIS(axis) UNROLL for (int axis = 0; axis < FORMS; axis++)
