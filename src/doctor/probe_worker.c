#include "doctor/doctor.h"

#include <unistd.h>

#include "common/module.h"
#include "common/surroundings.h"
#include "run/worker.h"

static void send_step(void *context, const assay_diag_step *step)
{
    assay_diag_step sent = *step;
    assay_err err;

    assay_err_set(&err, step->kind, "%s", step->text);
    if (step->state == ASSAY_STEP_BROKEN && assay_blame_surroundings(&err, "")) {
        sent.kind = err.kind;
        assay_print_to(sent.text, sizeof sent.text, "%s", err.text);
    }
    assay_channel_send(context, ASSAY_MSG_STEP, &sent, sizeof sent);
}

/* A library that is there and yet does not load is not merely absent. */
static int note_not_loaded(const assay_diag_sink *sink, const char *module, assay_err *err)
{
    if (err->kind == ASSAY_ERR_ABSENT && assay_module_exists(module) &&
        !strstr(err->text, "No such file"))
        err->kind = ASSAY_ERR_FAILED;
    return assay_diag_error(sink, "module", err);
}

/* Returns NULL if there is none. */
static const char *find_program(const char *name)
{
    const char *list = getenv("PATH");

    while (list && *list) {
        size_t length = strcspn(list, ":");
        const char *path = assay_internf("%.*s/%s", (int)length, list, name);

        if (length && access(path, X_OK) == 0)
            return path;
        list += length + (list[length] == ':');
    }
    return NULL;
}

/* MPI is not started: without a launcher that fails on many a cluster where it works with one. */
static void check_mpi(const assay_diag_sink *sink)
{
    static const char *const launchers[] = { "mpirun", "mpiexec", "srun" };
    const struct assay_comm *comm;
    const char *launcher = NULL;
    char version[128];
    assay_err err;

    if (!(comm = assay_module_load(ASSAY_MODULE_COMM, "mpi", &err))) {
        note_not_loaded(sink, "mpi", &err);
        return;
    }
    comm->version(version, sizeof version);
    assay_diag_note(sink, "library", ASSAY_STEP_FINE, "%s loads", version);
    for (size_t i = 0; i < ASSAY_COUNT_OF(launchers) && !launcher; i++)
        launcher = find_program(launchers[i]);
    if (launcher)
        assay_diag_note(sink, "launcher", ASSAY_STEP_FINE, "%s is in PATH", launcher);
    else
        assay_diag_note(sink, "launcher", ASSAY_STEP_ABSENT,
                        "PATH has no mpirun, mpiexec or srun; load this MPI's environment module, "
                        "or install its programs (Open MPI: openmpi-bin)");
}

static int check_backend(const assay_diag_sink *sink, const char *name)
{
    const struct assay_backend *backend;
    assay_err err;

    if (!(backend = assay_module_load(ASSAY_MODULE_BACKEND, name, &err)))
        return note_not_loaded(sink, name, &err);
    return backend->diagnose ? backend->diagnose(sink) : 0;
}

void assay_doctor_serve(const assay_channel *channel, const char *module,
                        const assay_message *request)
{
    assay_diag_sink sink = { send_step, (void *)channel };
    assay_pixel *picture = NULL;

    if (request->type == ASSAY_MSG_PAINT) {
        assay_err err;
        const struct assay_canvas *canvas = assay_module_load(ASSAY_MODULE_CANVAS, "egl", &err);

        if (canvas)
            picture = assay_gl_check(&sink, canvas, module, request->body);
        else
            note_not_loaded(&sink, "egl", &err);
    } else if (strcmp(module, "mpi") == 0) {
        check_mpi(&sink);
    } else if (!check_backend(&sink, module)) {
        assay_worker_list(channel, module);
        return;
    }
    assay_channel_send(channel, picture ? ASSAY_MSG_PICTURE : ASSAY_MSG_READY, picture,
                       picture ? ASSAY_PICTURE_PIXELS * sizeof *picture : 0);
    free(picture);
}
