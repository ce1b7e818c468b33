/*
 * A table of fields describes a struct: each member's key, type and place. The JSON, the CSV, the
 * SQL and the schema all follow from such tables. field_table.c has those of the records.
 */
#pragma once

#include <stddef.h>

#include "results/finding_records.h"

typedef enum {
    ASSAY_FIELD_TEXT,
    ASSAY_FIELD_REAL,
    ASSAY_FIELD_INTEGER, /* of 16, 32 or 64 bits, and never negative */
    ASSAY_FIELD_BOOL,
    ASSAY_FIELD_ENUM, /* stored as its word */
    ASSAY_FIELD_BITS, /* stored as an array of words, of which the first is that of bit 0 */
    ASSAY_FIELD_VALUES,
    ASSAY_FIELD_OBJECT,
    ASSAY_FIELD_WORKLOAD, /* a pointer to an interned one */
    ASSAY_FIELD_DETAIL    /* a pointer to an assay_result_detail */
} assay_field_type;

typedef struct assay_fields assay_fields;

typedef struct {
    assay_field_type type;
    size_t offset;
    size_t size; /* of the member or, in a list, of an item */
    bool is_list;
    const char *const *words;
    const assay_fields *object;
    const char *key; /* NULL for a struct whose fields count as those of its parent */
    bool required;   /* it is written even when it is false or empty */
    int csv;         /* its column in the CSV of results, from 1 */
    bool sql;        /* it has a column in the index */
    bool is_time;    /* a text that the decoder converts to UTC */

    /* Only the schema uses the rest, and the `words` of a text, which are all that it may be. */
    bool may_be_absent; /* this release always writes it, but the format does not demand it */
    bool positive, never_empty;
    int max;
    enum {
        ASSAY_ANY_VALUES,
        ASSAY_SCALAR_VALUES, /* numbers and texts */
        ASSAY_COUNT_VALUES
    } holds;
} assay_field;

struct assay_fields {
    assay_record_kind kind; /* 0 for a struct that is no record */
    size_t size;
    const assay_field *items;
    size_t count;
};

/* Defines TYPE_fields, the table of a struct. Each of its lines is one of the macros below. */
#define ASSAY_FIELDS(type, record_kind, ...)                                                       \
    static const assay_field type##_lines[] = { __VA_ARGS__ };                                     \
    const assay_fields type##_fields = { record_kind, sizeof(type), type##_lines,                  \
                                         sizeof type##_lines / sizeof(assay_field) }

/* A line has the struct and the member, then the key, and then any of assay_field's options. */
/* clang-format off */
#define ASSAY_FIELD(type, member, ...) \
    { ASSAY_TYPE_OF(((type *)0)->member), offsetof(type, member), sizeof(((type *)0)->member), \
      .key = __VA_ARGS__ }
#define ASSAY_FIELD_LIST(type, member, ...) \
    { ASSAY_TYPE_OF(*((type *)0)->member.items), offsetof(type, member), \
      sizeof(*((type *)0)->member.items), true, .key = __VA_ARGS__ }
#define ASSAY_FIELD_WORDS(field_type, type, member, word_list, ...) \
    { field_type, offsetof(type, member), sizeof(unsigned), .words = word_list, .key = __VA_ARGS__ }
#define ASSAY_TYPE_OF(member) \
    _Generic((member), \
             const char *: ASSAY_FIELD_TEXT, \
             double: ASSAY_FIELD_REAL, \
             int16_t: ASSAY_FIELD_INTEGER, \
             int32_t: ASSAY_FIELD_INTEGER, \
             int64_t: ASSAY_FIELD_INTEGER, \
             bool: ASSAY_FIELD_BOOL, \
             assay_values: ASSAY_FIELD_VALUES, \
             const assay_workload *: ASSAY_FIELD_WORKLOAD, \
             const assay_result_detail *: ASSAY_FIELD_DETAIL, \
             default: ASSAY_FIELD_OBJECT)
/* clang-format on */

/* The tables of the records, and of those of their parts that other code makes. */
#define ASSAY_DECLARE_FIELDS(enumerator, name) extern const assay_fields assay_##name##_fields;
ASSAY_RECORD_KINDS(ASSAY_DECLARE_FIELDS)
extern const assay_fields assay_record_fields, assay_workload_fields, assay_result_detail_fields,
    assay_sensors_fields, assay_find_fields, assay_slowdown_fields, assay_problem_fields,
    assay_term_fields, assay_issue_fields, assay_config_change_fields, assay_point_fields,
    assay_shift_fields, assay_episode_fields, assay_health_point_fields, assay_counters_fields,
    assay_gpu_state_fields, assay_port_fields, assay_log_event_fields;

/* The words for the enums' values. Each list starts with "" for 0, and ends with NULL. */
extern const char *const assay_record_words[];
extern const char *const assay_analysis_words[];
extern const char *const assay_device_kind_words[];
extern const char *const assay_ecc_words[];
extern const char *const assay_better_words[];
extern const char *const assay_status_words[];
extern const char *const assay_speed_words[];
extern const char *const assay_timer_words[];
extern const char *const assay_route_words[];
extern const char *const assay_cache_words[];
extern const char *const assay_source_words[];
extern const char *const assay_presence_words[];
extern const char *const assay_layer_words[];
extern const char *const assay_port_words[];
extern const char *const assay_severity_words[];
extern const char *const assay_summary_words[];
extern const char *const assay_notice_words[];
extern const char *const assay_state_words[];
extern const char *const assay_change_words[];
extern const char *const assay_issue_words[];
extern const char *const assay_screened_words[];
extern const char *const assay_trend_words[];
extern const char *const assay_shift_words[];

/* The words for the ASSAY_THROTTLE_ bits, from bit 0 on. */
extern const char *const assay_throttle_words[];

/* Returns the word for an enum's value, also for one that assay_enum_value has made up. */
const char *assay_enum_word(const char *const *words, unsigned value);

/* Returns the value for a word. One that is not in the list gets a value beyond all lists. */
unsigned assay_enum_value(const char *const *words, const char *word);

/* Returns the table of a kind of record; for an unknown kind, that of assay_record. */
const assay_fields *assay_fields_of(assay_record_kind kind);

/* Make a struct in which every value is unknown. A record has its kind. */
#define ASSAY_NEW(arena, type)                                                                     \
    ((type *)assay_fields_blank(&type##_fields, assay_arena_new(arena, 1, sizeof(type))))
#define ASSAY_BLANK(type)                                                                          \
    (*(type *)assay_fields_blank(&type##_fields, &(union {                                         \
        char bytes[sizeof(type)];                                                                  \
        type object;                                                                               \
    }){ { 0 } }))
void *assay_fields_blank(const assay_fields *fields, void *zeroed);

/* Whether a field of this struct has no value. A list that is empty, and not absent, has one. */
bool assay_field_is_unknown(const assay_field *field, const void *object);

/* Returns a field that is a text, a number, a truth value (as 0 or 1) or an enum (as its word). */
assay_value assay_field_value(const assay_field *field, const void *object);

/* Returns the struct that a field holds or points to, if its type has a table. */
const void *assay_field_object(const assay_field *field, const void *object);

/*
 * Calls `visit` for each field that has no table of its own, with the struct that holds it. It goes
 * into the structs within this one, but not into lists.
 */
typedef void assay_field_visitor(void *context, const assay_field *field, const void *object);
void assay_fields_visit(const assay_fields *fields, const void *object, assay_field_visitor *visit,
                        void *context);

/* What a record keeps when it is read or copied, beyond what every use of it needs. */
enum {
    ASSAY_WITH_DETAILS = 1, /* a result's `detail` */
    ASSAY_WITH_JSON = 2     /* `base.json` */
};

/* Copies a record, and all that it points to except what is interned. */
assay_record *assay_record_copy(assay_arena *arena, const assay_record *record, unsigned parts);

/* A list of any type, as the code that follows a table sees it. Copy it in and out with memcpy. */
typedef ASSAY_LIST(char) assay_field_list;
