
#include "bench/level1/md/md.h"
#include "bench/halo_exchange.h"

#define MAX_CUTOFF 1000.0

/* Each of the dummy's coordinates: beyond every cutoff, yet too near for r^-8 to underflow. */
#define DUMMY_AT (-MAX_CUTOFF)

struct md {
    uint64_t atoms, neighbors;
    double cutoff;
    int order;
};

enum {
    SPATIAL,
    RANDOM
};

static const char *const orders[] = { [SPATIAL] = "spatial", [RANDOM] = "random", NULL };

static const assay_option options[] = {
    { "atoms", 0, ASSAY_COUNT, offsetof(struct md, atoms), "auto", .min = 2, .max = ASSAY_GI,
      .help = "atoms in the box; sizes 1 to 4 are 12288, 24576, 36864 and 73728, as in SHOC, and "
              "auto is 1Mi or more on a GPU and 32Ki for each core of a CPU, up to 1Mi" },
    { "neighbors", 0, ASSAY_COUNT, offsetof(struct md, neighbors), "128", .min = 1,
      .max = ASSAY_MD_MAX_NEIGHBORS, .help = "how many of its nearest atoms each atom lists" },
    { "cutoff", 0, ASSAY_REAL, offsetof(struct md, cutoff), "4", .min_real = 0.01,
      .max_real = MAX_CUTOFF,
      .help = "the distance from which a listed atom exerts no force; SHOC's box is 20 wide" },
    { "order", 0, ASSAY_CHOICE, offsetof(struct md, order), "spatial", .choices = orders,
      .help = "spatial stores atoms that are close in the box close in memory, as simulation "
              "programs do; random leaves them as they were drawn, as SHOC does" },
    { 0 }
};

/* The variant is the type. */
static const assay_case cases[] = { { "fp32", "single precision (float)", &assay_gigaflops_per_s,
                                      .variant = ASSAY_F32, .headline = true },
                                    { "fp64", "double precision (double)", &assay_gigaflops_per_s,
                                      .variant = ASSAY_F64 },
                                    { 0 } };

static assay_md_rule rule_of(const assay_plan *plan)
{
    const struct md *params = plan->params;

    return (assay_md_rule){ (uint32_t)params->neighbors, params->cutoff,
                            plan->bcase->variant == ASSAY_F32 };
}

static uint32_t all_atoms(const assay_plan *plan)
{
    const struct md *params = plan->params;

    return (uint32_t)(params->atoms * assay_plan_copies(plan));
}

/* Rows of `width` reals, for the atoms in the device's order: x, y, z, then any padding. */
static void coordinates(const assay_plan *plan, unsigned width, uint64_t first, size_t count,
                        void *out)
{
    const assay_md_system *system = plan->reference;

    for (size_t i = 0; i < count; i++) {
        uint32_t atom = assay_md_share_atom(&system->share, (uint32_t)((first + i) / width));
        uint64_t axis = (first + i) % width;
        double value = 0;

        if (axis < 3)
            value = atom < system->atoms.count ? system->atoms.points[atom].at[axis] : DUMMY_AT;
        assay_store_real(system->rule.single ? ASSAY_F32 : ASSAY_F64, out, i, value);
    }
}

static uint64_t first_ghost_real(const assay_plan *plan)
{
    return 4 * (plan->range.count + 1);
}

/* The ghosts' room starts as poison: only the other ranks can fill it. */
static void point_values(const assay_plan *plan, uint64_t first, size_t count, void *out)
{
    uint64_t ghosts = assay_max(first, first_ghost_real(plan));
    size_t known = assay_min(count, ghosts - first);
    size_t size = assay_type_bytes(plan->arrays[ASSAY_MD_POINTS].type);

    coordinates(plan, 4, first, known, out);
    memset((char *)out + known * size, ASSAY_POISON, (count - known) * size);
}

static void ghost_values(const assay_plan *plan, uint64_t first, size_t count, void *out)
{
    coordinates(plan, 4, first_ghost_real(plan) + first, count, out);
}

ASSAY_BIND_FILL(position_values, coordinates, 3)

/* Where the probe's centres start, in points. The last of them is the dummy's. */
static uint32_t first_centre(const assay_plan *plan)
{
    return (uint32_t)(plan->arrays[ASSAY_MD_POINTS].count / 4);
}

static void probe_values(const assay_plan *plan, uint64_t first, size_t count, void *out)
{
    const assay_md_system *system = plan->reference;
    assay_md_point point = { { 0 } };

    for (size_t i = 0; i < count; i++) {
        uint32_t place = (uint32_t)((first + i) / 4), axis = (first + i) % 4;

        if (i == 0 || axis == 0) {
            bool is_centre = place >= first_centre(plan);
            uint32_t atom =
                assay_md_share_atom(&system->share, is_centre ? place - first_centre(plan) : place);

            point = is_centre ? assay_md_probe_centre(atom) : assay_md_probe_source(atom);
            if (atom >= system->atoms.count)
                point = (assay_md_point){ { DUMMY_AT, DUMMY_AT, DUMMY_AT } };
        }
        assay_store_real((assay_type)plan->bcase->variant, out, i, axis < 3 ? point.at[axis] : 0);
    }
}

static void renumber(const assay_md_system *system, const uint32_t *atoms, size_t count,
                     uint32_t *places)
{
    for (size_t i = 0; i < count; i++)
        places[i] = assay_md_share_place(&system->share, atoms[i]);
}

static void pack_values(const assay_plan *plan, uint64_t first, size_t count, void *out)
{
    const assay_md_system *system = plan->reference;

    if (system->list.staged)
        assay_md_narrow_words(&system->list, first, count, out);
    else
        renumber(system, system->list.words + first, count, out);
}

static void halo_values(const assay_plan *plan, uint64_t first, size_t count, void *out)
{
    const assay_md_system *system = plan->reference;

    renumber(system, system->list.halos + first, count, out);
}

static void neighbor_values(const assay_plan *plan, uint64_t first, size_t count, void *out)
{
    const assay_md_system *system = plan->reference;
    uint32_t row[ASSAY_MD_MAX_NEIGHBORS], neighbors = system->rule.neighbors;

    for (size_t i = 0; i < count; i++) {
        uint64_t column = (first + i) % neighbors;

        if (i == 0 || column == 0)
            assay_md_system_row(system, (uint32_t)(plan->range.first + (first + i) / neighbors),
                                row);
        ((int32_t *)out)[i] = (int32_t)row[column];
    }
}

static void verify(const assay_plan *plan, const assay_md_component *forces, uint64_t first,
                   size_t count, const void *got, assay_check *check)
{
    const assay_md_system *system = plan->reference;
    double tolerance = assay_md_tolerance(&system->rule);

    for (size_t i = 0; i < count; i++) {
        const assay_md_component *expected = &forces[first + i];
        double value = assay_type_element((assay_type)plan->bcase->variant, got, i);

        assay_check_value(check, first + i, value, expected->value, expected->scale, tolerance);
    }
}

static void judge(const assay_plan *plan, uint64_t first, size_t count, const void *got,
                  assay_check *check)
{
    verify(plan, ((const assay_md_system *)plan->reference)->forces, first, count, got, check);
}

static void verify_probe(const assay_plan *plan, uint64_t first, size_t count, const void *got,
                         assay_check *check)
{
    verify(plan, ((const assay_md_system *)plan->reference)->probe_forces, first, count, got,
           check);
}

static bool takes_narrow_packs(const assay_plan *plan)
{
    return plan->device->kind == ASSAY_GPU && plan->bcase->variant == ASSAY_F32;
}

/* Returns the packs of each atom on the device. */
static uint32_t device_packs(const assay_md_list *list)
{
    return assay_md_list_packs(list) - list->narrow;
}

static void fit_arrays(assay_plan *plan, const assay_md_list *list, uint64_t ghosts)
{
    plan->arrays[ASSAY_MD_POINTS].count = first_ghost_real(plan) + 4 * ghosts;
    plan->arrays[ASSAY_MD_PROBE_POINTS].count = 2 * first_ghost_real(plan) + 4 * ghosts;
    plan->arrays[ASSAY_MD_GHOSTS].count = 4 * ghosts;
    plan->arrays[ASSAY_MD_PACKS].count =
        assay_md_list_words(list) / assay_md_list_packs(list) * device_packs(list);
    plan->arrays[ASSAY_MD_HALOS].count = assay_md_list_halo_words(list);
    if (!list->staged && plan->team->count == 1)
        plan->arrays[ASSAY_MD_HALOS].name = NULL;
    plan->footprint = 0;
    for (const assay_array *array = plan->arrays; array->name; array++)
        plan->footprint +=
            array->role == ASSAY_DUMP_ONLY || array->untimed ? 0 : assay_array_bytes(array);
}

static bool may_stage(const assay_plan *plan)
{
    return !assay_team_reduce(plan->team, plan->device->no_local_memory, ASSAY_MAX_U64);
}

static void make_system(const assay_plan *plan, void *block)
{
    const struct md *params = plan->params;
    assay_md_rule rule = rule_of(plan);

    assay_md_system_make(block, &rule, all_atoms(plan), params->order == SPATIAL, may_stage(plan),
                         plan->team);
}

static void prepare(assay_plan *plan)
{
    const struct md *params = plan->params;
    assay_md_rule rule = rule_of(plan);
    assay_md_system *system;
    uint64_t inside;

    assay_plan_share(plan, assay_md_system_block_bytes(&rule, all_atoms(plan), plan->team),
                     make_system);
    system = plan->reference = assay_md_system_view(plan->block, plan->team);
    inside = assay_team_reduce(plan->team, system->inside, ASSAY_SUM_U64);
    plan->work = 8 * plan->items * params->neighbors + 13 * inside;
    if (system->list.staged && takes_narrow_packs(plan))
        system->list.narrow = assay_md_narrow_count(&system->list);
    fit_arrays(plan, &system->list, system->share.ghosts);
    plan->flops_each = 1;
    plan->bytes_each = (double)plan->footprint / (double)plan->work;
    if (!inside)
        plan->partial = "no pair is inside the cutoff, so every timed force is 0 and proves little";
    if (may_stage(plan) && params->order == SPATIAL && !system->list.staged)
        plan->note = "too many neighbors to stage in local memory, so they were read directly";
}

/* On a GPU, enough for the usual list, at two bytes an entry, to be four times the cache. */
static uint64_t auto_atoms(const assay_info *device)
{
    uint64_t atoms = ASSAY_MI;

    if (device->kind == ASSAY_CPU)
        return assay_min(assay_max(device->units, 1) * 32 * ASSAY_KI, atoms);
    while (atoms * 256 < 4 * device->cache_bytes)
        atoms *= 2;
    while (atoms > 4 * ASSAY_KI && atoms * ASSAY_KI > device->max_buffer_bytes)
        atoms /= 2;
    return atoms;
}

/* An array with a row for each of the rank's own atoms. */
static assay_array *add_rows(assay_plan *plan, const char *name, assay_role role, assay_type type,
                             uint64_t columns, assay_fill_fn *values)
{
    assay_array *array =
        assay_plan_array(plan, name, role, type, plan->range.count * columns, values);

    array->columns = columns;
    assay_array_place(array, plan->range.first * columns, plan->items * columns);
    return array;
}

static void add_arrays(assay_plan *plan)
{
    const struct md *params = plan->params;
    assay_type type = (assay_type)plan->bcase->variant;
    assay_array *probe;

    add_rows(plan, "force", ASSAY_OUTPUT, type, 3, NULL)->judge = judge;
    probe = add_rows(plan, "probe-force", ASSAY_OUTPUT, type, 3, NULL);
    probe->judge = verify_probe;
    probe->untimed = probe->no_dump = true;
    assay_plan_array(plan, "points", ASSAY_INPUT, type, 0, point_values)->no_dump = true;
    probe = assay_plan_array(plan, "probe-points", ASSAY_INPUT, type, 0, probe_values);
    probe->untimed = probe->no_dump = true;
    assay_plan_array(plan, "packs", ASSAY_INPUT, ASSAY_U32, 0, pack_values)->no_dump = true;
    add_rows(plan, "position", ASSAY_DUMP_ONLY, type, 3, position_values);
    add_rows(plan, "neighbors", ASSAY_DUMP_ONLY, ASSAY_I32, params->neighbors, neighbor_values);
    assay_plan_array(plan, "halos", ASSAY_INPUT, ASSAY_U32, 0, halo_values)->no_dump = true;
    if (plan->team->count > 1) {
        assay_array *ghosts = assay_plan_array(plan, "ghosts", ASSAY_OUTPUT, type, 0, ghost_values);

        ghosts->no_dump = ghosts->one_buffer = true;
    }
}

/* Only `prepare` learns the list's form and the ghosts, so room is asked for the most. */
static void reserve_room(assay_plan *plan)
{
    const struct md *params = plan->params;
    assay_md_rule rule = rule_of(plan);
    assay_md_list list = { (uint32_t)plan->range.count, rule.neighbors, .staged = false };
    uint64_t direct_words = assay_md_list_words(&list);

    list.staged = params->order == SPATIAL;
    fit_arrays(plan, &list, plan->items - plan->range.count);
    plan->arrays[ASSAY_MD_PACKS].count = direct_words;
    plan->host_bytes = assay_md_system_bytes(&rule, all_atoms(plan), plan->team);
}

static int make_plan(assay_plan *plan, assay_err *err)
{
    static const uint64_t shoc_atoms[] = { 12288, 24576, 36864, ASSAY_MD_SHOC_ATOMS };
    struct md *params = plan->params;

    if (!params->atoms)
        params->atoms = plan->size ? shoc_atoms[plan->size - 1] : auto_atoms(plan->sizer);
    if (params->atoms * assay_plan_copies(plan) > ASSAY_GI)
        return assay_fail(err,
                          "%d ranks with %" PRIu64
                          " atoms each are above the limit of 1Gi atoms in all; lower --atoms",
                          plan->team->count, params->atoms);
    assay_plan_divide(plan, all_atoms(plan), MD_TILE);
    if (params->neighbors >= plan->items)
        return assay_fail(err,
                          "among %" PRIu64 " atoms, each has at most %" PRIu64
                          " neighbors, not %" PRIu64 "; lower --neighbors or raise --atoms",
                          plan->items, plan->items - 1, params->neighbors);
    assay_plan_show(plan, "atoms", params->atoms);
    assay_plan_show(plan, "neighbors", params->neighbors);
    assay_plan_show_real(plan, "cutoff", params->cutoff);
    assay_plan_show_text(plan, "order", orders[params->order]);
    if (plan->items <= MD_TILE * (uint64_t)(plan->team->count - 1))
        plan->note = "some ranks were idle, since each takes 128 atoms at the least";
    add_arrays(plan);
    reserve_room(plan);
    return 0;
}

/* The launcher. */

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
        assay_job_find_own(job, "_staged", &job->kernels[STAGED], err))
        return -1;
    return assay_job_find_own(job, "_direct", &job->kernels[DIRECT], err);
}

/* Only a rank's own lists tell what it needs, so the ranks ask each other. */
static void add_messages(assay_exchange *exchange, const assay_md_share *share, assay_plan *plan,
                         uint64_t point_bytes)
{
    const assay_team *team = plan->team;
    assay_range *wanted = assay_arena_new(&plan->arena, (size_t)team->count, sizeof *wanted);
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
        assay_mailbox_add(
            &plan->arena, &exchange->out,
            (assay_exchange_message){ rank, (wanted[rank].first - share->own.first) * point_bytes,
                                      wanted[rank].count * point_bytes });
        assay_mailbox_add(&plan->arena, &exchange->in,
                          (assay_exchange_message){ rank, ghosts * point_bytes,
                                                    share->runs[rank].count * point_bytes });
    }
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
    job->state = path = assay_arena_new(&job->plan->arena, 1, sizeof *path);
    add_messages(&path->exchange, &system->share, job->plan, point_bytes);
    assay_copier_add(&path->copier, &path->unpack,
                     (assay_rect){ .to = (system->share.own.count + 1) * point_words,
                                   .width = words,
                                   .words = words });
    if (assay_copier_set_up(&path->copier, job, err))
        return -1;
    return assay_exchange_set_up(&path->exchange, job, job->arrays[ASSAY_MD_POINTS],
                                 job->arrays[ASSAY_MD_GHOSTS], err);
}

static int find_forces(const assay_job *job, uint64_t atoms, bool probe, assay_err *err)
{
    const assay_md_system *system = job->plan->reference;
    double cutoff = probe ? ASSAY_MD_PROBE_CUTOFF : system->rule.cutoff;
    bool staged = system->list.staged;
    assay_arg narrow =
        takes_narrow_packs(job->plan) ? ASSAY_ARG_U32(system->list.narrow) : (assay_arg){ 0 };

    /* An empty argument, for a kernel that has no halos or no narrow packs, ends the list. */
    return ASSAY_LAUNCH(job, staged ? STAGED : DIRECT, atoms, err,
                        ASSAY_ARG_ARRAY(job, probe ? ASSAY_MD_PROBE_FORCE : ASSAY_MD_FORCE),
                        ASSAY_ARG_ARRAY(job, probe ? ASSAY_MD_PROBE_POINTS : ASSAY_MD_POINTS),
                        ASSAY_ARG_ARRAY(job, ASSAY_MD_PACKS), ASSAY_ARG_U32((uint32_t)atoms),
                        ASSAY_ARG_U32(device_packs(&system->list)),
                        assay_real_arg((assay_type)job->plan->bcase->variant, cutoff * cutoff),
                        ASSAY_ARG_U32(probe ? first_centre(job->plan) : 0),
                        ASSAY_BUF(staged ? job->arrays[ASSAY_MD_HALOS] : NULL), narrow);
}

static int enqueue(assay_job *job, assay_range range, assay_err *err)
{
    ghost_path *path = job->state;

    if (!path)
        return find_forces(job, range.count, false, err);
    if (assay_exchange_start(&path->exchange, err) || assay_exchange_finish(&path->exchange, err) ||
        assay_copier_run(&path->copier, job, path->unpack, job->arrays[ASSAY_MD_POINTS],
                         job->arrays[ASSAY_MD_GHOSTS], err) ||
        find_forces(job, range.count, false, err))
        return -1;
    return assay_exchange_account(&path->exchange, err);
}

static int confirm(assay_job *job, assay_err *err)
{
    return find_forces(job, job->plan->range.count, true, err);
}

const assay_bench assay_md_bench = {
    .name = "md",
    .level = 1,
    .summary = "molecular dynamics: the forces between atoms and their listed neighbors",
    .about =
        "The costliest step of a molecular dynamics simulation, as SHOC defines it. Atoms lie "
        "at random in a box, and each has a list of its nearest neighbors. The kernel looks up "
        "each neighbor's position and adds up the Lennard-Jones forces of those inside the "
        "cutoff. That mixes arithmetic with scattered reads, so the order of the atoms in "
        "memory matters a great deal: use --order random to compare with SHOC. With more than "
        "73728 atoms the box grows, and the density stays the same.",
    .work_help = "As SHOC counts it: 8 operations for each listed pair, and 13 more if the pair is "
                 "inside the cutoff. Each of two atoms works out their force for itself.",
    .check_help =
        "Every component of every atom's force, against the host's in double precision. "
        "The error may be (80 + neighbors) times the type's epsilon, times the sum of "
        "the magnitudes of the component's terms. The nearest few neighbors outweigh the rest, so "
        "the same kernel then runs on the same lists with positions at which all weigh alike, and "
        "there one neighbor that is dropped or mistaken is beyond that bound.",
    .untimed_help =
        "All that a simulation would redo only every so many steps: sorting the atoms, "
        "finding their neighbors and laying out the lists. In spatial order, each 128 "
        "atoms get a table that names all their neighbors once, and their lists hold "
        "8-bit or 16-bit places in that table, in an order that suits the banks of local memory. "
        "In random order, under OpenACC and OpenMP target, or if a table would be too long, the "
        "lists hold 32-bit atom numbers. Fetching the positions is always timed; copies to and "
        "from the device are not, nor is the run that the check adds.",
    ASSAY_BENCH_MEMBERS(struct md),
    .mpi_mode = ASSAY_CAN_DIVIDE,
    .prepare = prepare,
    .launcher = { .load = load, .set_up = set_up, .enqueue = enqueue, .confirm = confirm },
};
