/* Threads take the job's items in order. One that finds none left stays until all are done, and
 * takes pieces of the loops that the others offer meanwhile. */
#include "base/parallel.h"

#include "base/arena.h"

#include <assert.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>

enum { STACK_BYTES = 16 << 20 };

typedef struct {
    ParallelTask *task;
    void *context;
    size_t count;
    atomic_size_t next;
    int helpers; /* that are in it, if it is on offer */
} Loop;

typedef struct ParallelJob ParallelJob;

typedef struct {
    ParallelJob *job;
    int index;
    pthread_t thread;
    Loop *offer;
} PoolThread;

struct ParallelJob {
    Loop items;
    PoolThread *workers;
    int threads;
    /* The lock guards the rest, and the workers' offers. */
    pthread_mutex_t lock;
    pthread_cond_t change;
    int started;
    size_t done;
};

static _Thread_local PoolThread *self;

int parallel_cores(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

/* Returns how many items it ran. */
static size_t run_loop(Loop *loop, int worker)
{
    size_t ran = 0;
    for (size_t item = loop->next++; item < loop->count; item = loop->next++, ran++)
        loop->task(loop->context, item, worker);
    return ran;
}

static Loop *find_offer(const ParallelJob *job)
{
    for (const PoolThread *other = job->workers; other < job->workers + job->started; other++)
        if (other->offer && other->offer->next < other->offer->count)
            return other->offer;
    return NULL;
}

/* With the lock held. */
static void help_until_done(ParallelJob *job, int worker)
{
    while (job->done < job->items.count) {
        Loop *offer = find_offer(job);
        if (!offer) {
            pthread_cond_wait(&job->change, &job->lock);
            continue;
        }
        offer->helpers++;
        pthread_mutex_unlock(&job->lock);
        run_loop(offer, worker);
        pthread_mutex_lock(&job->lock);
        offer->helpers--;
        pthread_cond_broadcast(&job->change);
    }
}

static void *work(void *argument)
{
    PoolThread *outer = self, *worker = self = argument;
    ParallelJob *job = worker->job;
    size_t ran = run_loop(&job->items, worker->index);
    pthread_mutex_lock(&job->lock);
    job->done += ran;
    if (job->done == job->items.count)
        pthread_cond_broadcast(&job->change);
    help_until_done(job, worker->index);
    pthread_mutex_unlock(&job->lock);
    self = outer;
    return NULL;
}

/* With the lock held. If a thread cannot start, those that did take its items. */
static void start_threads(ParallelJob *job, size_t wanted)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    for (; job->started < job->threads && (size_t)job->started < wanted; job->started++) {
        PoolThread *worker = &job->workers[job->started];
        *worker = (PoolThread){job, job->started};
        if (pthread_create(&worker->thread, &attributes, work, worker) != 0)
            break;
    }
    pthread_attr_destroy(&attributes);
}

void parallel_for(size_t count, int threads, ParallelTask *task, void *context)
{
    PoolThread *workers = heap_alloc((size_t)threads + 1, sizeof *workers);
    ParallelJob job = {{task, context, count},   workers,     threads, PTHREAD_MUTEX_INITIALIZER,
                       PTHREAD_COND_INITIALIZER, .started = 1};
    workers[0].job = &job;
    pthread_mutex_lock(&job.lock);
    start_threads(&job, count);
    pthread_mutex_unlock(&job.lock);
    work(&workers[0]);
    for (int i = 1; i < job.started; i++)
        pthread_join(workers[i].thread, NULL);
    pthread_cond_destroy(&job.change);
    pthread_mutex_destroy(&job.lock);
    free(workers);
}

void parallel_share(size_t count, ParallelTask *task, void *context)
{
    PoolThread *worker = self;
    assert(worker && !worker->offer);
    ParallelJob *job = worker->job;
    Loop loop = {task, context, count};
    pthread_mutex_lock(&job->lock);
    worker->offer = &loop;
    start_threads(job, job->items.count - 1 + count);
    pthread_cond_broadcast(&job->change);
    pthread_mutex_unlock(&job->lock);

    run_loop(&loop, worker->index);

    pthread_mutex_lock(&job->lock);
    worker->offer = NULL;
    while (loop.helpers > 0)
        pthread_cond_wait(&job->change, &job->lock);
    pthread_mutex_unlock(&job->lock);
}
