#include "cli/analysis_output.h"
#include "cli/requirements_file.h"
#include "common/util.h"
#include "health/rejudge.h"

struct screen {
    const char *requirements, *hosts, *threshold;
    uint64_t devices;
};

#define FIELD(name) .offset = offsetof(struct screen, name)

static const assay_option options[] = {
    { "require", 0, ASSAY_TEXT, FIELD(requirements), .value_name = "FILE",
      .help =
          "hold the fleet to this file's requirements, one a line, such as memory/triad >= 3000 "
          "GB/s, ecc = on, devices-per-host = 8, uniform or no xid-benign" },
    { "expect-hosts", 0, ASSAY_TEXT, FIELD(hosts), .value_name = "FILE",
      .help = "name the hosts of this file that never reported, that have no GPU where others "
              "do, or whose runs are stale; it may have ranges, as node[01-16]" },
    { "expect-devices", 0, ASSAY_COUNT, FIELD(devices), .min = 1, .max = ASSAY_GI,
      .help = "exit with status 1 if the files have fewer devices than this" },
    { "threshold", 0, ASSAY_TEXT, FIELD(threshold), "7.5%", .value_name = "PERCENT",
      .help = "the least shortfall that counts in one case; 0.4 times this counts in several" },
    { 0 }
};

static int read_requirements(const struct screen *given, assay_requirements *requirements,
                             assay_err *err)
{
    if ((given->requirements && assay_read_requirements(requirements, given->requirements, err)) ||
        (given->hosts && assay_read_hosts(requirements, given->hosts, err)))
        return -1;
    requirements->devices = assay_max(requirements->devices, given->devices);
    return 0;
}

static int read_results(assay_db *db, const assay_settings *settings,
                        const assay_requirements *requirements, assay_err *err)
{
    bool has_run = false;

    if (!settings->word_count)
        return assay_fail(
            err,
            "screen needs result files; name them or their directory, or - for standard input");
    if (assay_db_read(db, settings->words, settings->word_count, err))
        return -1;
    assay_rejudge_speed(db);
    ASSAY_EACH_VALUE (run, db->runs)
        has_run |= assay_db_run_is_measurement(run);
    if (!has_run && db->runs.count)
        return assay_fail(
            err, "%s holds findings, and no run; give the result files that they came from",
            settings->words[0]);
    assay_db_unify_hosts(&db, 1, &requirements->hosts);
    return assay_check_host_names(requirements, db, err);
}

static int screen(const assay_invocation *invocation)
{
    assay_findings findings = assay_findings_new();
    assay_requirements requirements = { 0 };
    assay_db db = { 0 };
    struct screen given = { 0 };
    double threshold;
    assay_err err;
    bool failed = assay_options_apply(options, &invocation->settings, &given, &err) ||
                  assay_percent_read("--threshold", given.threshold, &threshold, &err) ||
                  assay_findings_read_policy(invocation, &findings, &err) ||
                  read_requirements(&given, &requirements, &err) ||
                  read_results(&db, &invocation->settings, &requirements, &err);
    int status;

    if (failed) {
        status = assay_exit_with(&err, ASSAY_EXIT_USAGE);
        assay_findings_free(&findings);
    } else {
        findings.judgement.policy.has_requirements = given.requirements != NULL;
        assay_screen(&db, &requirements, threshold, &findings);
        status = assay_findings_write(invocation, ASSAY_ANALYSIS_SCREEN, &findings);
    }
    assay_db_free(&db);
    assay_arena_free(&requirements.arena);
    return status;
}

const assay_command assay_screen_command = {
    .name = "screen",
    .arguments = "[OPTION...] FILE...",
    .summary = "finds the devices of a fleet that stand out",
    .about =
        "Judges every run by the rules that 'assay list alerts' prints. It then holds each "
        "device, link and host against the others of its model and against the requirements, "
        "and names those that stand out. A FILE may be a directory. --format hosts prints only "
        "the hosts that failed. The exit status is 1 if any did, and 3 if something could not "
        "be judged, as with too few devices and no requirement.",
    .options = options,
    .gives_records = true,
    .run = screen,
};
