#include "run/cooperative_team.h"

#include <stdlib.h>
#include <string.h>

#include "common/module.h"
#include "common/util.h"
#include "device/null_backend.h"

static uint64_t backend_number(const assay_listed_device *device)
{
    uint64_t number = 0;

    while (strcmp(assay_backend_names[number], device->backend) != 0)
        number++;
    return number;
}

static bool choose_way(assay_team_setup *roster, const assay_run_config *agenda, size_t way)
{
    size_t count = agenda->device_count;
    uint64_t leader[] = { 0, 0 }; /* its ways, and this one's back end */

    if (agenda->post->ranks->rank == 0 && count) {
        leader[0] = count;
        leader[1] = backend_number(agenda->devices[way]);
    }
    if (!assay_control_reduce(agenda->post, leader, ASSAY_COUNT_OF(leader), ASSAY_SUM_U64))
        return false;
    roster->ways = assay_max(leader[0], 1);
    roster->device = count ? agenda->devices[0] : &roster->host;
    for (size_t i = 0; i < count; i++) {
        if (backend_number(agenda->devices[(way + i) % count]) == leader[1]) {
            roster->device = agenda->devices[(way + i) % count];
            break;
        }
    }
    return true;
}

static bool find_sizer(assay_team_setup *roster, assay_control *post)
{
    const assay_info *own = &roster->device->info;
    uint64_t least[] = { own->kind == ASSAY_GPU, own->units, own->cache_bytes, own->memory_bytes,
                         own->max_buffer_bytes };

    if (!assay_control_reduce(post, least, ASSAY_COUNT_OF(least), ASSAY_MIN_U64))
        return false;
    roster->sizer = (assay_info){ .kind = least[0] ? ASSAY_GPU : ASSAY_CPU,
                                  .units = (uint32_t)least[1],
                                  .cache_bytes = least[2],
                                  .memory_bytes = least[3],
                                  .max_buffer_bytes = least[4] };
    return true;
}

bool assay_team_set_up(assay_team_setup *roster, const assay_run_config *agenda, size_t way)
{
    const assay_ranks *ranks = agenda->post->ranks;
    const assay_rank_location *seat = &ranks->seats[ranks->rank];
    assay_member mine = { .node = seat->node,
                          .place = seat->place,
                          .sharers = (int)agenda->shared_by };
    const char *name;

    *roster = (assay_team_setup){
        .members = assay_new((size_t)ranks->count, sizeof mine),
        .host = { .backend = assay_host_backend.name, .id = "cpu", .info = assay_host_info() },
    };
    roster->team = (assay_team){ ranks->comm,  ranks->comm,       ranks->rank,
                                 ranks->count, ranks->node_count, roster->members };
    if (!choose_way(roster, agenda, way) || !find_sizer(roster, agenda->post))
        return false;
    name = assay_device_name(roster->device);
    assay_print_to(mine.host, sizeof mine.host, "%s", seat->host);
    assay_print_to(mine.device, sizeof mine.device, "%s", name);
    return assay_control_gather(agenda->post, &mine, roster->members, sizeof mine);
}
