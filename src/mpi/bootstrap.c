#include "mpi/bootstrap.h"

#include <limits.h>
#include <unistd.h>

#include "common/module.h"
#include "common/text.h"
#include "health/judge.h"

#define SETUP_TIMEOUT_S 65 /* a driver has a minute to list its devices */

/* What the environment says, before MPI is asked. */
typedef struct {
    const char *launcher; /* NULL if there is none, or it is srun with one task */
    int rank;
    int count; /* 0 if the launcher does not tell */
} launch_origin;

/* -1 if it is not set, or no such number. */
static int number_in(const char *variable)
{
    const char *text = getenv(variable);
    long long value;
    char *end;

    if (!text)
        return -1;
    value = strtoll(text, &end, 10);
    return end != text && !*end && value >= 0 && value <= INT_MAX ? (int)value : -1;
}

/*
 * The tasks of the srun that started this process, or 0. A batch script has SLURM_NTASKS but no
 * step, salloc's shell has a step with a huge number, and srun --pty gives the terminal to one
 * task.
 */
static int srun_tasks(void)
{
    int tasks = number_in("SLURM_STEP_NUM_TASKS");

    if (getenv("SLURM_SCRIPT_CONTEXT") || getenv("SLURM_PTY_PORT"))
        return 1;
    if (getenv("SLURM_STEP_ID") && number_in("SLURM_STEP_ID") < 0)
        return 1;
    if (tasks < 0 && (getenv("SLURM_STEP_ID") || number_in("SLURM_PROCID") > 0))
        tasks = number_in("SLURM_NTASKS");
    return tasks < 0 ? 0 : tasks;
}

static launch_origin origin_of(const char *launcher, const char *rank_variable, int count)
{
    int rank = number_in(rank_variable);

    return (launch_origin){ launcher, rank < 0 ? 0 : rank, count };
}

/* mpirun comes first: inside a Slurm job it starts its own daemons through srun. */
static launch_origin find_origin(void)
{
    int open_mpi = number_in("OMPI_COMM_WORLD_SIZE"), pmi = number_in("PMI_SIZE");
    int tasks = srun_tasks();

    if (open_mpi > 0)
        return origin_of("mpirun", "OMPI_COMM_WORLD_RANK", open_mpi);
    if (pmi > 0 && pmi != tasks)
        return origin_of("mpiexec", "PMI_RANK", pmi);
    if (tasks > 1)
        return origin_of("srun", pmi > 0 ? "PMI_RANK" : "SLURM_PROCID", tasks);
    if (!tasks && number_in("PMIX_RANK") >= 0)
        return origin_of("a PMIx launcher", "PMIX_RANK", 0);
    return (launch_origin){ NULL, 0, 1 };
}

static const struct assay_comm *joined;

/* MPI does not say which host or link failed. */
static void on_loss(const assay_err *err)
{
    int status = assay_exit_status_of_rule(ASSAY_RULE_JOB_FAILED);

    assay_log("%s: %s", assay_host_name(), err->text);
    joined->abort(status);
    _Exit(status);
}

/*
 * Ranks that cannot reach each other leave the word to rank 0, and give it time, since a launcher
 * kills the job at the first exit.
 */
static int refuse_apart(const launch_origin *origin, const assay_err *err)
{
    if (origin->rank)
        sleep(3);
    else
        assay_log("%s", err->text);
    return ASSAY_EXIT_USAGE;
}

static void explain_apart(const launch_origin *origin, const char *cause, const char *remedy,
                          assay_err *err)
{
    const char *count = origin->count ? assay_internf("%d", origin->count) : "several";

    assay_err_set(
        err, ASSAY_ERR_FAILED,
        "%s started %s ranks, but %s; %s, or give --no-mpi to run them as unrelated jobs, "
        "with %%h and %%r in -o for the host and the rank",
        origin->launcher, count, cause, remedy);
}

static const char *srun_remedy(void)
{
    char version[128];

    joined->version(version, sizeof version);
    if (strstr(version, "CRAY MPICH"))
        return "add --mpi=cray_shasta to srun";
    return strstr(version, "Open MPI")
               ? "add --mpi=pmix to srun"
               : "add --mpi=pmi2 or --mpi=pmix to srun, as 'srun --mpi=list' offers";
}

/* Open MPI would abort, with the exit status on which a site drains the node. */
static bool srun_lacks_pmi(const launch_origin *origin)
{
    char version[128];

    joined->version(version, sizeof version);
    return strstr(version, "Open MPI") && strcmp(origin->launcher, "srun") == 0 &&
           !getenv("PMIX_RANK") && !getenv("PMI_RANK");
}

/* `refusal` is what to say in place of MPI's absence, if anything. */
static int join(assay_ranks *ranks, assay_control *control, bool alone, bool threaded,
                const assay_err *refusal)
{
    launch_origin origin = find_origin();
    assay_err err;

    joined = &assay_comm_alone;
    if (origin.launcher && !alone &&
        !(joined = assay_module_load(ASSAY_MODULE_COMM, "mpi", &err))) {
        joined = &assay_comm_alone;
        if (origin.count != 1 && assay_module_exists("mpi")) { /* may be this host's fault alone */
            assay_log("%s: MPI does not load: %s, or give --no-mpi", assay_host_name(), err.text);
            return assay_exit_status_of_rule(ASSAY_RULE_ASSAY_ERROR);
        }
        if (origin.count != 1) {
            explain_apart(&origin, "this build has no MPI", "configure it with --with-mpi", &err);
            return refuse_apart(&origin, refusal ? refusal : &err);
        }
    }
    if (origin.launcher && srun_lacks_pmi(&origin)) {
        explain_apart(&origin, "gave MPI no way to join them", srun_remedy(), &err);
        return refuse_apart(&origin, refusal ? refusal : &err);
    }
    if (assay_ranks_join(ranks, joined, assay_host_name(), threaded, on_loss, &err)) {
        assay_log("%s: %s", assay_host_name(), err.text);
        return assay_exit_status_of_rule(ASSAY_RULE_ASSAY_ERROR);
    }
    if (origin.launcher && assay_is_launched(ranks) && ranks->count == 1 &&
        (origin.count > 1 || origin.rank)) {
        assay_ranks_leave(ranks);
        explain_apart(&origin, "MPI takes each for a job of its own",
                      strcmp(origin.launcher, "srun") == 0
                          ? srun_remedy()
                          : "use the launcher of the MPI that built assay",
                      &err);
        return refuse_apart(&origin, refusal ? refusal : &err);
    }
    *control =
        (assay_control){ .ranks = ranks, .timeout_s = SETUP_TIMEOUT_S, .deadline_s = HUGE_VAL };
    return 0;
}

int assay_mpi_start(assay_ranks *ranks, assay_control *control, bool alone, bool threaded)
{
    return join(ranks, control, alone, threaded, NULL);
}

int assay_mpi_finish(assay_ranks *ranks, assay_control *control, int status)
{
    assay_control_free(control);
    if (*control->silence.text) {
        if (!control->silence_reported)
            assay_log("%s", control->silence.text);
        ranks->comm->abort(assay_control_broken_status());
    }
    /* MPI_Finalize would wait for ranks that a signal has ended. */
    if (!control->broken)
        assay_ranks_leave(ranks);
    return status;
}

int assay_refuse_together(int argc, char *const *argv, const assay_err *err)
{
    bool alone = false;
    assay_ranks ranks = { .comm = &assay_comm_alone };
    assay_control control = { 0 };
    int status;

    for (int i = 1; i < argc; i++)
        alone = alone || strcmp(argv[i], "--no-mpi") == 0;
    status = join(&ranks, &control, alone, false, err);
    if (status)
        return status;
    return assay_mpi_finish(&ranks, &control,
                            assay_control_first_error(&control, ASSAY_EXIT_USAGE, err));
}

/* Strings in threes, each with its 0: name, value and origin. A word has no name. */
static char *pack(const assay_settings *settings, const char *const *own, uint64_t *bytes)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);

    ASSAY_EACH (setting, *settings) {
        if (assay_index_of(own, setting->name) < 0)
            fprintf(out, "%s%c%s%c%s%c", setting->name, 0, setting->value, 0, setting->origin, 0);
    }
    for (size_t i = 0; i < settings->word_count; i++)
        fprintf(out, "%c%s%c%c", 0, settings->words[i], 0, 0);
    fclose(out);
    *bytes = size;
    return text;
}

void assay_follow_rank_0(assay_control *control, const assay_settings *given,
                         const char *const *own, assay_settings *settings)
{
    uint64_t bytes = 0;
    char *text = control->ranks->rank ? NULL : pack(given, own, &bytes);
    bool told = assay_control_reduce(control, &bytes, 1, ASSAY_MAX_U64);

    text = assay_resize(text, bytes + 1, 1);
    told = told && assay_control_broadcast(control, text, bytes);
    for (size_t at = 0; told && at < bytes;) {
        const char *name = text + at, *value = name + strlen(name) + 1;
        const char *origin = value + strlen(value) + 1;

        if (*name)
            assay_settings_add(settings, name, value, origin);
        else
            assay_settings_add_word(settings, value);
        at = (size_t)(origin - text) + strlen(origin) + 1;
    }
    ASSAY_EACH (item, *given) {
        if (assay_index_of(own, item->name) >= 0)
            assay_settings_add(settings, item->name, item->value, item->origin);
    }
    free(text);
}

char *assay_expand_path(const char *pattern)
{
    char *path = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&path, &size);

    for (const char *at = pattern; *at; at++) {
        if (*at != '%' || !at[1] || !strchr("hr%", at[1]))
            fputc(*at, out);
        else if (*++at == 'r')
            fprintf(out, "%d", find_origin().rank);
        else
            fputs(*at == 'h' ? assay_host_name() : "%", out);
    }
    fclose(out);
    return path;
}
