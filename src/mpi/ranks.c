#include "mpi/control.h"

#include "common/containers.h"

struct node {
    int number, ranks;
};

static void number_nodes(assay_ranks *ranks)
{
    ASSAY_MAP(struct node) nodes = { 0 };
    assay_arena arena = { 0 };

    for (int rank = 0; rank < ranks->count; rank++) {
        assay_rank_location *location = &ranks->locations[rank];
        struct node *node = ASSAY_MAP_ENSURE(&arena, nodes, location->host);

        if (!node->ranks)
            node->number = ranks->node_count++;
        location->node = node->number;
        location->place = node->ranks++;
    }
    assay_arena_free(&arena);
    for (int rank = 0; rank < ranks->count; rank++)
        ranks->neighbours += ranks->locations[rank].node == ranks->locations[ranks->rank].node;
}

int assay_ranks_join(assay_ranks *ranks, const struct assay_comm *comm, const char *host,
                     bool threaded, assay_comm_lost *lost, assay_err *err)
{
    assay_rank_location mine = { 0 };

    *ranks = (assay_ranks){ .comm = comm };
    if (comm->open(threaded, &ranks->rank, &ranks->count, lost, err))
        return -1;
    assay_print_to(mine.host, sizeof mine.host, "%s", host);
    ranks->locations = assay_new((size_t)ranks->count, sizeof mine);
    comm->all_gather(&mine, ranks->locations, sizeof mine, NULL);
    number_nodes(ranks);
    return 0;
}

void assay_ranks_leave(assay_ranks *ranks)
{
    ranks->comm->close();
    free(ranks->locations);
}
