/*
 * replay FILE RANKS ROWS OUTPUT: what rank 0 of a large job has to do. A communicator plays the
 * other ranks, each with the first device and the results of FILE, and rank 0's own code gathers
 * their records, stores them in OUTPUT and prints the table. The time and memory go to standard
 * error.
 */
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "common/text.h"
#include "common/util.h"
#include "results/codec/codec.h"
#include "run/recorder.h"

enum {
    NODE_RANKS = 8,
    SPEEDS = 101, /* that a result has among the ranks, 0.01% apart */
    RECORD_MESSAGE = 1
};

static int rank_count, next_rank;
static const char *run_id;
/* The members that do not name the rank, as an object, for each speed; and those of `message`. */
static const char *texts[SPEEDS], *shared_text;
static bool names_host;
static char *message; /* the start of the one that is waiting */

static int open_comm(bool threaded, int *rank, int *count, assay_comm_lost *lost, assay_err *err)
{
    (void)threaded, (void)lost, (void)err;
    *rank = 0;
    *count = rank_count;
    return 0;
}

static void gather_locations(const void *mine, void *all, uint64_t bytes, assay_pending **pending)
{
    assay_rank_location *locations = all;

    (void)mine, (void)bytes, (void)pending;
    for (int rank = 0; rank < rank_count; rank++)
        assay_print_to(locations[rank].host, sizeof locations->host, "node%d", rank / NODE_RANKS);
}

static bool probe(int tag, int *from, uint64_t *bytes)
{
    int rank = next_rank, node = rank / NODE_RANKS;
    char host[32] = "";

    (void)tag;
    if (!texts[0] || rank == rank_count)
        return false;
    shared_text = texts[rank * 37 % SPEEDS];
    if (names_host)
        assay_print_to(host, sizeof host, "\"host\":\"node%d\",", node);
    message = assay_format("%c{\"run\":\"%s\",\"device\":\"node%d/cuda:GPU-%032x\",\"rank\":%d,%s",
                           RECORD_MESSAGE, run_id, node, (unsigned)rank, rank, host);
    *from = rank ? rank : 1; /* rank 0's own come this way too */
    *bytes = strlen(message) + strlen(shared_text + 1);
    next_rank++;
    return true;
}

static void receive(void *data, uint64_t bytes, int from, int tag, assay_pending **pending)
{
    size_t own = strlen(message);

    (void)from, (void)tag, (void)pending;
    memcpy(mempcpy(data, message, own), shared_text + 1, bytes - own);
    free(message);
}

/* The texts lack the members that name the rank, which probe() adds. This frees their arena. */
static void play(assay_control *control, assay_arena *arena)
{
    for (next_rank = 0; assay_control_poll(control);)
        continue;
    texts[0] = NULL;
    assay_arena_free(arena);
}

static void play_device(assay_control *control, assay_device device)
{
    assay_arena arena = { 0 };

    names_host = true;
    device.base.run = device.id = device.host = "";
    device.rank = device.shared_by = -1;
    for (size_t i = 0; i < SPEEDS; i++)
        texts[i] = assay_record_encode(&arena, &device.base);
    play(control, &arena);
}

/* The samples change with the figures, since a reader recomputes the median from them. */
static const char *encode_faster(assay_arena *arena, const assay_result *result, double factor)
{
    assay_result *faster =
        (assay_result *)assay_record_copy(arena, &result->base, ASSAY_WITH_DETAILS);
    double scale = assay_speed(result->workload, factor);

    faster->median *= scale;
    faster->low *= scale;
    faster->high *= scale;
    ASSAY_EACH (seconds, faster->detail->seconds)
        *seconds /= factor;
    return assay_record_encode(arena, &faster->base);
}

/* A parameter of its own makes each result another workload. */
static void play_result(assay_control *control, assay_result result, int number)
{
    assay_workload workload = *result.workload;
    assay_arena arena = { 0 };

    workload.params = assay_values_copy(&arena, &workload.params);
    assay_values_set(&arena, &workload.params, assay_integer_value("row", number));
    workload.shared_by = -1;
    result.workload = assay_workload_intern(&workload);
    names_host = false;
    result.base.run = result.device = "";
    result.rank = -1;
    for (int i = 0; i < SPEEDS; i++)
        texts[i] = encode_faster(&arena, &result, 1 + i * 1e-4);
    play(control, &arena);
}

static int replay(const assay_device *device, const assay_records *results, int count,
                  assay_output *output)
{
    struct assay_comm comm = assay_comm_alone;
    assay_ranks ranks;
    assay_control control = { &ranks, .timeout_s = 1 };
    assay_recorder recorder;
    assay_err err;
    int status;

    comm.open = open_comm;
    comm.all_gather = gather_locations;
    comm.probe = probe;
    comm.receive = receive;
    assay_ranks_join(&ranks, &comm, "node0", false, NULL, &err);
    assay_recorder_open(&recorder, &control);
    assay_recorder_begin(&recorder, &(assay_recorder_args){ .output = output, .tag = "replay" });
    run_id = recorder.run_id;
    play_device(&control, *device);
    for (int i = 0; i < count; i++)
        play_result(&control, *assay_as_result(results->items[(size_t)i % results->count]), i);
    status = assay_recorder_end(&recorder);
    run_id = NULL;
    assay_control_free(&control);
    assay_ranks_leave(&ranks);
    return status;
}

int main(int argc, char **argv)
{
    int results = argc == 5 ? (int)strtol(argv[3], NULL, 10) : 0, status = ASSAY_EXIT_USAGE;
    assay_db db = { .parts = ASSAY_WITH_DETAILS };
    assay_records passed = { 0 };
    assay_err err = { .text = "usage: replay FILE RANKS ROWS OUTPUT, with a result in FILE" };
    double start_s = assay_now_s();
    struct rusage usage;
    assay_output *output;

    rank_count = results > 0 ? (int)strtol(argv[2], NULL, 10) : 0;
    if (rank_count > 1 && assay_db_read(&db, argv + 1, 1, &err) == 0) {
        ASSAY_EACH_VALUE (device, db.device_runs) {
            ASSAY_EACH_VALUE (result, device->results) {
                if (result->status == ASSAY_STATUS_PASSED)
                    ASSAY_APPEND(&db.arena, passed, &result->base);
            }
        }
    }
    if (!passed.count ||
        assay_output_open(&(assay_destination){ argv[4], .format = -1 }, &output, &err)) {
        assay_log("%s", err.text);
    } else {
        status = replay(db.device_runs.items[0]->device, &passed, results, output);
        getrusage(RUSAGE_SELF, &usage);
        fprintf(stderr, "%d ranks x %d rows: %.1f s, %.0f MB\n", rank_count, results,
                assay_now_s() - start_s, (double)usage.ru_maxrss * 1024 / 1e6);
    }
    assay_db_free(&db);
    return status;
}
