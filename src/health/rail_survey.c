#include "health/rail_survey.h"

bool assay_result_is_rail_pair(const assay_result *result)
{
    return result->ends.count == 2 && *result->peer && result->rank >= 0 &&
           result->peer_rank >= 0 && result->rank != result->peer_rank;
}

static assay_trial_outcome outcome_of(const assay_result *result)
{
    if (result->status == ASSAY_STATUS_UNSUPPORTED)
        return ASSAY_TRIAL_UNSUPPORTED;
    if (result->status == ASSAY_STATUS_PASSED)
        return assay_result_lacks_rate(result) ? ASSAY_TRIAL_VOID : ASSAY_TRIAL_PASSED;
    if (*result->culprit || result->blame == ASSAY_BLAME_OTHER_USER ||
        result->blame == ASSAY_BLAME_ASSAY || result->blame == ASSAY_BLAME_DEADLINE)
        return ASSAY_TRIAL_VOID;
    return result->status == ASSAY_STATUS_WRONG ? ASSAY_TRIAL_WRONG : ASSAY_TRIAL_BROKEN;
}

assay_rail_trial assay_rail_trial_of(const assay_result *result)
{
    const assay_rail_end *ends = result->ends.items;
    assay_rail_trial trial = { outcome_of(result),
                               { result->rank, result->peer_rank },
                               .crossed = ends[0].rail != ends[1].rail };

    if (trial.outcome >= ASSAY_TRIAL_UNSUPPORTED) {
        trial.at_fault[0] = !*result->culprit || assay_equal(result->culprit, result->device);
        trial.at_fault[1] = !*result->culprit || assay_equal(result->culprit, result->peer);
    }
    /* NVLink between nodes would make every adapter look slow. */
    if (trial.outcome == ASSAY_TRIAL_PASSED && (*ends[0].adapter || !*ends[0].transport) &&
        assay_values_number(&result->workload->params, "length") >= ASSAY_RAIL_MIN_JUDGED)
        trial.rate = result->median;
    return trial;
}

assay_rail_link *assay_rail_survey_add(assay_arena *arena, assay_rail_survey *survey,
                                       const assay_rail_trial *trial)
{
    assay_rail_link *link = assay_arena_new(arena, 1, sizeof *link);

    link->trial = *trial;
    ASSAY_APPEND(arena, survey->links, link);
    for (size_t side = 0; side < 2; side++) {
        assay_rail_standing *end = &survey->ends[trial->ranks[side]];

        end->is_unusable |= trial->at_fault[side];
        if (trial->outcome < ASSAY_TRIAL_UNSUPPORTED)
            ASSAY_APPEND(arena, end->links, link);
    }
    return link;
}

/* Returns a number that is the same for links between the same two models of card. */
static uint64_t kind_of(const assay_rail_survey *survey, const assay_rail_link *link)
{
    return survey->ends[link->trial.ranks[0]].model + survey->ends[link->trial.ranks[1]].model;
}

/*
 * A slow end slows each partner that it is given, so each end counts with its best link. Of two in
 * the middle, the faster counts: with two nodes and two rails, one bad adapter slows half the ends.
 */
static void set_usual_rate(assay_rail_survey *survey, uint64_t kind)
{
    double *best = assay_new(survey->count, sizeof *best);
    size_t count = 0;

    for (size_t rank = 0; rank < survey->count; rank++) {
        ASSAY_EACH_VALUE (link, survey->ends[rank].links) {
            if (kind_of(survey, link) == kind)
                best[count] = fmax(best[count], link->trial.rate);
        }
        count += best[count] > 0;
    }
    assay_sort_reals(best, count);
    ASSAY_EACH_VALUE (link, survey->links) {
        if (kind_of(survey, link) == kind)
            link->usual = best[count / 2];
    }
    free(best);
}

/* A fabric may keep its rails apart, or slow between them, but may never spoil data. */
static bool has_two_witnesses(const assay_rail_survey *survey, int32_t rank)
{
    int32_t first = -1;

    ASSAY_EACH_VALUE (link, survey->ends[rank].links) {
        int32_t far = assay_rail_far_end(link, rank);

        if (!survey->ends[far].is_cleared ||
            (link->trial.crossed && link->trial.outcome != ASSAY_TRIAL_WRONG))
            continue;
        if (first >= 0 && far != first)
            return true;
        first = far;
    }
    return false;
}

void assay_rail_survey_update(assay_rail_survey *survey)
{
    ASSAY_EACH_VALUE (link, survey->links)
        link->usual = 0;
    ASSAY_EACH_VALUE (link, survey->links) {
        assay_trial_outcome outcome = link->trial.outcome;

        if (link->trial.rate > 0 && link->usual == 0)
            set_usual_rate(survey, kind_of(survey, link));
        link->is_slow =
            link->trial.rate > 0 && link->trial.rate < ASSAY_RAIL_SLOW_SHARE * link->usual;
        link->is_bad =
            link->is_slow || outcome == ASSAY_TRIAL_WRONG || outcome == ASSAY_TRIAL_BROKEN;
    }
    for (assay_rail_standing *end = survey->ends; end < survey->ends + survey->count; end++) {
        end->is_cleared = false;
        ASSAY_EACH_VALUE (link, end->links)
            end->is_cleared |= !link->is_bad;
    }
    for (size_t rank = 0; rank < survey->count; rank++)
        survey->ends[rank].is_pinned =
            !survey->ends[rank].is_cleared && has_two_witnesses(survey, (int32_t)rank);
}

size_t assay_rail_meetings(const assay_rail_survey *survey, int32_t rank, int32_t other,
                           bool only_bad)
{
    size_t count = 0;

    ASSAY_EACH_VALUE (link, survey->ends[rank].links)
        count += assay_rail_far_end(link, rank) == other && (link->is_bad || !only_bad);
    return count;
}
