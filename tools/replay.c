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
#include "results/json.h"
#include "run/recorder.h"

enum {
    NODE_RANKS = 8,
    RECORD_LETTER = 1
};

static int rank_count, next_rank;
static const char *run_id;
static char *shared_text; /* the members that all ranks' records have, as an object */
static double median;
static char *letter; /* the start of the one that is waiting */

static int open_comm(bool threaded, int *rank, int *count, assay_comm_lost *lost, assay_err *err)
{
    (void)threaded, (void)lost, (void)err;
    *rank = 0;
    *count = rank_count;
    return 0;
}

static void gather_seats(const void *mine, void *all, uint64_t bytes, assay_pending **pending)
{
    assay_rank_location *seats = all;

    (void)mine, (void)bytes, (void)pending;
    for (int rank = 0; rank < rank_count; rank++)
        assay_print_to(seats[rank].host, sizeof seats->host, "node%d", rank / NODE_RANKS);
}

static bool probe(int tag, int *from, uint64_t *bytes)
{
    int rank = next_rank, node = rank / NODE_RANKS;
    char own[48];

    (void)tag;
    if (!shared_text || rank == rank_count)
        return false;
    if (median > 0)
        assay_print_to(own, sizeof own, "\"median\":%.17g", median * (1 + rank * 37 % 101 * 1e-4));
    else
        assay_print_to(own, sizeof own, "\"host\":\"node%d\"", node);
    letter = assay_format("%c{\"run\":\"%s\",\"device\":\"node%d/cuda:GPU-%032x\",\"rank\":%d,%s,",
                          RECORD_LETTER, run_id, node, (unsigned)rank, rank, own);
    *from = rank ? rank : 1; /* rank 0's own come this way too */
    *bytes = strlen(letter) + strlen(shared_text + 1);
    next_rank++;
    return true;
}

static void receive(void *data, uint64_t bytes, int from, int tag, assay_pending **pending)
{
    size_t own = strlen(letter);

    (void)from, (void)tag, (void)pending;
    memcpy(mempcpy(data, letter, own), shared_text + 1, bytes - own);
    free(letter);
}

static void play(assay_control *post, const json_t *model, int row)
{
    static const char *const own[] = { "run", "device", "rank", "host", "median", "shared_by" };
    json_t *record = json_deep_copy(model);

    median = assay_record_number(record, "median");
    for (size_t i = 0; i < ASSAY_COUNT_OF(own); i++)
        json_object_del(record, own[i]);
    json_object_set_new(json_object_get(record, "params"), "row", json_integer(row));
    shared_text = json_dumps(record, JSON_COMPACT);
    for (next_rank = 0; assay_control_poll(post);)
        continue;
    free(shared_text);
    shared_text = NULL;
    json_decref(record);
}

static int replay(const json_t *device, const json_t *results, int rows, assay_sink *sink)
{
    struct assay_comm comm = assay_comm_alone;
    assay_ranks ranks;
    assay_control post = { &ranks, .patience_s = 1 };
    assay_recorder report;
    assay_err err;
    int status;

    comm.open = open_comm;
    comm.all_gather = gather_seats;
    comm.probe = probe;
    comm.receive = receive;
    assay_ranks_join(&ranks, &comm, "node0", false, NULL, &err);
    assay_recorder_open(&report, &post);
    assay_recorder_begin(&report,
                         &(assay_recorder_args){ &(assay_invocation){ 0 }, sink, .tag = "replay" });
    run_id = report.id;
    play(&post, device, 0);
    for (int row = 0; row < rows; row++)
        play(&post, json_array_get(results, (size_t)row % json_array_size(results)), row);
    status = assay_recorder_end(&report);
    run_id = NULL;
    assay_control_free(&post);
    assay_ranks_leave(&ranks);
    return status;
}

int main(int argc, char **argv)
{
    int rows = argc == 5 ? (int)strtol(argv[3], NULL, 10) : 0, status = ASSAY_EXIT_USAGE;
    json_t *records = NULL, *results = json_array(), *device = NULL;
    assay_err err = { .text = "usage: replay FILE RANKS ROWS OUTPUT, with a result in FILE" };
    double start_s = assay_now_s();
    struct rusage usage;
    assay_sink *sink;

    rank_count = rows > 0 ? (int)strtol(argv[2], NULL, 10) : 0;
    if (rank_count > 1)
        assay_results_read(argv + 1, 1, &records, &err);
    for (size_t i = 0; i < json_array_size(records); i++) {
        json_t *record = json_array_get(records, i);

        if (!device && assay_record_is(record, "record", "device"))
            device = record;
        if (assay_record_is(record, "status", "passed"))
            json_array_append(results, record);
    }
    if (!device || !json_array_size(results) ||
        assay_sink_open(&(assay_destination){ argv[4], .format = -1 }, &sink, &err)) {
        assay_log("%s", err.text);
    } else {
        status = replay(device, results, rows, sink);
        getrusage(RUSAGE_SELF, &usage);
        fprintf(stderr, "%d ranks x %d rows: %.1f s, %.0f MB\n", rank_count, rows,
                assay_now_s() - start_s, (double)usage.ru_maxrss * 1024 / 1e6);
    }
    json_decref(results);
    json_decref(records);
    return status;
}
