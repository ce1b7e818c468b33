#include "run/lookahead.h"

#include <fcntl.h>
#include <unistd.h>

#include "measure/footprint.h"

/* Where there are seconds to spare, few threads do the same work in less of the cores' time. */
#define LONG_S 2.0

enum {
    UNHURRIED_THREADS = 4
};

/* Each worker opens the supervisor's file anew, since a lock belongs to an opening. */
static assay_block_store open_store(assay_block_store theirs)
{
    char path[64];
    int fd;

    assay_print_to(path, sizeof path, "/proc/%ld/fd/%d", (long)getppid(), theirs.fd);
    fd = theirs.workers ? open(path, O_RDWR | O_CLOEXEC) : -1;
    if (fd >= 0 && fcntl(fd, F_GET_SEALS) < 0) { /* only a memory file has seals */
        close(fd);
        fd = -1;
    }
    return (assay_block_store){ fd, fd < 0 ? 0 : theirs.workers };
}

static assay_planned *plan_request(const assay_message *message, const assay_info *device)
{
    assay_planned *planned = assay_new(1, sizeof *planned);
    assay_message own = *message;

    planned->body = own.body = memcpy(assay_new(own.size, 1), own.body, own.size);
    assay_prepare_read(&own, &planned->prepare, &planned->settings);
    planned->status =
        assay_plan_make(&planned->plan, &planned->prepare.request, device, &planned->err);
    planned->plan.store = open_store(planned->prepare.store);
    return planned;
}

static void *prepare_in_background(void *argument)
{
    assay_planned *planned = argument;

    assay_parallel_limit(planned->threads);
    assay_plan_prepare(&planned->plan);
    return NULL;
}

static void await_background(assay_planned *planned)
{
    if (planned && planned->threads) {
        assay_parallel_lift_limits(true);
        pthread_join(planned->thread, NULL);
        assay_parallel_lift_limits(false);
        planned->threads = 0;
    }
}

/* A quarter of each worker's share of the cores stays free, for the thread that takes samples. */
assay_planned *assay_lookahead_start(const assay_message *message, const assay_info *device,
                                     double sampling_s)
{
    assay_planned *planned = plan_request(message, device);
    unsigned workers = (unsigned)assay_max(planned->prepare.opts.sharers.on_host, 1);

    planned->threads = assay_parallel_cores() / workers * 3 / 4;
    if (sampling_s >= LONG_S)
        planned->threads = (unsigned)assay_min(planned->threads, UNHURRIED_THREADS);
    if (planned->threads && !planned->status && planned->plan.bench->prepare &&
        assay_footprint_workers_fit(workers, planned->plan.host_bytes * 2 * workers) &&
        pthread_create(&planned->thread, NULL, prepare_in_background, planned) == 0)
        return planned;
    planned->threads = 0;
    assay_planned_free(planned);
    return NULL;
}

assay_planned *assay_lookahead_take(assay_planned **ahead, const assay_message *message,
                                    const assay_info *device)
{
    assay_planned *planned = *ahead, *asked = plan_request(message, device);

    await_background(planned);
    if (!planned || planned->plan.bcase != asked->plan.bcase ||
        planned->plan.step != asked->plan.step)
        return asked;
    *ahead = NULL;
    assay_planned_free(asked);
    return planned;
}

void assay_planned_free(assay_planned *planned)
{
    if (!planned)
        return;
    await_background(planned);
    if (planned->plan.store.workers)
        close(planned->plan.store.fd);
    assay_plan_free(&planned->plan);
    assay_settings_free(&planned->settings);
    free(planned->body);
    free(planned);
}
