// The geometry of images in buffers of their own: a job for each, which primitives/crop/jobs.py writes.
//
// Macros
//   SOURCES(X)  X(k) for each buffer after the first
//   LISTED      whether the weights are those of tables.h

typedef struct {
    long n, stride, m, out_stride, begin, end;
#if LISTED
    long starts, weights, width;
#else
    long length, start, unused;  // of the whole resized axis, and where that lies in the result
#endif
} JobLine;

typedef struct {
    long buffer, in, out, channel_stride, channel_out_stride;
    JobLine y, x;
} Job;

#define DECLARE_SOURCE(k) , OPERAND(source##k)
#define CHOOSE_SOURCE(k) jobs[tile.image].buffer == k ? FIRST(IN, source##k) :

#define GEOMETRY_TABLES , TABLE(Job) jobs, TABLE(idx) starts, TABLE(REAL) weights
#define GEOMETRY_ARGUMENTS SOURCES(DECLARE_SOURCE)
#define IMAGE_OF(number)                                                                                     \
    image_in_job(p, jobs + (number), SOURCES(CHOOSE_SOURCE) FIRST(IN, in), FIRST(OUT, out), starts, weights)

INLINE Line line_of(const Params p, ENTRIES(JobLine) job, ENTRIES(idx) starts, ENTRIES(REAL) weights)
{
    const Extent axis = {job->n, job->stride, job->m, job->out_stride, job->begin, job->end};
#if LISTED
    return (Line){axis, {starts + job->starts, weights + job->weights, job->width}};
#else
    return (Line){axis, ruler_of(p, exact(0), exact(job->n), job->length, -job->start, 1)};
#endif
}

INLINE Image image_in_job(const Params p, ENTRIES(Job) job, global const IN *in, global OUT *out, ENTRIES(idx) starts,
                          ENTRIES(REAL) weights)
{
    return (Image){
        in + job->in, out + job->out, job->channel_stride, job->channel_out_stride,
        line_of(p, &job->y, starts, weights), line_of(p, &job->x, starts, weights),
    };
}
