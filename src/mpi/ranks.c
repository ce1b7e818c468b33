#include "mpi/ranks.h"

#include <jansson.h>
#include <stdlib.h>

#include "common/util.h"

static void number_nodes(assay_ranks *ranks)
{
    json_t *latest = json_object(); /* by host, the last rank seen there */

    for (int rank = 0; rank < ranks->count; rank++) {
        assay_rank_location *seat = &ranks->seats[rank];
        const json_t *before = json_object_get(latest, seat->host);

        seat->node = before ? ranks->seats[json_integer_value(before)].node : ranks->node_count++;
        seat->place = before ? ranks->seats[json_integer_value(before)].place + 1 : 0;
        json_object_set_new_nocheck(latest, seat->host, json_integer(rank));
    }
    json_decref(latest);
    for (int rank = 0; rank < ranks->count; rank++)
        ranks->neighbours += ranks->seats[rank].node == ranks->seats[ranks->rank].node;
}

int assay_ranks_join(assay_ranks *ranks, const struct assay_comm *comm, const char *host,
                     bool threaded, assay_comm_lost *lost, assay_err *err)
{
    assay_rank_location mine = { 0 };

    *ranks = (assay_ranks){ .comm = comm };
    if (comm->open(threaded, &ranks->rank, &ranks->count, lost, err))
        return -1;
    assay_print_to(mine.host, sizeof mine.host, "%s", host);
    ranks->seats = assay_new((size_t)ranks->count, sizeof mine);
    comm->all_gather(&mine, ranks->seats, sizeof mine, NULL);
    number_nodes(ranks);
    return 0;
}

void assay_ranks_leave(assay_ranks *ranks)
{
    ranks->comm->close();
    free(ranks->seats);
}
