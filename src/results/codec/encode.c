/* Writes a struct as JSON, by its table of fields. A value that is unknown is left out. */
#include "common/util.h"
#include "results/codec/json_tree.h"

static void write_value(yajl_gen writer, const assay_value *value)
{
    char real[ASSAY_REAL_TEXT_SIZE];

    if (value->kind == ASSAY_VALUE_TEXT) {
        assay_json_write_string(writer, value->text);
    } else if (value->kind == ASSAY_VALUE_INTEGER) {
        yajl_gen_integer(writer, value->integer);
    } else if (value->kind == ASSAY_VALUE_REAL) {
        assay_real_text(real, value->real, 17);
        yajl_gen_number(writer, real, strlen(real));
    } else if (value->kind == ASSAY_VALUE_COUNTS) {
        yajl_gen_array_open(writer);
        ASSAY_EACH_VALUE (count, value->counts)
            (void)(count < 0 ? yajl_gen_null(writer) : yajl_gen_integer(writer, count));
        yajl_gen_array_close(writer);
    } else {
        yajl_gen_null(writer);
    }
}

static void write_values(yajl_gen writer, const assay_values *values)
{
    yajl_gen_map_open(writer);
    ASSAY_EACH (value, *values) {
        assay_json_write_string(writer, value->name);
        write_value(writer, value);
    }
    yajl_gen_map_close(writer);
}

static void write_object(yajl_gen writer, const assay_fields *fields, const void *object);

static void write_field(yajl_gen writer, const assay_field *field, const char *object)
{
    const void *member = object + field->offset;

    if (field->is_list) {
        assay_field item = *field;
        assay_field_list list;

        item.is_list = false;
        item.offset = 0;
        memcpy(&list, member, sizeof list);
        yajl_gen_array_open(writer);
        for (size_t i = 0; i < list.count; i++)
            write_field(writer, &item, list.items + i * field->size);
        yajl_gen_array_close(writer);
    } else if (field->object) {
        write_object(writer, field->object, member);
    } else if (field->type == ASSAY_FIELD_VALUES) {
        write_values(writer, member);
    } else if (field->type == ASSAY_FIELD_BITS) {
        yajl_gen_array_open(writer);
        for (unsigned bit = 0; field->words[bit]; bit++) {
            if (*(const unsigned *)member >> bit & 1)
                assay_json_write_string(writer, field->words[bit]);
        }
        yajl_gen_array_close(writer);
    } else if (field->type == ASSAY_FIELD_BOOL) {
        yajl_gen_bool(writer, *(const bool *)member);
    } else if (field->type == ASSAY_FIELD_TEXT) {
        assay_json_write_string(writer, *(const char *const *)member);
    } else {
        assay_value value = assay_field_value(field, object);

        write_value(writer, &value);
    }
}

/* A list, an object or a truth value can be written when it is empty, and no other can. */
static bool is_written(const assay_field *field, const void *object)
{
    return !assay_field_is_unknown(field, object) ||
           (field->required &&
            (field->is_list || field->object || field->type == ASSAY_FIELD_VALUES ||
             field->type == ASSAY_FIELD_BOOL));
}

static void write_members(yajl_gen writer, const assay_fields *fields, const void *object)
{
    ASSAY_EACH (field, *fields) {
        if (!field->key) {
            write_members(writer, field->object, assay_field_object(field, object));
        } else if (is_written(field, object)) {
            assay_json_write_string(writer, field->key);
            write_field(writer, field, object);
        }
    }
}

static void write_object(yajl_gen writer, const assay_fields *fields, const void *object)
{
    yajl_gen_map_open(writer);
    write_members(writer, fields, object);
    yajl_gen_map_close(writer);
}

const char *assay_encode(assay_arena *arena, const assay_fields *fields, const void *object)
{
    yajl_gen writer = yajl_gen_alloc(NULL);

    write_object(writer, fields, object);
    return assay_json_finish(arena, writer);
}

const char *assay_values_encode(assay_arena *arena, const assay_values *values)
{
    yajl_gen writer = yajl_gen_alloc(NULL);

    write_values(writer, values);
    return assay_json_finish(arena, writer);
}
