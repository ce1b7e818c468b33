#include "run/worker.h"

#include <fcntl.h>
#include <glob.h>
#include <malloc.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "bench/level0/burn/burn.h"
#include "common/module.h"
#include "common/parallel.h"
#include "common/subprocess.h"
#include "common/surroundings.h"
#include "common/util.h"
#include "device/inventory.h"
#include "monitor/infiniband.h"
#include "monitor/survey.h"
#include "run/lookahead.h"
#include "run/node_worker.h"

#define HEARTBEAT_S 0.1
#define LINK_LOAD_S 0.2 /* of copies, by when a card has raised the speed of its idle link */

struct worker {
    assay_channel channel;
    const char *backend_name;
    const struct assay_backend *backend;
    assay_info info;
    assay_dev *dev;
    assay_staging staging;
    assay_planned *ahead; /* the next result, if work on it has begun */
    double heartbeat_s;   /* when the last was sent */
};

static bool has_opencl_driver(void)
{
    const char *directory = getenv("OCL_ICD_VENDORS");
    char *pattern = assay_format("%s/*.icd", directory ? directory : "/etc/OpenCL/vendors");
    glob_t files = { 0 };
    bool found = glob(pattern, 0, NULL, &files) == 0;

    globfree(&files);
    free(pattern);
    return found;
}

void assay_worker_list(const assay_channel *channel, const char *backend_name)
{
    const struct assay_backend *backend;
    assay_info *devices = NULL;
    assay_err err = { 0 };
    assay_listing *reply;
    size_t count = 0, size;

    if (!(backend = assay_module_load(ASSAY_MODULE_BACKEND, backend_name, &err)) ||
        backend->list(&devices, &count, &err))
        count = 0;
    if (backend && err.kind == ASSAY_ERR_ABSENT && assay_equal(backend_name, "opencl")) {
        /* OpenCL's loader and its drivers answer a shortage with an empty list. */
        assay_err shortage = {
            .text = "OpenCL lists no device; allow it more, or choose another --backend"
        };

        if (has_opencl_driver() && assay_blame_surroundings(&shortage, backend_name))
            err = shortage;
    } else if (*err.text) {
        assay_blame_surroundings(&err, backend_name);
    }
    size = sizeof *reply + count * sizeof *devices;
    reply = assay_new(1, size);
    *reply = (assay_listing){ err, count };
    for (size_t i = 0; i < count; i++)
        reply->devices[i] = devices[i];
    assay_channel_send(channel, ASSAY_MSG_DEVICES, reply, size);
    free(reply);
    free(devices);
}

/* Keeps to the allowed cores nearest the card, so that pinned memory lies on its side of the host.
 */
static void move_near(const assay_info *device)
{
    cpu_set_t near = assay_cores_near(ASSAY_PCI_DIRECTORY, device->pci), allowed;

    if (sched_getaffinity(0, sizeof allowed, &allowed))
        return;
    CPU_AND(&near, &near, &allowed);
    if (CPU_COUNT(&near))
        sched_setaffinity(0, sizeof near, &near);
}

static void serve_open(struct worker *worker, const assay_message *message)
{
    assay_err err = { 0 };

    worker->info = *(const assay_info *)message->body;
    move_near(&worker->info);
    assay_parallel_keep_cores();
    if (assay_device_open(worker->backend_name, &worker->info, &worker->backend, &worker->dev,
                          &err)) {
        assay_blame_surroundings(&err, worker->backend_name);
        assay_channel_send(&worker->channel, ASSAY_MSG_FAILED, &err, sizeof err);
    } else {
        assay_channel_send(&worker->channel, ASSAY_MSG_READY, NULL, 0);
    }
}

/* Tells the supervisor how far the result is, and waits to be let go on. */
static bool wait_for_go(struct worker *worker, assay_message_type reached, double sampling_s)
{
    assay_message go;

    assay_channel_send(&worker->channel, reached, NULL, 0);
    if (assay_channel_receive(&worker->channel, true, &go) < 0)
        return false;
    if (go.size) {
        assay_planned_free(worker->ahead); /* which was never asked for */
        worker->ahead = assay_lookahead_start(&go, &worker->info, sampling_s);
    }
    free(go.body);
    return true;
}

static int open_peer(struct worker *worker, const assay_prepare_msg *prepare, assay_job *job,
                     assay_err *err)
{
    if (prepare->peer &&
        assay_device_open(worker->backend_name, prepare->peer, &worker->backend, &job->peer, err))
        return assay_fail_in(err, "the peer");
    return 0;
}

/* Shows the supervisor that the device still finishes samples. */
static void send_heartbeat(void *context)
{
    struct worker *worker = context;
    double now_s = assay_now_s();

    if (now_s - worker->heartbeat_s < HEARTBEAT_S)
        return;
    worker->heartbeat_s = now_s;
    assay_channel_send(&worker->channel, ASSAY_MSG_HEARTBEAT, NULL, 0);
}

static assay_result_msg *error_result(const struct worker *worker, assay_plan *plan, assay_err *err)
{
    assay_blame_surroundings(err, worker->backend_name);
    return assay_make_error_result(&plan->arena, plan, err);
}

/* Returns the speeds of the PCIe links that the samples have just loaded; none if they have not. */
static assay_pcie_speeds read_loaded_links(const assay_measurement *measurement)
{
    assay_plan *plan = measurement->job.plan;

    if (plan->bcase->peak != ASSAY_PEAK_BUS ||
        assay_now_s() - measurement->sampler.busy_s < LINK_LOAD_S)
        return (assay_pcie_speeds){ 0 };
    return assay_pcie_speeds_read(&plan->arena, ASSAY_PCI_DIRECTORY,
                                  assay_pcie_path_of(plan->device, ASSAY_PCI_DIRECTORY));
}

static assay_result_msg *measure(struct worker *worker, assay_measurement *measurement)
{
    assay_pcie_speeds speeds;
    assay_result_msg *msg;
    assay_err err;

    measurement->sampler.on_sample = send_heartbeat;
    measurement->sampler.context = worker;
    if (assay_measurement_time(measurement, &err))
        return error_result(worker, measurement->job.plan, &err);
    speeds = read_loaded_links(measurement);
    if (!wait_for_go(worker, ASSAY_MSG_SAMPLED, 0))
        return NULL;
    msg = assay_measurement_validate(measurement);
    msg->result.pcie_speeds = speeds;
    return msg;
}

static void serve_case(struct worker *worker, const assay_message *message)
{
    assay_planned *planned = assay_lookahead_take(&worker->ahead, message, &worker->info);
    assay_measurement measurement;
    assay_err err = planned->err;
    assay_result_msg *result = NULL;

    planned->prepare.opts.staging = &worker->staging;
    assay_measurement_init(&measurement, worker->backend, worker->dev, &planned->plan,
                           &planned->prepare.opts);
    if (planned->status || open_peer(worker, &planned->prepare, &measurement.job, &err) ||
        assay_measurement_prepare(&measurement, &err))
        result = error_result(worker, &planned->plan, &err);
    else if (wait_for_go(worker, ASSAY_MSG_READY, planned->plan.min_span_s))
        result = measure(worker, &measurement);

    /* The result goes first: a device that has failed may well hang when its memory is freed. */
    if (measurement.buffers.dump.failed)
        assay_channel_send(&worker->channel, ASSAY_MSG_PROBLEM, &measurement.buffers.dump.err,
                           sizeof err);
    if (result)
        assay_result_msg_send(&worker->channel, assay_measurement_add_spans(&measurement, result));
    assay_measurement_release(&measurement);
    if (measurement.job.peer)
        worker->backend->close(measurement.job.peer);
    assay_planned_free(planned);
    malloc_trim(0); /* what the threads have freed would add up over a node's workers */
}

int assay_worker_main(const char *backend_name, pid_t supervisor, assay_service *doctor)
{
    struct worker worker = { .channel.fd = ASSAY_WORKER_FD, .backend_name = backend_name };
    assay_message message;

    /* The supervisor may have died before the first call took effect. */
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) || getppid() != supervisor ||
        fcntl(ASSAY_WORKER_FD, F_SETFD, FD_CLOEXEC))
        return ASSAY_EXIT_SELF;
    prctl(PR_SET_NAME, "assay-worker");

    while (assay_channel_receive(&worker.channel, true, &message) > 0) {
        if (message.type == ASSAY_MSG_LIST)
            assay_worker_list(&worker.channel, backend_name);
        else if (message.type == ASSAY_MSG_OPEN)
            serve_open(&worker, &message);
        else if (message.type == ASSAY_MSG_ADD_CARD)
            assay_node_worker_serve(&worker.channel, backend_name, &message);
        else if (message.type == ASSAY_MSG_MONITOR)
            assay_poller_serve(&worker.channel, backend_name, &message);
        else if (message.type == ASSAY_MSG_SURVEY)
            assay_survey_serve(&worker.channel, backend_name, &message);
        else if (message.type == ASSAY_MSG_READ_HOST)
            assay_ports_serve(&worker.channel);
        else if (message.type == ASSAY_MSG_DIAGNOSE || message.type == ASSAY_MSG_PAINT)
            doctor(&worker.channel, backend_name, &message);
        else
            serve_case(&worker, &message);
        free(message.body);
    }
    assay_planned_free(worker.ahead);
    assay_staging_release(&worker.staging, worker.backend);
    assay_burn_release_retained();
    if (worker.dev)
        worker.backend->close(worker.dev);
    assay_channel_close(&worker.channel);
    return ASSAY_EXIT_OK;
}
