#include "measure/group.h"

#define SAMPLE_S 0.005 /* the cards start some 50 us apart, and so overlap for most of this */

enum {
    MAX_REPEATS = 512,
    MIN_FOR_CULPRIT = 3 /* cards; of two, the one that sees a wrong byte may be the innocent one */
};

static assay_measurement *turn_to(assay_group *group, int member, assay_group_activity activity)
{
    group->step = (assay_group_step){ member, activity };
    group->on_step(group->context, group->step);
    return member == ASSAY_WHOLE_GROUP ? NULL : &group->members[member];
}

static const assay_launcher *launcher_of(const assay_group *group)
{
    return group->members->sampler.launcher;
}

static int call_with_jobs(assay_group *group, assay_cards_fn *function, assay_err *err)
{
    assay_job **jobs = assay_new(group->count, sizeof(assay_job *));
    int status;

    for (size_t i = 0; i < group->count; i++)
        jobs[i] = &group->members[i].job;
    status = function(jobs, group->count, err);
    free(jobs);
    return status;
}

static int prepare(assay_group *group, assay_err *err)
{
    for (int i = 0; i < (int)group->count; i++) {
        assay_measurement *member = turn_to(group, i, ASSAY_GROUP_ALLOCATING);

        if (assay_measurement_prepare(member, err) ||
            assay_executions_start(&member->sampler.checker, &member->buffers, err))
            return -1;
    }
    if (!launcher_of(group)->connect_cards)
        return 0;
    turn_to(group, ASSAY_WHOLE_GROUP, ASSAY_GROUP_ALLOCATING);
    return call_with_jobs(group, launcher_of(group)->connect_cards, err);
}

/* The host's clock times a joint case, until its last card is done, as in nccl-tests. */
static int time_jointly(assay_group *group, double *seconds, assay_err *err)
{
    assay_measurement *end = group->members + group->count;
    double start_s;

    turn_to(group, ASSAY_WHOLE_GROUP, ASSAY_GROUP_SAMPLING);
    start_s = assay_now_s();
    for (uint64_t set = 0; set < group->members->sampler.repeats; set++) {
        for (assay_measurement *member = group->members; member < end; member++)
            assay_output_sets_select(&member->sampler.checker.sets, &member->job, set);
        if (call_with_jobs(group, launcher_of(group)->enqueue_cards, err))
            return -1;
    }
    if (launcher_of(group)->wait(&group->members->job, err))
        return -1;
    seconds[0] = assay_now_s() - start_s;
    for (size_t i = 1; i < group->count; i++)
        seconds[i] = seconds[0];
    return 0;
}

/* Each card's own timer gives its time. */
static int time_each(assay_group *group, double *seconds, assay_err *err)
{
    for (int i = 0; i < (int)group->count; i++) {
        assay_measurement *member = turn_to(group, i, ASSAY_GROUP_SAMPLING);
        assay_job *job = &member->job;

        if (job->backend->mark(job->dev, 0, ASSAY_EVENT_START, err))
            return -1;
        for (uint64_t set = 0; set < member->sampler.repeats; set++) {
            assay_output_sets_select(&member->sampler.checker.sets, job, set);
            if (launcher_of(group)->enqueue(job, job->plan->range, err))
                return -1;
        }
        if (job->backend->mark(job->dev, 0, ASSAY_EVENT_STOP, err))
            return -1;
    }
    for (int i = 0; i < (int)group->count; i++) {
        const assay_job *job = &turn_to(group, i, ASSAY_GROUP_SAMPLING)->job;

        if (job->backend->elapsed(job->dev, ASSAY_EVENT_START, ASSAY_EVENT_STOP, &seconds[i], err))
            return -1;
    }
    return 0;
}

/* Takes a sample over poison, and checks each of its executions on each card. */
static int take(assay_group *group, double *seconds, assay_err *err)
{
    uint64_t repeats = group->members->sampler.repeats;
    double start_s, host_s, total_s = 0;

    for (int i = 0; i < (int)group->count; i++) {
        assay_measurement *member = turn_to(group, i, ASSAY_GROUP_SAMPLING);

        if (assay_executions_poison(&member->sampler.checker, &member->buffers, repeats, err))
            return -1;
    }
    start_s = assay_now_s();
    if ((launcher_of(group)->enqueue_cards ? time_jointly : time_each)(group, seconds, err))
        return -1;
    host_s = assay_now_s() - start_s;
    for (size_t i = 0; i < group->count; i++)
        total_s += seconds[i];
    for (int i = 0; i < (int)group->count; i++) {
        assay_sampler *sampler = &turn_to(group, i, ASSAY_GROUP_SAMPLING)->sampler;

        /* The host waits for the slowest card, so a fast card's time is rightly far below its. */
        sampler->best_agreement =
            fmax(sampler->best_agreement, fmax(seconds[i], fmin(total_s, host_s)) / host_s);
        sampler->host_s = host_s;
        sampler->buffers->job->plan->executions += repeats;
        if (assay_executions_check(&sampler->checker, sampler->buffers, repeats, err))
            return -1;
    }
    return 0;
}

/* Makes a sample as long as it should be, as far as all cards have room. Returns whether it grew.
 */
static bool lengthen(assay_group *group)
{
    const assay_sampler *first = &group->members->sampler;
    uint64_t before = first->repeats;
    uint64_t repeats =
        (uint64_t)fmin(round((double)before * fmin(SAMPLE_S / first->host_s, 16)), MAX_REPEATS);

    for (int i = 0; i < (int)group->count && repeats > before; i++) {
        assay_measurement *member = turn_to(group, i, ASSAY_GROUP_ALLOCATING);

        repeats = assay_executions_make_room(&member->sampler.checker, &member->buffers, repeats);
    }
    for (size_t i = 0; i < group->count; i++)
        group->members[i].sampler.repeats = assay_max(repeats, before);
    return repeats > before;
}

static bool has_cold_card(const assay_group *group)
{
    for (size_t i = 0; i < group->count; i++) {
        if (assay_sampler_is_cold(&group->members[i].sampler))
            return true;
    }
    return false;
}

/* The first execution says nothing of the others: NCCL connects the cards in it. */
static int warm_up(assay_group *group, double *seconds, assay_err *err)
{
    for (size_t i = 0; i < group->count; i++)
        group->members[i].sampler.repeats = 1;
    if (take(group, seconds, err))
        return -1;
    for (size_t i = 0; i < group->count; i++)
        group->members[i].sampler.busy_s = assay_now_s();
    do {
        if (take(group, seconds, err))
            return -1;
    } while (lengthen(group) || has_cold_card(group));
    return 0;
}

static int take_samples(assay_group *group, double *seconds, assay_err *err)
{
    assay_measurement *end = group->members + group->count;
    double start_s = assay_now_s();
    bool last = false;

    for (assay_measurement *member = group->members; member < end; member++)
        assay_sampler_make_room(&member->sampler);
    while (!last) {
        last = true;
        for (assay_measurement *member = group->members; member < end; member++)
            last = last && assay_sampler_is_nearly_done(&member->sampler, assay_now_s() - start_s);
        if (take(group, seconds, err))
            return -1;
        for (size_t i = 0; i < group->count; i++) {
            assay_sampler *sampler = &group->members[i].sampler;

            sampler->seconds[sampler->count++] = seconds[i] / (double)sampler->repeats;
            sampler->from_s = start_s;
            sampler->until_s = assay_now_s();
        }
    }
    return 0;
}

static void report_sample(void *context)
{
    turn_to(context, 0, ASSAY_GROUP_SAMPLING);
}

/* A card that runs by itself is measured as in any other case. */
static int time_alone(assay_group *group, assay_err *err)
{
    assay_measurement *member = turn_to(group, 0, ASSAY_GROUP_ALLOCATING);

    member->sampler.on_sample = report_sample;
    member->sampler.context = group;
    return assay_measurement_prepare(member, err) ? -1 : assay_measurement_time(member, err);
}

int assay_group_time(assay_group *group, assay_err *err)
{
    double *seconds;
    bool failed;

    if (group->count == 1)
        return time_alone(group, err);
    seconds = assay_new(group->count, sizeof *seconds);
    failed =
        prepare(group, err) || warm_up(group, seconds, err) || take_samples(group, seconds, err);
    free(seconds);
    return failed ? -1 : 0;
}

assay_result_msg *assay_group_validate(assay_group *group, size_t member)
{
    assay_measurement *measurement = turn_to(group, (int)member, ASSAY_GROUP_CHECKING);

    return assay_measurement_add_spans(measurement, assay_measurement_validate(measurement));
}

/* A card that spoils what it sends shows on the others, so several wrong cards name no culprit. */
static void settle_culprit(assay_result *result, size_t wrong, size_t cards)
{
    if (wrong == 1 && cards >= MIN_FOR_CULPRIT)
        return;
    result->culprit = "";
    result->reason = assay_internf("%zu of %zu cards got wrong data, and 'assay run peer' tests "
                                   "each link; the first was %s",
                                   wrong, cards, result->reason);
}

assay_result_msg *assay_group_validate_all(assay_group *group)
{
    assay_result_msg *chosen = NULL;
    assay_result_detail *detail;
    int64_t checked = 0, wrong_values = 0;
    size_t wrong_cards = 0;

    for (size_t i = 0; i < group->count; i++) {
        assay_result_msg *own = assay_group_validate(group, i);
        bool is_wrong = own->result.status == ASSAY_STATUS_WRONG;

        if (!is_wrong && own->result.status != ASSAY_STATUS_PASSED)
            return wrong_cards ? chosen : own;
        if (!chosen || (is_wrong && !wrong_cards))
            chosen = own;
        wrong_cards += is_wrong;
        checked += own->result.detail->check.checked;
        wrong_values += (int64_t)assay_count_or_zero(own->result.detail->check.wrong);
    }
    if (!chosen)
        return NULL;
    detail = (assay_result_detail *)chosen->result.detail;
    detail->check.checked = checked;
    detail->check.wrong = wrong_values ? wrong_values : -1;
    if (wrong_cards)
        settle_culprit(&chosen->result, wrong_cards, group->count);
    return chosen;
}
