#include "results/field.h"

#include <math.h>
#include <pthread.h>

#include "common/util.h"

enum {
    FIRST_FOREIGN_VALUE = 1000
};

/* The words that files hold, and that no enum has. Only the thread that decodes adds to them. */
static ASSAY_MAP(struct {
    const char *word;
    unsigned value;
}) foreign_words;

const char *assay_enum_word(const char *const *words, unsigned value)
{
    return value < FIRST_FOREIGN_VALUE ? words[value]
                                       : foreign_words.items[value - FIRST_FOREIGN_VALUE]->word;
}

unsigned assay_enum_value(const char *const *words, const char *word)
{
    static assay_arena arena;
    __typeof__(*foreign_words.items) foreign;

    for (unsigned value = 0; words[value]; value++) {
        if (strcmp(words[value], word) == 0)
            return value;
    }
    foreign = ASSAY_MAP_ENSURE(&arena, foreign_words, word);
    if (!foreign->word) {
        foreign->word = assay_intern(word);
        foreign->value = FIRST_FOREIGN_VALUE + (unsigned)foreign_words.count - 1;
    }
    return foreign->value;
}

const assay_fields *assay_fields_of(assay_record_kind kind)
{
#define TABLE_OF(enumerator, name) &assay_##name##_fields,
    static const assay_fields *const tables[] = { &assay_record_fields,
                                                  ASSAY_RECORD_KINDS(TABLE_OF) };

    return tables[kind < ASSAY_RECORD_KIND_COUNT ? kind : 0];
}

static assay_result_detail blank_detail;
static const assay_workload *blank_workload;

static void make_blanks(void)
{
    assay_fields_blank(&assay_result_detail_fields, &blank_detail);
    blank_workload = assay_workload_intern(&(assay_workload){ 0 });
}

static void blank_member(const assay_field *field, void *member)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    if (field->type == ASSAY_FIELD_WORKLOAD || field->type == ASSAY_FIELD_DETAIL)
        pthread_once(&once, make_blanks);
    if (field->type == ASSAY_FIELD_TEXT)
        *(const char **)member = assay_intern("");
    else if (field->type == ASSAY_FIELD_REAL)
        *(double *)member = NAN;
    else if (field->type == ASSAY_FIELD_INTEGER)
        memset(member, 0xff, field->size);
    else if (field->type == ASSAY_FIELD_OBJECT)
        assay_fields_blank(field->object, member);
    else if (field->type == ASSAY_FIELD_WORKLOAD)
        *(const assay_workload **)member = blank_workload;
    else if (field->type == ASSAY_FIELD_DETAIL)
        *(const assay_result_detail **)member = &blank_detail;
}

void *assay_fields_blank(const assay_fields *fields, void *zeroed)
{
    ASSAY_EACH (field, *fields) {
        if (!field->is_list)
            blank_member(field, (char *)zeroed + field->offset);
    }
    if (fields->kind)
        ((assay_record *)zeroed)->kind = fields->kind;
    return zeroed;
}

assay_value assay_field_value(const assay_field *field, const void *object)
{
    const void *member = (const char *)object + field->offset;
    assay_value none = { .name = field->key };
    const char *text = NULL;
    int64_t integer = -1;

    if (field->is_list)
        return none;
    if (field->type == ASSAY_FIELD_REAL)
        return assay_real_value(field->key, *(const double *)member);
    if (field->type == ASSAY_FIELD_TEXT)
        text = *(const char *const *)member;
    else if (field->type == ASSAY_FIELD_ENUM)
        text = assay_enum_word(field->words, *(const unsigned *)member);
    else if (field->type == ASSAY_FIELD_BOOL)
        integer = *(const bool *)member;
    else if (field->type == ASSAY_FIELD_INTEGER)
        integer = field->size == sizeof(int16_t)   ? *(const int16_t *)member
                  : field->size == sizeof(int32_t) ? *(const int32_t *)member
                                                   : *(const int64_t *)member;
    if (text && *text)
        return (assay_value){ field->key, ASSAY_VALUE_TEXT, .text = text };
    return integer < 0 ? none : assay_integer_value(field->key, integer);
}

const void *assay_field_object(const assay_field *field, const void *object)
{
    const void *member = (const char *)object + field->offset;

    if (field->type == ASSAY_FIELD_WORKLOAD)
        return *(const assay_workload *const *)member;
    return field->type == ASSAY_FIELD_DETAIL ? *(const assay_result_detail *const *)member : member;
}

void assay_fields_visit(const assay_fields *fields, const void *object, assay_field_visitor *visit,
                        void *context)
{
    ASSAY_EACH (field, *fields) {
        if (field->object && !field->is_list)
            assay_fields_visit(field->object, assay_field_object(field, object), visit, context);
        else
            visit(context, field, object);
    }
}

bool assay_field_is_unknown(const assay_field *field, const void *object)
{
    const void *member = (const char *)object + field->offset;
    assay_field_list list;

    if (field->is_list || field->type == ASSAY_FIELD_VALUES) {
        memcpy(&list, member, sizeof list);
        return !list.items;
    }
    if (field->type == ASSAY_FIELD_BOOL)
        return !*(const bool *)member;
    if (field->type == ASSAY_FIELD_BITS)
        return !*(const unsigned *)member;
    if (!field->object)
        return assay_field_value(field, object).kind == ASSAY_VALUE_NONE;
    ASSAY_EACH (inner, *field->object) {
        if (!assay_field_is_unknown(inner, assay_field_object(field, object)))
            return false;
    }
    return true;
}

/* Gives a struct that was copied byte for byte its own lists and detail. */
static void copy_members(assay_arena *arena, const assay_fields *fields, char *object,
                         unsigned parts)
{
    ASSAY_EACH (field, *fields) {
        void *member = object + field->offset;
        const assay_result_detail **detail = member;
        assay_field_list list;

        if (field->is_list && !assay_field_is_unknown(field, object)) {
            memcpy(&list, member, sizeof list);
            list.items = assay_arena_copy(arena, list.items, list.count * field->size);
            list.capacity = 0;
            memcpy(member, &list, sizeof list);
            for (size_t i = 0; field->object && i < list.count; i++)
                copy_members(arena, field->object, list.items + i * field->size, parts);
        } else if (field->type == ASSAY_FIELD_VALUES) {
            *(assay_values *)member = assay_values_copy(arena, member);
        } else if (field->type == ASSAY_FIELD_OBJECT && !field->is_list) {
            copy_members(arena, field->object, member, parts);
        } else if (field->type == ASSAY_FIELD_DETAIL) {
            char *own;

            if (!(parts & ASSAY_WITH_DETAILS) || assay_field_is_unknown(field, object)) {
                blank_member(field, member);
                continue;
            }
            own = assay_arena_copy(arena, *detail, sizeof **detail);
            copy_members(arena, field->object, own, parts);
            *detail = (void *)own;
        }
    }
}

assay_record *assay_record_copy(assay_arena *arena, const assay_record *record, unsigned parts)
{
    const assay_fields *fields = assay_fields_of(record->kind);
    assay_record *copy = assay_arena_copy(arena, record, fields->size);

    copy_members(arena, fields, (char *)copy, parts);
    copy->json = (parts & ASSAY_WITH_JSON || assay_record_is_foreign(record)) && record->json
                     ? assay_arena_copy(arena, record->json, strlen(record->json) + 1)
                     : NULL;
    return copy;
}
