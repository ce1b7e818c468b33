/* The properties of a device that a requirement can name, other than its rates. */
#pragma once

#include "health/timeline.h"

typedef enum {
    ASSAY_FORM_COUNT,    /* of faults */
    ASSAY_FORM_QUANTITY, /* a count of parts */
    ASSAY_FORM_WATTS,
    ASSAY_FORM_CELSIUS,
    ASSAY_FORM_SECONDS,
    ASSAY_FORM_PERCENT,
    ASSAY_FORM_NAME, /* a pattern that matches whole words of it */
    ASSAY_FORM_VERSION,
    ASSAY_FORM_SWITCH, /* on or off */
    ASSAY_FORM_LINK    /* a PCIe generation and a width, of which either may be left out */
} assay_value_form;

/* A property's value. What is unknown, or no part of its form, is "" or NaN. */
typedef struct {
    const char *text;
    double number, width;
} assay_property_value;

typedef struct assay_property {
    const char *name;
    assay_value_form form;
    const char *example; /* of what follows the name in a requirement */
    /* Reads a device's value. It is NULL for a count that is a host's. */
    assay_property_value (*read)(const struct assay_property *property,
                                 const assay_hardware *hardware);
    size_t detail; /* for `read`: a counter, or the offset of a text in assay_device */
} assay_property;

/* The `detail` of the properties that are a host's. */
enum {
    ASSAY_HOST_DEVICES,
    ASSAY_HOST_PORTS
};

/* The table of properties ends with one whose name is NULL. */
extern const assay_property assay_properties[];

/* Returns NULL for a name that is not in the table. */
const assay_property *assay_property_named(const char *name);

/* A relation is a set of these: >= is ASSAY_ABOVE | ASSAY_SAME. */
enum {
    ASSAY_BELOW = 1,
    ASSAY_SAME = 2,
    ASSAY_ABOVE = 4
};

/* A version of these characters has an order. One with others is a pattern, for = alone. */
#define ASSAY_VERSION_CHARACTERS "0123456789abcdefABCDEF."

/* A requirement on a property. */
typedef struct {
    const assay_property *property;
    unsigned relation;
    assay_property_value value;
} assay_condition;

/* Whether a value has all that the condition asks about. */
bool assay_condition_applies(const assay_condition *condition, assay_property_value value);

bool assay_condition_holds(const assay_condition *condition, assay_property_value value);

/* These spell a value, as "700 W", and a condition, as "power-limit >= 700 W". */
const char *assay_describe_property(const assay_property *property, assay_property_value value);
const char *assay_describe_condition(const assay_condition *condition);

/* Returns the share of a device's memory that its longest clean burn tested; NaN if unknown. */
double assay_burn_coverage(const assay_hardware *hardware);

/* Whether a later run of the same kind, a burn or not, passed no less work than this one. */
bool assay_run_is_repeated(const assay_hardware *hardware, const assay_hardware_run *run);
