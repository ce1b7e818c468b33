#include "cli/analysis_output.h"
#include "cli/requirements_file.h"
#include "common/util.h"

struct screen {
    const char *requirements, *hosts, *threshold;
    uint64_t devices;
};

#define FIELD(name) .offset = offsetof(struct screen, name)

static const assay_option options[] = {
    { "require", 0, ASSAY_TEXT, FIELD(requirements), .value_name = "FILE",
      .help =
          "hold each device to this file's floors, one a line, such as memory/triad >= 3000 GB/s, "
          "flops/fp64 >= 95% or devices >= 4000" },
    { "expect-hosts", 0, ASSAY_TEXT, FIELD(hosts), .value_name = "FILE",
      .help = "name the hosts of this file that never reported, or that have no GPU where others "
              "do; it may have ranges, as node[01-16]" },
    { "expect-devices", 0, ASSAY_COUNT, FIELD(devices), .min = 1, .max = ASSAY_GI,
      .help = "exit with status 1 if the files have fewer devices than this" },
    { "threshold", 0, ASSAY_TEXT, FIELD(threshold), "7.5%", .value_name = "PERCENT",
      .help = "the least shortfall that counts in one case; 0.4 times this counts in several" },
    { 0 }
};

static int read_requirements(const struct screen *given, assay_requirements *requirements,
                             assay_err *err)
{
    if (given->requirements && assay_linefile_read(given->requirements, "floors file", "--require",
                                                   assay_take_requirement, requirements, err))
        return -1;
    if (given->requirements && !requirements->rates.count && !requirements->devices)
        return assay_fail(err,
                          "%s has no floor; give one a line, such as memory/triad >= 3000 GB/s",
                          given->requirements);
    if (given->hosts && assay_linefile_read(given->hosts, "host file", "--expect-hosts",
                                            assay_take_hosts, requirements, err))
        return -1;
    if (given->hosts && !requirements->hosts.count)
        return assay_fail(err, "%s names no host; give one a line", given->hosts);
    requirements->devices = assay_max(requirements->devices, given->devices);
    return 0;
}

static int read_results(assay_fleet *fleet, const assay_settings *settings, assay_err *err)
{
    if (!settings->word_count)
        return assay_fail(
            err, "screen needs result files; name them or their folder, or - for standard input");
    return assay_fleet_read(fleet, settings->words, settings->word_count, err);
}

static int screen(const assay_invocation *invocation)
{
    assay_findings findings = assay_findings_new();
    assay_requirements requirements = { 0 };
    assay_fleet fleet = { 0 };
    struct screen given = { 0 };
    double threshold;
    assay_err err;
    bool failed = assay_options_apply(options, &invocation->settings, &given, &err) ||
                  assay_percent_read("--threshold", given.threshold, &threshold, &err) ||
                  assay_findings_read_policy(invocation, &findings, &err) ||
                  read_requirements(&given, &requirements, &err) ||
                  read_results(&fleet, &invocation->settings, &err);

    int status;

    if (failed) {
        status = assay_exit_with(&err, ASSAY_EXIT_USAGE);
        assay_findings_free(&findings);
    } else {
        assay_screen(&fleet, &requirements, threshold, &findings);
        status = assay_findings_write(invocation, ASSAY_ANALYSIS_SCREEN, &findings);
    }
    assay_fleet_free(&fleet);
    assay_arena_free(&requirements.arena);
    return status;
}

const assay_command assay_screen_command = {
    .name = "screen",
    .arguments = "[OPTION...] FILE...",
    .summary = "finds the devices of a fleet that stand out",
    .about = "Holds each device's latest run of each case against those of its like, and lists the "
             "suspects, worst first: those that are slow, that have a failed or missing row or a "
             "fault of their health, or whose driver or link differs. A FILE may be a folder. "
             "--format hosts prints only their hosts. The exit status is 1 if there is a suspect "
             "or another fault, and 3 if there are too few peers and no floors.",
    .options = options,
    .gives_records = true,
    .run = screen,
};
