/* The rules on a GPU in a reading of its node: its links, the fabric, its repairs and throttling.
 */
#include "health/models.h"
#include "health/node_readings.h"

#define SAME_SPEED 0.95 /* a link with this share of another's speed is no slower */

typedef struct {
    const char *name;
    size_t offset; /* of its assay_gpu_links in assay_gpu_state */
} link_kind;

static const link_kind link_kinds[] = { { "NVLink", offsetof(assay_gpu_state, nvlinks) },
                                        { "C2C link", offsetof(assay_gpu_state, c2c) } };

/* What the cards in one slot of hosts of one kind have. */
typedef struct {
    assay_usual up, gb_per_s;
} slot_links;

typedef struct {
    assay_judgement *judgement;
    assay_arena arena;
    ASSAY_MAP(slot_links) slots;
    const assay_node *node; /* the reading in hand */
} checker;

static assay_subject subject_of(assay_rule_id rule, assay_gpu_reading r, const char *label)
{
    return (assay_subject){ rule, r.run->entries.items[0], .time = r.node->time, .label = label };
}

/* MIG turns a card's NVLinks off. */
static assay_gpu_links links_of(const assay_gpu_state *gpu, const link_kind *kind)
{
    return gpu->mig || gpu->presence != ASSAY_GPU_PRESENT
               ? ASSAY_BLANK(assay_gpu_state).nvlinks
               : *(const assay_gpu_links *)((const char *)gpu + kind->offset);
}

/* A card in a slot has links only through a bridge, which some pairs may have and others not. */
static bool may_be_unbridged(const assay_gpu_state *gpu, const link_kind *kind)
{
    static const char *const modules[] = { "SXM", "HBM3", "H200", "H800", "H20", "B200", "B300" };
    bool is_module = false;

    for (size_t i = 0; i < ASSAY_COUNT_OF(modules); i++)
        is_module |= strstr(gpu->name, modules[i]) != NULL;
    return kind == link_kinds && gpu->nvlinks.up == 0 &&
           (!is_module || strstr(gpu->name, "NVL") || strcasestr(gpu->name, "PCIe"));
}

/* `whose` completes "and ... 18". Returns whether the card has less. */
static bool hold_links_against(checker *c, assay_subject subject, const assay_gpu_state *gpu,
                               const link_kind *kind, double up, double gb_per_s, const char *whose)
{
    assay_gpu_links own = links_of(gpu, kind);
    assay_alert *alert;

    subject.variant = kind->name;
    if (own.up < up) {
        const char *start = assay_allow_for_start(&subject, c->node);

        subject.label = assay_internf("%d of %.0f %ss up", own.up, up, kind->name);
        alert = assay_raise(c->judgement, subject, "%d %s%s up, and %s %.0f%s", own.up, kind->name,
                            own.up == 1 ? " is" : "s are", whose, up, start);
    } else if (own.gb_per_s < SAME_SPEED * gb_per_s) {
        subject.label = assay_internf("slow %s", kind->name);
        alert = assay_raise(c->judgement, subject, "its slowest %s has %g GB/s, and %s %g",
                            kind->name, own.gb_per_s, whose, gb_per_s);
    } else {
        return false;
    }
    assay_alert_add_evidence(c->judgement, alert, "links_up", own.up);
    assay_alert_add_evidence(c->judgement, alert, "expected_links", up);
    assay_alert_add_evidence(c->judgement, alert, "gb_per_s", own.gb_per_s);
    return true;
}

static bool has_less_than_neighbours(checker *c, assay_gpu_reading now, const link_kind *kind)
{
    double up = 0, gb_per_s = NAN;
    bool has_switch = false;

    ASSAY_EACH (other, now.node->gpus) {
        if (!assay_equal(other->name, now.gpu->name))
            continue;
        up = fmax(up, links_of(other, kind).up);
        gb_per_s = fmax(gb_per_s, links_of(other, kind).gb_per_s);
        has_switch |= links_of(other, kind).to_switch > 0;
    }
    return (has_switch || !may_be_unbridged(now.gpu, kind)) &&
           hold_links_against(c, subject_of(ASSAY_RULE_NVLINK_DOWN, now, NULL), now.gpu, kind, up,
                              gb_per_s, "another card of the node has");
}

/* A virtual machine has the links between the cards that it is given, so their count must agree. */
static bool is_same_setting(assay_gpu_reading then, assay_gpu_reading now)
{
    return then.gpu && then.run->on->host == now.run->on->host &&
           assay_equal(then.gpu->pci, now.gpu->pci) &&
           (now.gpu->virtualization <= ASSAY_BARE_METAL ||
            then.node->gpus.count == now.node->gpus.count);
}

/* The alert has the time at which the links were first seen down, so that a waiver can last. */
static bool has_less_than_before(checker *c, const assay_hardware *hardware, assay_gpu_reading now,
                                 const link_kind *kind)
{
    assay_gpu_links own = links_of(now.gpu, kind), best = own;
    assay_subject subject = subject_of(ASSAY_RULE_NVLINK_DOWN, now, NULL);
    const char *best_time = NULL, *since = NULL;

    for (const assay_hardware_run *run = hardware->runs.items; run <= now.run; run++) {
        ASSAY_EACH_VALUE (node, run->on->nodes) {
            assay_gpu_reading then = { run, node,
                                       assay_node_gpu(node, run->entries.items[0]->device) };
            assay_gpu_links had;

            if (!is_same_setting(then, now) || links_of(then.gpu, kind).up < 0)
                continue;
            had = links_of(then.gpu, kind);
            if (had.up > own.up || (had.up == own.up && own.gb_per_s < SAME_SPEED * had.gb_per_s)) {
                best = had;
                best_time = node->time;
                since = NULL;
            } else if (!since) {
                since = node->time;
            }
        }
    }
    subject.time = since;
    return best_time && hold_links_against(c, subject, now.gpu, kind, best.up, best.gb_per_s,
                                           assay_internf("on %.10s it had", best_time));
}

static slot_links *slot_of(checker *c, assay_gpu_reading r, const link_kind *kind)
{
    return ASSAY_MAP_ENSURE(
        &c->arena, c->slots, kind->name, r.gpu->name, r.gpu->pci, r.run->on->run->head->cpu,
        r.gpu->virtualization > ASSAY_BARE_METAL ? assay_internf("%zu", r.node->gpus.count) : "");
}

static void judge_links(checker *c, const assay_hardware *hardware, assay_gpu_reading now,
                        const link_kind *kind)
{
    const slot_links *usual = slot_of(c, now, kind);
    assay_subject subject = subject_of(ASSAY_RULE_NVLINK_DOWN, now, NULL);

    c->node = now.node;
    if (links_of(now.gpu, kind).up < 0 || has_less_than_neighbours(c, now, kind) ||
        has_less_than_before(c, hardware, now, kind))
        return;
    subject.severity = may_be_unbridged(now.gpu, kind) ? ASSAY_SEVERITY_WARN : 0;
    hold_links_against(c, subject, now.gpu, kind, usual->up.value, usual->gb_per_s.value,
                       assay_internf("in %zu of %zu hosts like it that card has", usual->up.count,
                                     usual->up.known));
}

/*
 * A card that is given to a virtual machine without its links has no fabric to join. CUDA does not
 * start on one that needs its fabric, so a card that has just done work does without.
 */
static void judge_fabric(assay_judgement *j, assay_gpu_reading r)
{
    assay_subject subject = subject_of(ASSAY_RULE_FABRIC_FAULT, r, NULL);
    bool has_links = r.gpu->virtualization > ASSAY_BARE_METAL ? r.gpu->nvlinks.up > 0
                                                              : r.gpu->nvlinks.count != 0;

    if (!has_links || (r.run->passed && r.gpu->fabric != ASSAY_FABRIC_FAILED))
        subject.severity = ASSAY_SEVERITY_WARN;
    if (r.gpu->fabric == ASSAY_FABRIC_FAILED) {
        assay_raise(j, subject,
                    "it could not join the NVSwitch fabric; see the log of nvidia-fabricmanager");
    } else if (r.gpu->fabric == ASSAY_FABRIC_NOT_STARTED ||
               r.gpu->fabric == ASSAY_FABRIC_IN_PROGRESS) {
        const char *start = assay_allow_for_start(&subject, r.node);

        assay_raise(
            j, subject,
            "it has not joined the NVSwitch fabric; see whether nvidia-fabricmanager runs%s",
            start);
    }
}

static void judge_flags(assay_judgement *j, assay_gpu_reading r, unsigned raised)
{
    static const struct {
        unsigned flag;
        assay_rule_id rule;
        assay_severity severity;
        const char *label, *text;
    } flags[] = {
        { ASSAY_FLAG_REPAIR_PENDING, ASSAY_RULE_NEEDS_RESET, 0, "repair pending",
          "a faulty memory channel or TPC waits to be repaired" },
        { ASSAY_FLAG_SRAM_THRESHOLD, ASSAY_RULE_SRAM_THRESHOLD, 0, NULL,
          "its SRAM has had more uncorrected errors than NVIDIA's threshold allows" },
        { ASSAY_FLAG_INFOROM_CORRUPT, ASSAY_RULE_INFOROM_CORRUPT, 0, NULL,
          "its InfoROM is corrupt, so its errors and remapped rows may go unrecorded" },
        { ASSAY_FLAG_FABRIC_DEGRADED, ASSAY_RULE_FABRIC_FAULT, 0, NULL,
          "the fabric gives it less than its full bandwidth" },
        { ASSAY_FLAG_FABRIC_UNHEALTHY, ASSAY_RULE_FABRIC_FAULT, 0, NULL,
          "its route through the fabric is unhealthy" },
        { ASSAY_FLAG_FABRIC_MISCONFIGURED, ASSAY_RULE_FABRIC_FAULT, 0, NULL,
          "the fabric is wrongly configured for it; see nvidia-smi -q" },
        { ASSAY_FLAG_FABRIC_RECOVERING, ASSAY_RULE_FABRIC_FAULT, ASSAY_SEVERITY_WARN, NULL,
          "its route through the fabric is being recovered" },
    };

    for (size_t i = 0; i < ASSAY_COUNT_OF(flags); i++) {
        assay_subject subject = subject_of(flags[i].rule, r, flags[i].label);

        subject.severity = flags[i].severity;
        if (raised & flags[i].flag)
            assay_raise(j, subject, "%s", flags[i].text);
    }
}

/* A run that was cut short has only the reading at its start, which leaves the InfoROM out. */
static void judge_earlier_inforom(assay_judgement *j, const assay_hardware *hardware,
                                  assay_gpu_reading r)
{
    for (const assay_hardware_run *run = r.run;
         run > hardware->runs.items &&
         (!r.gpu || assay_node_unread(r.node, ASSAY_SOURCE_INFOROM));) {
        r = assay_gpu_reading_in(--run);
        if (r.gpu)
            judge_flags(j, r, r.gpu->flags & ASSAY_FLAG_INFOROM_CORRUPT);
    }
}

static void judge_recovery(assay_judgement *j, assay_gpu_reading r)
{
    static const char *const demands[] = {
        [ASSAY_RECOVERY_RESET] = "a reset of the card",
        [ASSAY_RECOVERY_REBOOT] = "a restart of the host",
        [ASSAY_RECOVERY_DRAIN_P2P] = "an end to all traffic between the cards",
        [ASSAY_RECOVERY_DRAIN_AND_RESET] = "a reset of the card once its work has ended",
        [ASSAY_RECOVERY_OTHER] = "a recovery action; see nvidia-smi -q",
    };
    bool reboots = r.gpu->recovery == ASSAY_RECOVERY_REBOOT;
    assay_subject subject = subject_of(ASSAY_RULE_NEEDS_RESET, r, reboots ? "needs reboot" : NULL);

    subject.action = reboots ? "reboot" : NULL;
    if (r.gpu->recovery > ASSAY_RECOVERY_NONE)
        assay_raise(j, subject, "the driver asks for %s",
                    demands[assay_min(r.gpu->recovery, ASSAY_RECOVERY_OTHER)]);
}

static bool is_read_again(const assay_hardware *hardware, assay_gpu_reading r)
{
    for (const assay_hardware_run *later = hardware->runs.items + hardware->runs.count - 1;
         later > r.run; later--) {
        assay_gpu_reading again = assay_gpu_reading_in(later);

        if (again.gpu && again.gpu->sensors.readings > 0 &&
            assay_run_may_clear(later->on, r.run->on))
            return true;
    }
    return false;
}

/* A card that was throttled under a job cools down when that ends, and is no better for it. */
static void judge_throttling(assay_judgement *j, const assay_hardware *hardware,
                             assay_gpu_reading r)
{
    const assay_sensors *sensors = &r.gpu->sensors;
    bool is_loaded = r.gpu->busy_percent >= 10;
    assay_subject subject = subject_of(ASSAY_RULE_HARDWARE_SLOWDOWN, r, NULL);
    const char *by = "a hardware slowdown";
    assay_alert *alert;

    if (!(sensors->throttled_by &
          (ASSAY_THROTTLE_BRAKE | ASSAY_THROTTLE_HEAT | ASSAY_THROTTLE_HARDWARE)) ||
        assay_gpu_is_retested(hardware, r.run->on, r.node) ||
        (!is_loaded && is_read_again(hardware, r)))
        return;
    if (sensors->throttled_by & ASSAY_THROTTLE_BRAKE) {
        subject.rule = ASSAY_RULE_POWER_BRAKE;
        by = "the power brake";
    } else if (sensors->throttled_by & ASSAY_THROTTLE_HEAT) {
        subject.rule = ASSAY_RULE_THERMAL_THROTTLE;
        subject.severity =
            assay_model_of_record(subject.device->device)->is_desktop ? ASSAY_SEVERITY_WARN : 0;
        by = sensors->temperature_c > 0 ? assay_internf("heat, at %d C,", sensors->temperature_c)
                                        : "heat";
    }
    alert = assay_raise(j, subject, "throttled by %s %s", by,
                        is_loaded ? "under another program's load" : "while idle");
    assay_alert_add_evidence(j, alert, "clock_mhz", sensors->clock_mhz);
    assay_alert_add_evidence(j, alert, "temperature_c", sensors->temperature_c);
    assay_alert_add_evidence(j, alert, "power_w", sensors->power_w);
}

void assay_judge_gpu_state(assay_judgement *j)
{
    checker c = { .judgement = j };

    ASSAY_EACH_VALUE (hardware, j->timeline.hardware) {
        assay_gpu_reading now = assay_latest_gpu_reading(hardware);

        if (!now.gpu || hardware->presence != ASSAY_HARDWARE_PRESENT)
            continue;
        for (const link_kind *kind = link_kinds; kind < link_kinds + ASSAY_COUNT_OF(link_kinds);
             kind++) {
            slot_links *slot = slot_of(&c, now, kind);

            assay_usual_add(&c.arena, &slot->up, links_of(now.gpu, kind).up);
            assay_usual_add(&c.arena, &slot->gb_per_s, links_of(now.gpu, kind).gb_per_s);
        }
    }
    ASSAY_EACH_VALUE (hardware, j->timeline.hardware) {
        assay_gpu_reading now = assay_latest_gpu_reading(hardware);

        if (!now.gpu)
            continue;
        for (size_t i = 0; i < ASSAY_COUNT_OF(link_kinds); i++) {
            if (hardware->presence == ASSAY_HARDWARE_PRESENT)
                judge_links(&c, hardware, now, &link_kinds[i]);
        }
        judge_fabric(j, now);
        judge_recovery(j, now);
        judge_flags(j, now, now.gpu->flags);
        judge_earlier_inforom(j, hardware, now);
        ASSAY_EACH (run, hardware->runs) {
            assay_gpu_reading then = assay_gpu_reading_in(run);

            if (then.gpu)
                judge_throttling(j, hardware, then);
        }
    }
    assay_arena_free(&c.arena);
}
