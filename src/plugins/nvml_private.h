/* What the files of NVIDIA's monitor share: the library's functions, and how they are asked. */
#pragma once

#include "common/abi/monitor.h"
#include "common/util.h"
#include "plugins/nvml_abi.h"

enum {
    MIN_LINKS = 18, /* asked about on any card: it may lack some of the lower numbers */
    MAX_LINKS = 256,
    MAX_TEMPERATURE_C = 200
};

struct assay_card {
    nvml_device own;   /* a MIG slice, or the same as the next */
    nvml_device board; /* which has the sensors */
    nvml_events events;
    unsigned xids[ASSAY_MAX_XIDS];
    bool lost, needs_reset, has_sensed;
    unsigned sensor_error;
    double power_limit_w; /* as last read */
    double energy_due_s;  /* when to read the energy counter next */
    assay_card *next;
};

extern struct nvml_functions {
#define MEMBER(name, ...) unsigned (*name)(__VA_ARGS__); /* NOLINT(bugprone-macro-parentheses) */
    NVML_FUNCTIONS(MEMBER)
    NVML_UNTAGGED_FUNCTIONS(MEMBER)
    const char *(*nvmlErrorString)(unsigned);
} nvml;

#define CALL(name, ...) (nvml.name ? nvml.name(__VA_ARGS__) : NV_ERROR_FUNCTION_NOT_FOUND)

/* Whether a question about the card's board was answered. */
#define ASK(card, name, ...) answered(card, CALL(name, (card)->board, __VA_ARGS__))

static inline bool answered(assay_card *card, unsigned status)
{
    card->lost |= status == NV_ERROR_GPU_IS_LOST;
    card->needs_reset |= status == NV_ERROR_RESET_REQUIRED;
    return status == NV_SUCCESS;
}

static inline double plausible(double value, double max)
{
    return value > 0 && value <= max ? value : 0;
}

/* Asks for one number, which NVML writes to the caller's `value`. Gives 0 if that is unknown. */
#define READ(card, max, name, ...) (ASK(card, name, __VA_ARGS__) ? plausible(value, max) : 0)

/* Returns -1 for a counter that has every bit set. */
static inline int64_t known_count(unsigned long long count)
{
    return count == UINT32_MAX || count > INT64_MAX ? -1 : (int64_t)count;
}

#define ASK_TEXT(card, name, to)                                                                   \
    do {                                                                                           \
        if (!ASK(card, name, to, sizeof(to)))                                                      \
            *(to) = '\0';                                                                          \
    } while (0)

/* Returns -1 for a field that the card does not have. */
static inline int64_t field_value(const nvml_field *field)
{
    if (field->status != NV_SUCCESS)
        return -1;
    return known_count(field->type == NV_VALUE_TYPE_UNSIGNED_INT ? field->value.narrow
                                                                 : field->value.wide);
}

int assay_nvml_fail(assay_err *err, const char *doing, unsigned status);

/* These are in nvml_state.c. */
assay_card_links assay_nvml_read_nvlinks(assay_card *card);
void assay_nvml_read_nvlink_peers(assay_card *card, assay_card_facts *facts);
int assay_nvml_count(unsigned *cards, assay_err *err);
int assay_nvml_identify(unsigned index, assay_card_identity *identity, assay_err *err);
void assay_nvml_inspect(assay_card *card, assay_card_details *details);
bool assay_nvml_has_corrupt_inforom(assay_card *card);
