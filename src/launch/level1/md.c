#include <stdlib.h>

#include "bench/exchange.h"
#include "bench/level1/md_system.h"
#include "common/util.h"
#include "launch/level1/rects.h"

enum {
    STAGED,
    DIRECT
};

/* How a rank that is one of several gets its ghosts. */
typedef struct {
    assay_exchange exchange;
    assay_copier copier;
    assay_copy unpack; /* to the end of the points */
} ghost_path;

/* The list's form is not known yet. */
static int load(assay_job *job, assay_err *err)
{
    if (!job->plan->device->no_local_memory &&
        assay_job_find_own(job, "_staged", &job->tools[STAGED], err))
        return -1;
    return assay_job_find_own(job, "_direct", &job->tools[DIRECT], err);
}

/* Only a rank's own lists tell what it needs, so the ranks ask each other. */
static void add_messages(assay_exchange *exchange, const assay_md_share *share,
                         const assay_team *team, uint64_t point_bytes)
{
    assay_range *wanted = assay_new((size_t)team->count, sizeof *wanted);
    assay_pending *pending = NULL;
    uint64_t ghosts = 0;

    for (int rank = 0; rank < team->count; rank++) {
        if (rank == team->rank)
            continue;
        team->comm->receive(&wanted[rank], sizeof *wanted, rank, ASSAY_TAG_WORK, &pending);
        team->comm->send(&share->runs[rank], sizeof *wanted, rank, ASSAY_TAG_WORK, &pending);
    }
    team->comm->wait(&pending);
    for (int rank = 0; rank < team->count; ghosts += share->runs[rank++].count) {
        assay_mailbox_add(&exchange->out, rank,
                          (wanted[rank].first - share->own.first) * point_bytes,
                          wanted[rank].count * point_bytes);
        assay_mailbox_add(&exchange->in, rank, ghosts * point_bytes,
                          share->runs[rank].count * point_bytes);
    }
    free(wanted);
}

static int set_up(assay_job *job, assay_err *err)
{
    const assay_md_system *system = job->plan->reference;
    uint64_t point_bytes = 4 * assay_type_bytes(job->plan->arrays[ASSAY_MD_POINTS].type);
    uint64_t point_words = point_bytes / sizeof(uint32_t);
    uint64_t words = system->share.ghosts * point_words;
    ghost_path *path;

    if (job->plan->team->count == 1)
        return 0;
    job->state = path = assay_new(1, sizeof *path);
    add_messages(&path->exchange, &system->share, job->plan->team, point_bytes);
    assay_copier_add(&path->copier, &path->unpack,
                     (assay_rect){ .to = (system->share.own.count + 1) * point_words,
                                   .width = words,
                                   .words = words });
    if (assay_copier_set_up(&path->copier, job, err))
        return -1;
    return assay_exchange_set_up(&path->exchange, job, job->arrays[ASSAY_MD_POINTS],
                                 job->arrays[ASSAY_MD_GHOSTS], err);
}

static void release(assay_job *job)
{
    ghost_path *path = job->state;

    if (path)
        assay_exchange_free(&path->exchange);
    free(path);
}

static int find_forces(const assay_job *job, uint64_t atoms, assay_err *err)
{
    const assay_md_system *system = job->plan->reference;
    double limit = system->rule.cutoff * system->rule.cutoff;
    bool staged = system->list.staged;

    /* Without halos, their argument is empty and so ends the list. */
    return assay_job_launch(
        job, &job->tools[staged ? STAGED : DIRECT], atoms,
        ASSAY_ARGS(ASSAY_BUF(job->arrays[ASSAY_MD_FORCE]), ASSAY_BUF(job->arrays[ASSAY_MD_POINTS]),
                   ASSAY_BUF(job->arrays[ASSAY_MD_PACKS]), ASSAY_ARG_U32((uint32_t)atoms),
                   ASSAY_ARG_U32(assay_md_list_packs(&system->list)),
                   system->rule.single ? ASSAY_ARG_F32((float)limit) : ASSAY_ARG_F64(limit),
                   ASSAY_BUF(staged ? job->arrays[ASSAY_MD_HALOS] : NULL)),
        err);
}

static int enqueue(assay_job *job, assay_range range, assay_err *err)
{
    ghost_path *path = job->state;

    if (!path)
        return find_forces(job, range.count, err);
    if (assay_exchange_start(&path->exchange, err) || assay_exchange_finish(&path->exchange, err) ||
        assay_copier_run(&path->copier, job, path->unpack, job->arrays[ASSAY_MD_POINTS],
                         job->arrays[ASSAY_MD_GHOSTS], err) ||
        find_forces(job, range.count, err))
        return -1;
    return assay_exchange_account(&path->exchange, err);
}

const assay_launcher assay_md_launcher = {
    .load = load, .set_up = set_up, .enqueue = enqueue, .release = release
};
