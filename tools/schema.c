/*
 * Prints the JSON Schema of a record, from the table of fields; `make schema` stores it as
 * doc/records.schema.json. With --keys it prints each kind of record with each of its keys instead.
 */
#include <stdio.h>

#include "common/util.h"
#include "results/field.h"

#define NOT_INTERRUPTED "{\"properties\": {\"status\": {\"not\": {\"const\": \"interrupted\"}}}}"

/* The rules that no one field can state, as the items of an allOf. */
static const char *const rules[ASSAY_RECORD_KIND_COUNT] = {
    [ASSAY_RECORD_RESULT] =
        "{\"required\": [\"benchmark\", \"case\", \"params\"]},\n"
        "        " NOT_INTERRUPTED ",\n"
        "        {\"if\": {\"properties\": {\"status\": {\"const\": \"passed\"}}},\n"
        "         \"then\": {\"required\": [\"unit\", \"median\", \"work\", \"seconds\"]},\n"
        "         \"else\": {\"required\": [\"reason\"], \"properties\": {\"median\": false, "
        "\"low\": false, \"high\": false, \"limit\": false, \"seconds\": false}}}",
    [ASSAY_RECORD_ROUND] = NOT_INTERRUPTED,
};

typedef ASSAY_LIST(const assay_field *) field_list;

static assay_arena arena;

/* Lists the members of one JSON object. The keys that every record has are described apart. */
static void list_members(const assay_fields *fields, field_list *members)
{
    ASSAY_EACH (field, *fields) {
        if (field->key)
            ASSAY_APPEND(&arena, *members, field);
        else if (field->object != &assay_record_fields)
            list_members(field->object, members);
    }
}

static void print_enum(const char *const *words)
{
    assay_string list = { 0 };

    for (; *words; words++) {
        if (**words)
            assay_string_join(&list, ", ", "\"%s\"", *words);
    }
    printf("{\"enum\": [%s]}", assay_string_finish(&list));
}

static void print_number(const assay_field *field)
{
    if (field->type == ASSAY_FIELD_INTEGER)
        printf("{\"type\": \"integer\", \"minimum\": %d", field->positive);
    else
        printf("{\"type\": \"number\"%s", field->positive ? ", \"exclusiveMinimum\": 0" : "");
    if (field->max)
        printf(", \"maximum\": %d", field->max);
    printf("}");
}

static void print_object(const assay_fields *fields, int indent);

/* Prints the schema of a field or, if that is a list, of its items. */
static void print_item(const assay_field *field, int indent)
{
    static const char *const value_schemas[] = {
        [ASSAY_ANY_VALUES] = "true",
        [ASSAY_SCALAR_VALUES] = "{\"type\": [\"number\", \"string\"]}",
        [ASSAY_COUNT_VALUES] = "{\"type\": \"integer\", \"minimum\": 0}",
    };

    if (field->object)
        print_object(field->object, indent);
    else if (field->words)
        print_enum(field->words);
    else if (field->type == ASSAY_FIELD_VALUES)
        printf("{\"type\": \"object\", \"additionalProperties\": %s}", value_schemas[field->holds]);
    else if (field->type == ASSAY_FIELD_TEXT)
        printf(field->is_time ? "{\"$ref\": \"#/definitions/time\"}" : "{\"type\": \"string\"}");
    else if (field->type == ASSAY_FIELD_BOOL)
        printf(field->required ? "{\"type\": \"boolean\"}" : "{\"const\": true}");
    else
        print_number(field);
}

static void print_object(const assay_fields *fields, int indent)
{
    assay_string required = { 0 };
    field_list members = { 0 };
    const char *separator = "";

    list_members(fields, &members);
    printf("{\n%*s  \"type\": \"object\",\n%*s  \"properties\": {", indent, "", indent, "");
    ASSAY_EACH_VALUE (field, members) {
        bool is_array = field->is_list || field->type == ASSAY_FIELD_BITS;

        printf("%s\n%*s    \"%s\": ", separator, indent, "", field->key);
        if (is_array)
            printf("{\"type\": \"array\", %s\"items\": ",
                   field->never_empty ? "\"minItems\": 1, " : "");
        print_item(field, indent + 4);
        if (is_array)
            printf("}");
        if (field->required && !field->may_be_absent)
            assay_string_join(&required, ", ", "\"%s\"", field->key);
        separator = ",";
    }
    printf("\n%*s  }", indent, "");
    if (required.length)
        printf(",\n%*s  \"required\": [%s]", indent, "", assay_string_finish(&required));
    if (rules[fields->kind])
        printf(",\n      \"allOf\": [\n        %s\n      ]", rules[fields->kind]);
    printf("\n%*s}", indent, "");
}

static void print_schema(void)
{
    printf("{\n"
           "  \"$schema\": \"http://json-schema.org/draft-07/schema#\",\n"
           "  \"$comment\": \"Generated from the table of fields by 'make schema'.\",\n"
           "  \"title\": \"One record of an assay result file, format %d\",\n"
           "  \"description\": \"records.md explains each key. Later releases may add keys and "
           "kinds of record.\",\n"
           "  \"type\": \"object\",\n"
           "  \"properties\": {\"record\": {\"type\": \"string\"}, "
           "\"run\": {\"type\": \"string\"}},\n"
           "  \"required\": [\"record\", \"run\"],\n"
           "  \"allOf\": [",
           ASSAY_RECORD_FORMAT);
    for (assay_record_kind kind = 1; kind < ASSAY_RECORD_KIND_COUNT; kind++)
        printf("%s\n    {\"if\": {\"properties\": {\"record\": {\"const\": \"%s\"}}}, "
               "\"then\": {\"$ref\": \"#/definitions/%s\"}}",
               kind > 1 ? "," : "", assay_record_words[kind], assay_record_words[kind]);
    printf("\n  ],\n"
           "  \"definitions\": {\n"
           "    \"time\": {\"type\": \"string\", "
           "\"pattern\": \"^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}Z$\"}");
    for (assay_record_kind kind = 1; kind < ASSAY_RECORD_KIND_COUNT; kind++) {
        printf(",\n    \"%s\": ", assay_record_words[kind]);
        print_object(assay_fields_of(kind), 4);
    }
    printf("\n  }\n}\n");
}

static void print_keys(const char *kind, const assay_fields *fields)
{
    ASSAY_EACH (field, *fields) {
        if (field->key)
            printf("%s %s\n", kind, field->key);
        if (field->object)
            print_keys(kind, field->object);
    }
}

int main(int argc, char **argv)
{
    if (argc == 1) {
        print_schema();
    } else if (argc == 2 && assay_equal(argv[1], "--keys")) {
        for (assay_record_kind kind = 1; kind < ASSAY_RECORD_KIND_COUNT; kind++)
            print_keys(assay_record_words[kind], assay_fields_of(kind));
    } else {
        fprintf(stderr, "usage: schema [--keys]\n");
        return 2;
    }
    assay_arena_free(&arena);
    return fflush(stdout) != 0;
}
