#include "bench/level0/burn/burn.h"
#include "cli/command.h"
#include "cli/session_options.h"
#include "run/burn_session.h"

#define REPLAY_S 20.0

struct request {
    assay_burn_session burn;
    const char *loads, *replay_path;
};

#define FIELD(name) .offset = offsetof(struct request, name)

static const assay_option options[] = {
    ASSAY_DEVICE_OPTIONS,
    { "time", 0, ASSAY_TIME, FIELD(burn.session.config.repeat_s), "10m",
      .help = "hold the load for this long, and then finish the round; 20s under --replay" },
    { "load", 0, ASSAY_TEXT, FIELD(loads), .value_name = "LIST",
      .help = "hold only these loads, of arithmetic, memory and units; one alone is a soak test" },
    { "replay", 0, ASSAY_TEXT, FIELD(replay_path), .value_name = "FILE",
      .help = "run again the very work in which that result file found wrong values" },
    { "memory", 0, ASSAY_COUNT, FIELD(burn.memory), "auto", .min = BURN_TILE_BYTES,
      .max = ASSAY_MAX_LENGTH, .value_name = "BYTES",
      .help = "how much of each device's memory to use; auto is 95% of what is free on a card, and "
              "a tenth of what the job may have of the host's" },
    ASSAY_SESSION_OPTIONS,
    { 0 }
};

static int read_request(assay_session *session, assay_settings *settings, assay_err *err)
{
    const struct request *request = (struct request *)session;
    assay_burn_session *burn = (assay_burn_session *)session;
    assay_run_config *config = &session->config;

    if (settings->word_count)
        return assay_fail(err, "burn takes no argument, such as '%s'; the time goes after --time",
                          settings->words[0]);
    if (request->replay_path && request->loads)
        return assay_fail(err, "--replay takes the loads from its file; leave out --load");
    session->replays = request->replay_path != NULL;
    if (session->replays && !assay_settings_find(settings, "time"))
        config->repeat_s = REPLAY_S;
    if (session->allowed_s < config->repeat_s + 60)
        return assay_fail(err, "the --deadline could pass before the last round ends; allow a "
                               "minute more than the --time");
    if (session->replays ? assay_burn_schedule_replay(&burn->schedule, request->replay_path, err)
                         : assay_burn_schedule_loads(&burn->schedule, request->loads, err))
        return -1;
    assay_burn_schedule_time(&burn->schedule, config->repeat_s, config->timeout_s / 4);
    assay_burn_session_plan(burn);
    return 0;
}

const assay_session_ops assay_burn_ops = { options, sizeof(struct request),
                                           .read_request = read_request,
                                           .settle = assay_burn_session_settle,
                                           .perform = assay_burn_session_perform };

static int burn_command(const assay_invocation *invocation)
{
    return assay_session_main(&assay_burn_ops, invocation, NULL);
}

const assay_command assay_burn_command = {
    .name = "burn",
    .arguments = "[OPTION...]",
    .summary = "holds a checked load on the devices for a time",
    .about =
        "The stability test. Every selected device at once, and under mpirun or srun every "
        "rank's, goes round three loads: tests of each kind of unit, on which its SMs vote; "
        "pattern tests of its memory; and matrix arithmetic of each type. The data are new in "
        "every round, and every value is checked. Records are written as it goes. It ends with "
        "the wrong values that were found, and with how far the rate fell from the first minute "
        "to the last, and why. Every round is judged: a wrong value, a fault of the card, "
        "throttling by heat or the power brake, or a rate far below the card's peak gives exit "
        "status 1.",
    .options = options,
    .gives_records = true,
    .joins_ranks = true,
    .run = burn_command,
};
