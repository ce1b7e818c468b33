#include "doctor/doctor.h"

#include <stdlib.h>

#include "common/module.h"
#include "common/util.h"
#include "device/inventory.h"
#include "doctor/check_system.h"
#include "doctor/check_vecadd.h"
#include "doctor/probe.h"
#include "health/device_faults.h"

struct visit {
    assay_doctor *exam;
    assay_probe *errands; /* for the chosen back ends, the best first, and then any for MPI */
    size_t count;
    assay_inventory inventory;
    const assay_listed_device **tried,
        **cards; /* by the vector add; those of CUDA that passed it */
    size_t tried_count, card_count;
};

static void log_step(void *context, const assay_diag_step *found)
{
    static const assay_state states[] = { [ASSAY_STEP_FINE] = ASSAY_STATE_FINE,
                                          [ASSAY_STEP_ABSENT] = ASSAY_STATE_ABSENT,
                                          [ASSAY_STEP_BROKEN] = ASSAY_STATE_BROKEN };
    assay_diag_log *log = context;
    assay_step step = ASSAY_BLANK(assay_step);

    step.part = log->part;
    step.step = assay_intern(found->name);
    step.state = states[found->state];
    step.text = assay_intern(found->text);
    step.fault = found->state == ASSAY_STEP_BROKEN && !found->own;
    if (log->device) {
        step.device = assay_device_name(log->device);
        step.index = (int32_t)log->device->index;
    }
    ASSAY_APPEND(log->arena, log->steps, step);
}

assay_diag_sink assay_diag_log_sink(assay_diag_log *log)
{
    return (assay_diag_sink){ log_step, log };
}

/* Returns a blank step if the log has none of that name. */
static assay_step find_step(const assay_diag_log *log, const char *name)
{
    ASSAY_EACH (step, log->steps) {
        if (assay_equal(step->step, name))
            return *step;
    }
    return ASSAY_BLANK(assay_step);
}

static void keep_steps(assay_doctor *exam, const assay_diag_log *log)
{
    ASSAY_EACH (step, log->steps)
        ASSAY_APPEND(&exam->arena, exam->steps, *step);
}

static unsigned bit_of(const char *backend)
{
    unsigned i = 0;

    while (strcmp(assay_backend_names[i], backend) != 0)
        i++;
    return 1u << i;
}

static bool checks_all(const assay_doctor *exam)
{
    return exam->backends.all || !exam->backends.named;
}

static void add_errand(struct visit *visit, const char *module, const char *last_step)
{
    visit->errands = assay_grow(visit->errands, visit->count, sizeof *visit->errands);
    visit->errands[visit->count++] =
        (assay_probe){ module, ASSAY_MSG_DIAGNOSE, last_step,
                       .notes = { &visit->exam->arena, .part = module } };
}

static void note_devices(const assay_diag_sink *chart, const assay_listing *listing)
{
    char list[1024] = "";

    for (size_t i = 0, alike = 1; i < listing->count; i++, alike++) {
        const char *name = listing->devices[i].name;

        if (i + 1 < listing->count && strcmp(name, listing->devices[i + 1].name) == 0)
            continue;
        if (alike > 1)
            assay_list_add(list, sizeof list, "%zu x %s", alike, name);
        else
            assay_list_add(list, sizeof list, "%s", name);
        alike = 0;
    }
    if (listing->count)
        assay_diag_note(chart, "devices", ASSAY_STEP_FINE, "%s", list);
    if (*listing->trouble.text)
        assay_diag_error(chart, "devices", &listing->trouble);
}

static void ask_modules(struct visit *visit)
{
    const assay_doctor *exam = visit->exam;

    for (const char *const *name = assay_backend_names; *name; name++) {
        if (checks_all(exam) || exam->backends.named & bit_of(*name) ||
            (exam->gl && strcmp(*name, "cuda") == 0))
            add_errand(visit, *name, "devices");
    }
    if (checks_all(exam))
        add_errand(visit, "mpi", "library");
    assay_probes_run(visit->errands, visit->count, exam->timeout_s);
    for (size_t i = 0; i < visit->count; i++) {
        assay_probe *errand = &visit->errands[i];
        assay_diag_sink chart = assay_diag_log_sink(&errand->notes);
        const assay_listing *listing = errand->reply.body;

        if (listing && errand->reply.type == ASSAY_MSG_DEVICES) {
            note_devices(&chart, listing);
            assay_inventory_add(&visit->inventory, errand->module, listing->devices,
                                listing->count);
        }
        free(errand->reply.body);
    }
}

static bool is_nvidias(const assay_listed_device *device)
{
    return device->info.kind == ASSAY_GPU && strstr(device->info.vendor, "NVIDIA");
}

/* After the drivers, which load the kernel module and make the device files if they can. */
static void check_host(const struct visit *visit)
{
    assay_diag_log notes = { &visit->exam->arena, .part = "nvidia" };
    assay_diag_sink chart = assay_diag_log_sink(&notes);
    assay_host_facts facts = { .root = "" };
    bool matters = false;

    for (size_t i = 0; i < visit->inventory.count; i++)
        facts.reached |= is_nvidias(&visit->inventory.devices[i]);
    for (size_t i = 0; i < visit->count; i++) {
        const assay_probe *errand = &visit->errands[i];
        assay_step library = find_step(&errand->notes, "library");

        matters |= strcmp(errand->module, ASSAY_HOST_BACKEND) != 0;
        if (strcmp(errand->module, "cuda") != 0)
            continue;
        facts.hidden = find_step(&errand->notes, "visibility").state == ASSAY_STATE_ABSENT;
        facts.library_missing = library.state == ASSAY_STATE_ABSENT;
        if (library.state == ASSAY_STATE_FINE)
            facts.library = library.text;
    }
    if (matters)
        assay_host_diagnose(&facts, &chart);
    keep_steps(visit->exam, &notes);
}

/* Ways to one device take turns, so without -b there is time only for the best. */
static void choose_devices(struct visit *visit)
{
    const assay_inventory *inventory = &visit->inventory;
    assay_backend_choice backends = visit->exam->backends;

    visit->tried = assay_new(inventory->count, sizeof(assay_listed_device *));
    visit->cards = assay_new(inventory->count, sizeof(assay_listed_device *));
    for (size_t i = 0; i < inventory->count; i++) {
        if (backends.all || backends.named || inventory->devices[i].physical == i)
            visit->tried[visit->tried_count++] = &inventory->devices[i];
    }
}

static void count_pass(struct visit *visit, const assay_listed_device *device, bool *counted)
{
    assay_doctor *exam = visit->exam;

    exam->working |= bit_of(device->backend);
    exam->cpu |= device->info.kind == ASSAY_CPU;
    exam->gpus += device->info.kind == ASSAY_GPU && !counted[device->physical];
    counted[device->physical] = true;
    if (strcmp(device->backend, "cuda") == 0)
        visit->cards[visit->card_count++] = device;
}

/* Each step goes to the end of its back end's chain. */
static void check_vecadd(struct visit *visit)
{
    assay_arena *arena = &visit->exam->arena;
    const assay_diag_log *logs =
        assay_vecadd_check(arena, visit->tried, visit->tried_count, visit->exam->timeout_s);
    bool *counted = assay_arena_new(arena, visit->inventory.count, sizeof *counted);

    for (size_t i = 0; i < visit->tried_count && !assay_stop_signal(); i++) {
        assay_step step = find_step(&logs[i], "vecadd");

        if (step.state == ASSAY_STATE_FINE)
            count_pass(visit, visit->tried[i], counted);
        for (size_t k = 0; k < visit->count; k++) {
            if (assay_equal(step.part, visit->errands[k].module))
                ASSAY_APPEND(arena, visit->errands[k].notes.steps, step);
        }
    }
}

static void check_monitor(const struct visit *visit)
{
    assay_diag_log notes = { &visit->exam->arena, .part = "nvml" };
    assay_diag_sink chart = assay_diag_log_sink(&notes);
    assay_monitor_client observer = { 0 };
    assay_err fault;

    assay_monitor_client_start(&observer, visit->tried, visit->tried_count,
                               assay_now_s() + visit->exam->timeout_s);
    if (*observer.trouble.text)
        assay_diag_error(&chart, "monitor", &observer.trouble);
    else if (observer.count)
        assay_diag_note(&chart, "monitor", ASSAY_STEP_FINE,
                        "it finds %zu card%s, so runs can tell why a row is slow", observer.count,
                        observer.count == 1 ? "" : "s");
    for (size_t i = 0; i < observer.count; i++) {
        while (observer.cards[i].found && assay_health_next_fault(&observer.cards[i], &fault))
            assay_diag_error(&chart, "health", &fault);
    }
    assay_monitor_client_stop(&observer);
    keep_steps(visit->exam, &notes);
}

static void check_pictures(const struct visit *visit)
{
    assay_doctor *exam = visit->exam;
    assay_probe *errands = assay_new(visit->card_count, sizeof *errands);
    assay_diag_log notes = { &exam->arena, .part = "gl" };
    assay_diag_sink chart = assay_diag_log_sink(&notes);

    exam->drawn = visit->card_count > 0;
    if (!exam->drawn)
        assay_diag_note(&chart, "picture", ASSAY_STEP_ABSENT,
                        "no card passed CUDA's vector add; mend CUDA's lines first");
    keep_steps(exam, &notes);
    for (size_t i = 0; i < visit->card_count; i++)
        errands[i] = (assay_probe){ "cuda", ASSAY_MSG_PAINT, "picture",
                                    .notes = { &exam->arena, "gl", .device = visit->cards[i] } };
    assay_probes_run(errands, visit->card_count, exam->timeout_s);
    for (assay_probe *errand = errands; errand < errands + visit->card_count; errand++) {
        exam->drawn &= find_step(&errand->notes, "picture").state == ASSAY_STATE_FINE;
        keep_steps(exam, &errand->notes);
        if (!exam->picture && errand->reply.type == ASSAY_MSG_PICTURE)
            exam->picture = errand->reply.body;
        else
            free(errand->reply.body);
    }
    free(errands);
}

/* The ways to a GPU come first, since they are what most users have come for. */
static void gather_steps(const struct visit *visit)
{
    for (int later = 0; later < 2; later++) {
        for (const assay_probe *errand = visit->errands; errand < visit->errands + visit->count;
             errand++) {
            if (later == (strcmp(errand->module, ASSAY_HOST_BACKEND) == 0 ||
                          strcmp(errand->module, "mpi") == 0))
                keep_steps(visit->exam, &errand->notes);
        }
    }
}

void assay_doctor_run(assay_doctor *exam)
{
    struct visit visit = { .exam = exam };

    ask_modules(&visit);
    check_host(&visit);
    choose_devices(&visit);
    check_vecadd(&visit);
    gather_steps(&visit);
    if (!assay_stop_signal())
        check_monitor(&visit);
    if (exam->gl && !assay_stop_signal())
        check_pictures(&visit);

    free(visit.errands);
    free(visit.tried);
    free(visit.cards);
    assay_inventory_free(&visit.inventory);
}
