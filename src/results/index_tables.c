#include "results/index_tables.h"

#include "common/util.h"
#include "results/codec/codec.h"

/* The order of these columns is released too, for SELECT *. Later fields follow them. */
static const char released_tables[] =
    "CREATE TABLE runs (run TEXT PRIMARY KEY, started TEXT, tag TEXT, job TEXT, head TEXT);"
    "CREATE TABLE devices (run TEXT, device TEXT, hardware TEXT, host TEXT, backend TEXT, "
    "name TEXT, uuid TEXT, pci TEXT, driver TEXT, described TEXT, PRIMARY KEY (run, device));"
    "CREATE INDEX devices_by_hardware ON devices (hardware);"
    "CREATE TABLE results (run TEXT, device TEXT, rank INTEGER, peer TEXT, benchmark TEXT, "
    "\"case\" TEXT, revision INTEGER, params TEXT, time TEXT, status TEXT, unit TEXT, better TEXT, "
    "median REAL, low REAL, high REAL, \"limit\" REAL, total INTEGER, shared_by INTEGER, "
    "reason TEXT, cause TEXT, culprit TEXT, params_as_written TEXT, "
    "UNIQUE (run, device, rank, peer, benchmark, \"case\", revision, params))";

static const char *const table_names[ASSAY_RECORD_KIND_COUNT] = { [ASSAY_RECORD_RUN] = "runs",
                                                                  [ASSAY_RECORD_DEVICE] = "devices",
                                                                  [ASSAY_RECORD_RESULT] =
                                                                      "results" };

/* What stands for an unknown value. NULL equals nothing, so a key with one could not be joined. */
static const assay_value defaults[] = {
    { "run", ASSAY_VALUE_TEXT, .text = "" },
    { "device", ASSAY_VALUE_TEXT, .text = "" },
    { "peer", ASSAY_VALUE_TEXT, .text = "" },
    { "rank", ASSAY_VALUE_INTEGER, .integer = 0 },
    { "revision", ASSAY_VALUE_INTEGER, .integer = 1 },
    { "better", ASSAY_VALUE_TEXT, .text = "higher" },
    { "shared_by", ASSAY_VALUE_INTEGER, .integer = 1 },
};

typedef struct {
    const assay_field *field;
    const void *object; /* the struct that has the field */
} column;

typedef struct {
    assay_arena *arena;
    ASSAY_LIST(column) list;
} columns;

static void add_column(void *context, const assay_field *field, const void *object)
{
    columns *found = context;

    if (field->sql)
        ASSAY_APPEND(found->arena, found->list, (column){ field, object });
}

static columns columns_of(assay_arena *arena, const assay_record *record)
{
    columns found = { .arena = arena };

    assay_fields_visit(assay_fields_of(record->kind), record, add_column, &found);
    return found;
}

void assay_index_create_tables(assay_sql *sql)
{
    assay_sql_execute(sql, released_tables);
}

static const char *column_type(const assay_field *field)
{
    if (field->type == ASSAY_FIELD_INTEGER || field->type == ASSAY_FIELD_BOOL)
        return "INTEGER";
    return field->type == ASSAY_FIELD_REAL ? "REAL" : "TEXT";
}

bool assay_index_add_columns(assay_sql *sql)
{
    assay_arena arena = { 0 };
    bool added = false;

    for (assay_record_kind kind = 1; kind < ASSAY_RECORD_KIND_COUNT; kind++) {
        const assay_fields *fields = assay_fields_of(kind);
        const char *table = table_names[kind];
        columns all;

        if (!table)
            continue;
        all = columns_of(&arena,
                         assay_fields_blank(fields, assay_arena_new(&arena, 1, fields->size)));
        ASSAY_EACH (c, all.list) {
            if (assay_sql_integer(sql, assay_internf("SELECT 1 FROM pragma_table_info('%s') "
                                                     "WHERE name = '%s'",
                                                     table, c->field->key)))
                continue;
            assay_sql_execute(sql, assay_internf("ALTER TABLE %s ADD \"%s\" %s", table,
                                                 c->field->key, column_type(c->field)));
            added = true;
        }
    }
    assay_arena_free(&arena);
    return added;
}

/* Unlike assay_text_value, this interns nothing, and keeps an empty text. */
static assay_value lent_text(const char *name, const char *text)
{
    return (assay_value){ name, text ? ASSAY_VALUE_TEXT : ASSAY_VALUE_NONE, .text = text };
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const assay_value *)a)->name, ((const assay_value *)b)->name);
}

static assay_value column_value(assay_arena *arena, const column *c)
{
    assay_value value = assay_field_value(c->field, c->object);

    if (c->field->type == ASSAY_FIELD_VALUES) {
        assay_values sorted =
            assay_values_copy(arena, (const void *)((const char *)c->object + c->field->offset));

        ASSAY_SORT(sorted, by_name);
        return lent_text(value.name, assay_values_encode(arena, &sorted));
    }
    for (size_t i = 0; !value.kind && i < ASSAY_COUNT_OF(defaults); i++) {
        if (assay_equal(defaults[i].name, value.name))
            return defaults[i];
    }
    return value;
}

/* Inserts a record's fields, and `extra` columns beside them. `verb` says what a conflict does. */
static void insert(assay_sql *sql, assay_arena *arena, const char *verb, const assay_record *record,
                   assay_values extra)
{
    columns all = columns_of(arena, record);
    assay_values row = extra;
    size_t size = 0;
    char *names, *marks, *names_end, *marks_end;

    ASSAY_EACH (c, all.list)
        ASSAY_APPEND(arena, row, column_value(arena, c));
    ASSAY_EACH (value, row)
        size += strlen(value->name) + strlen(",\"\"");
    names_end = names = assay_arena_new(arena, size + 2, 1);
    marks_end = marks = assay_arena_new(arena, size + 2, 1);
    ASSAY_EACH (value, row) {
        names_end = stpcpy(stpcpy(stpcpy(names_end, ",\""), value->name), "\"");
        marks_end = stpcpy(marks_end, ",?");
    }
    assay_sql_execute_with(sql,
                           assay_arena_format(arena, "%s INTO %s (%s) VALUES (%s)", verb,
                                              table_names[record->kind], names + 1, marks + 1),
                           row.items);
}

/* A device's record replaces the placeholder that a result before it has left. */
static void insert_device(assay_sql *sql, assay_arena *arena, const assay_device *device)
{
    assay_value extra[] = { lent_text("hardware", assay_device_hardware(device)),
                            lent_text("described", device->base.json) };

    insert(sql, arena, device->base.json ? "REPLACE" : "INSERT OR IGNORE", &device->base,
           (assay_values){ extra, ASSAY_COUNT_OF(extra), 0 });
}

static void insert_result(assay_sql *sql, assay_arena *arena, const assay_result *result)
{
    assay_device *placeholder = ASSAY_NEW(arena, assay_device);
    /* Sorted parameters make the key, but the first as written is the result's size. */
    assay_value params =
        lent_text("params_as_written", assay_values_encode(arena, &result->workload->params));

    placeholder->base.run = result->base.run;
    placeholder->id = result->device;
    assay_device_complete(placeholder);
    insert_device(sql, arena, placeholder);
    insert(sql, arena, "INSERT OR IGNORE", &result->base, (assay_values){ &params, 1, 0 });
}

void assay_index_store(assay_sql *sql, const assay_record *record)
{
    assay_arena arena = { 0 };
    assay_value whole = lent_text("head", record->json);

    if (record->kind == ASSAY_RECORD_RUN)
        insert(sql, &arena, "INSERT OR IGNORE", record, (assay_values){ &whole, 1, 0 });
    else if (record->kind == ASSAY_RECORD_DEVICE)
        insert_device(sql, &arena, assay_as_device(record));
    else if (record->kind == ASSAY_RECORD_RESULT)
        insert_result(sql, &arena, assay_as_result(record));
    else if (record->kind != ASSAY_RECORD_ROUND)
        assay_sql_execute_with(
            sql, "INSERT OR IGNORE INTO other_records VALUES (?, ?, ?)",
            (assay_value[]){
                lent_text("run", record->run),
                assay_integer_value("digest", (int64_t)(assay_hash_text(0, record->json) >> 1)),
                whole });
    assay_arena_free(&arena);
}
