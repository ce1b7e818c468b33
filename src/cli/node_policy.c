#include "cli/node_policy.h"

#include "cli/requirements_file.h"
#include "health/waivers.h"

int assay_node_policy_read(assay_node_policy *policy, const assay_shared *shared,
                           const char *requirements, assay_err *err)
{
    policy->has_requirements = requirements != NULL;
    if (assay_read_waivers(&policy->waived, shared->waivers, err) ||
        (requirements && assay_read_requirements(&policy->requirements, requirements, err)))
        return -1;
    policy->waived.policy.strict = shared->strict;
    policy->waived.policy.uniform = policy->requirements.uniform;
    return 0;
}

static bool fails_as_not_uniform(const assay_alert *alert)
{
    assay_rule_id rule = assay_rule_named(alert->code);

    return alert->severity == ASSAY_SEVERITY_FAIL &&
           (rule == ASSAY_RULE_DRIVER_DIFFERS || rule == ASSAY_RULE_VBIOS_DIFFERS ||
            rule == ASSAY_RULE_POWER_LIMIT_DIFFERS);
}

/* The result file does not have the requirements, so their alerts are marked to stand as stored. */
void assay_node_policy_require(const assay_node_policy *policy, assay_judgement *judgement,
                               const assay_db *live)
{
    assay_arena arena = { 0 };
    assay_tally earlier = { 0 };

    if (!policy->has_requirements)
        return;
    ASSAY_EACH_VALUE (alert, judgement->alerts)
        assay_tally_add(&arena, &earlier, assay_arena_format(&arena, "%p", (void *)alert));
    assay_require_of_node(judgement, live, &policy->requirements);
    ASSAY_EACH_VALUE (alert, judgement->alerts) {
        if (fails_as_not_uniform(alert) ||
            !assay_tally_count(&earlier, assay_arena_format(&arena, "%p", (void *)alert)))
            alert->basis = ASSAY_BASIS_REQUIREMENT;
    }
    assay_arena_free(&arena);
}

void assay_node_policy_free(assay_node_policy *policy)
{
    assay_arena_free(&policy->waived.arena);
    assay_arena_free(&policy->requirements.arena);
}
