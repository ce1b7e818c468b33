#include "doctor/doctor.h"

#include "common/signals.h"
#include "common/text.h"

#define SILENCE_S 5.0  /* after which the user is told what takes so long */
#define MIN_HANG_S 0.5 /* a driver that is given less has not been shown to hang */

static void blame(assay_probe *probe, const assay_err *err)
{
    assay_diag_sink sink = assay_diag_log_sink(&probe->log);

    assay_diag_error(&sink, probe->last_step, err);
}

static void start(assay_probe *probe)
{
    const assay_listed_device *device = probe->log.device;
    assay_err err;

    if (assay_process_start(&probe->process, probe->module, &err))
        blame(probe, &err);
    else
        assay_channel_send(&probe->process.channel, probe->request, device ? &device->info : NULL,
                           device ? sizeof device->info : 0);
}

/* Returns whether its reply is still to come. */
static bool attend(assay_probe *probe)
{
    assay_diag_sink sink = assay_diag_log_sink(&probe->log);
    assay_message message;
    assay_err err;
    int got;

    if (!probe->process.pid || probe->reply.body)
        return false;
    while ((got = assay_channel_receive(&probe->process.channel, false, &message)) > 0 &&
           message.type == ASSAY_MSG_STEP) {
        sink.take(sink.context, message.body);
        free(message.body);
    }
    if (got > 0) {
        probe->reply = message;
    } else if (got < 0) {
        assay_process_explain(&probe->process, &err);
        blame(probe, &err);
    }
    return !got;
}

void assay_probes_run(assay_probe *probes, size_t count, double timeout_s)
{
    assay_process **waiting = assay_new(count, sizeof(assay_process *));
    double start_s = assay_now_s();
    bool told = false;
    assay_err late;

    for (size_t i = 0; i < count; i++)
        start(&probes[i]);
    for (;;) {
        double waited_s = assay_now_s() - start_s;
        const char *slow = NULL;
        size_t left = 0;

        for (size_t i = 0; i < count; i++) {
            if (attend(&probes[i])) {
                slow = slow ? slow : probes[i].module;
                waiting[left++] = &probes[i].process;
            }
        }
        if (!slow || waited_s >= timeout_s || assay_stop_signal())
            break;
        if (waited_s > SILENCE_S && !told)
            assay_log("waiting up to %s for %s", assay_text_seconds(timeout_s).text, slow);
        told = waited_s > SILENCE_S;
        assay_process_wait(waiting, left, start_s + timeout_s);
    }
    free(waiting);

    assay_err_set(&late, timeout_s < MIN_HANG_S ? ASSAY_ERR_DEADLINE : ASSAY_ERR_DRIVER,
                  "no answer within %s; if it is slow and not hung, as many cards are without "
                  "nvidia-persistenced, raise --timeout, and else see the kernel's log (dmesg)",
                  assay_text_seconds(timeout_s).text);
    for (size_t i = 0; i < count; i++) {
        if (probes[i].process.pid && !probes[i].reply.body)
            blame(&probes[i], &late);
        assay_process_kill(&probes[i].process);
    }
}
