/* Holds the records of one node against the requirements, for the commands that test a node. */
#include "analysis/screen/private.h"

#define MAX_NODE_DEVICES 8 /* a greater count of devices is taken to be the fleet's */

static bool has_count_per_host(const assay_requirements *requirements)
{
    ASSAY_EACH (condition, requirements->conditions) {
        if (condition->property == assay_property_named("devices-per-host"))
            return true;
    }
    return false;
}

void assay_require_of_node(assay_judgement *judgement, const assay_db *db,
                           const assay_requirements *requirements)
{
    assay_findings findings = assay_findings_new();
    assay_judgement *own = &findings.judgement;
    assay_screening s = { db, &own->timeline, .findings = &findings };
    assay_requirements asked = *requirements;

    *own = *judgement;
    own->timeline = (assay_timeline){ 0 };
    assay_timeline_build(&own->arena, &own->timeline, &db, 1);
    asked.hosts = (assay_texts){ 0 };
    if (asked.devices > MAX_NODE_DEVICES) {
        if (!has_count_per_host(&asked))
            assay_raise(own,
                        (assay_subject){ ASSAY_RULE_NOT_JUDGED, .severity = ASSAY_SEVERITY_WARN,
                                         .variant = "devices" },
                        "the requirement \"devices >= %" PRIu64 "\" is left to 'assay screen'; "
                        "for one node, write devices-per-host",
                        asked.devices);
        asked.devices = 0;
    }
    assay_screen_find_current(&s);
    assay_screen_excuse_required(&s, &asked);
    assay_screen_requirements(&s, &asked);
    assay_screen_raise_pending(&s);
    assay_judgement_sort(own);
    own->timeline = judgement->timeline;
    *judgement = *own;
    assay_arena_free(&s.scratch);
    assay_arena_free(&findings.arena);
}
