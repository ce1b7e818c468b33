/*
 * A struct is packed as the place in its table, from 1, and the value of each field that is known,
 * and then a 0. A text is packed as its number, which the text itself follows the first time.
 */
#include "results/packed.h"

#include <zlib.h>

#include "build-info.h"
#include "common/util.h"
#include "results/codec/codec.h"

#define PACKING_REVISION 1 /* of this file's format */

static uint64_t hash_fields(uint64_t hash, const assay_fields *fields)
{
    ASSAY_EACH (field, *fields) {
        hash = assay_hash_text(hash, field->key ? field->key : "");
        hash = assay_hash_word(assay_hash_word(hash, field->type), field->size);
        hash = assay_hash_word(hash, field->is_list);
        for (size_t i = 0; field->words && field->words[i]; i++)
            hash = assay_hash_text(hash, field->words[i]);
        if (field->object)
            hash = hash_fields(hash, field->object);
    }
    return hash;
}

int64_t assay_packed_layout(void)
{
    uint64_t hash = assay_hash_text(PACKING_REVISION, PACKAGE_VERSION);

    for (assay_record_kind kind = 1; kind < ASSAY_RECORD_KIND_COUNT; kind++)
        hash = hash_fields(hash, assay_fields_of(kind));
    return (int64_t)(hash >> 1);
}

struct assay_packer {
    assay_arena *arena;
    char *bytes;
    size_t size, capacity;
    ASSAY_MAP(uint32_t) numbers;       /* by text, from 1 */
    ASSAY_MAP(const char *) workloads; /* their JSON, by their key */
};

assay_packer *assay_packer_new(assay_arena *arena)
{
    assay_packer *packer = assay_arena_new(arena, 1, sizeof *packer);

    packer->arena = arena;
    return packer;
}

static void put(assay_packer *p, const void *bytes, size_t size)
{
    if (p->size + size > p->capacity) {
        p->capacity = 2 * (p->size + size);
        p->bytes = assay_arena_resize(p->arena, p->bytes, p->capacity);
    }
    memcpy(p->bytes + p->size, bytes, size);
    p->size += size;
}

static void put_text(assay_packer *p, const char *text)
{
    uint32_t *number = ASSAY_MAP_ENSURE(p->arena, p->numbers, text);
    bool is_new = !*number;

    if (is_new)
        *number = (uint32_t)p->numbers.count;
    put(p, number, sizeof *number);
    if (is_new)
        put(p, text, strlen(text) + 1);
}

static void put_workload(assay_packer *p, const assay_workload *workload)
{
    const char **json = ASSAY_MAP_ENSURE(p->arena, p->workloads, workload->key);

    if (!*json)
        *json = assay_encode(p->arena, &assay_workload_fields, workload);
    put_text(p, *json);
}

static void put_object(assay_packer *p, const assay_fields *fields, const void *object);

static void put_member(assay_packer *p, const assay_field *field, const void *member)
{
    assay_arena scratch = { 0 };

    if (field->type == ASSAY_FIELD_TEXT)
        put_text(p, *(const char *const *)member);
    else if (field->type == ASSAY_FIELD_ENUM)
        put_text(p, assay_enum_word(field->words, *(const unsigned *)member));
    else if (field->type == ASSAY_FIELD_VALUES)
        put_text(p, assay_values_encode(&scratch, member));
    else if (field->type == ASSAY_FIELD_WORKLOAD)
        put_workload(p, *(const assay_workload *const *)member);
    else if (field->type == ASSAY_FIELD_DETAIL)
        put_object(p, field->object, *(const assay_result_detail *const *)member);
    else if (field->type == ASSAY_FIELD_OBJECT)
        put_object(p, field->object, member);
    else
        put(p, member, field->size);
    assay_arena_free(&scratch);
}

static void put_object(assay_packer *p, const assay_fields *fields, const void *object)
{
    for (size_t at = 0; at < fields->count; at++) {
        const assay_field *field = &fields->items[at];
        const char *member = (const char *)object + field->offset;
        assay_field_list list;

        if (assay_field_is_unknown(field, object))
            continue;
        put(p, &(uint8_t){ (uint8_t)(at + 1) }, 1);
        if (!field->is_list) {
            put_member(p, field, member);
            continue;
        }
        memcpy(&list, member, sizeof list);
        put(p, &list.count, sizeof list.count);
        for (size_t i = 0; i < list.count; i++)
            put_member(p, field, list.items + i * field->size);
    }
    put(p, "", 1);
}

/* Of a result that did not fail, the database takes only the sum of the samples from the detail. */
static void put_result(assay_packer *p, assay_result result)
{
    assay_result_detail summed = ASSAY_BLANK(assay_result_detail);
    double seconds = assay_result_timed_seconds(&result);

    summed.seconds = (assay_reals){ &seconds, 1, 0 };
    if (!assay_status_is_failure(result.status))
        result.detail = &summed;
    put_object(p, &assay_result_fields, &result);
    put(p, &result.altered, sizeof result.altered);
}

void assay_packer_add(assay_packer *p, const assay_record *record, uint64_t digest)
{
    put(p, &digest, sizeof digest);
    put_text(p, assay_enum_word(assay_record_words, record->kind));
    if (record->kind == ASSAY_RECORD_RESULT)
        put_result(p, *assay_as_result(record));
    else
        put_object(p, assay_fields_of(record->kind), record);
}

static uint32_t checksum_of(const void *bytes, size_t size)
{
    return (uint32_t)crc32_z(0, bytes, size);
}

const void *assay_packer_finish(assay_packer *p, size_t *size)
{
    uint32_t checksum = checksum_of(p->bytes, p->size);

    put(p, &checksum, sizeof checksum);
    *size = p->size;
    return p->bytes;
}

typedef struct {
    const char *text;
    const assay_workload *workload; /* that the text is the JSON of, once that has been asked for */
} known_text;

typedef struct {
    const char *next;
    assay_arena arena;
    ASSAY_LIST(known_text) texts;
} unpacker;

static void get(unpacker *u, void *bytes, size_t size)
{
    memcpy(bytes, u->next, size);
    u->next += size;
}

static known_text *get_text(unpacker *u)
{
    uint32_t number;

    get(u, &number, sizeof number);
    if (number > u->texts.count) {
        ASSAY_APPEND(&u->arena, u->texts, (known_text){ .text = assay_intern(u->next) });
        u->next += strlen(u->next) + 1;
    }
    return &u->texts.items[number - 1];
}

static const assay_workload *get_workload(unpacker *u, assay_arena *arena)
{
    known_text *json = get_text(u);

    if (!json->workload)
        json->workload = assay_workload_intern(
            assay_decode(arena, &assay_workload_fields, json->text, strlen(json->text)));
    return json->workload;
}

static void *get_object(unpacker *u, assay_arena *arena, const assay_fields *fields, void *blank);

static void *get_new_object(unpacker *u, assay_arena *arena, const assay_fields *fields)
{
    return get_object(u, arena, fields,
                      assay_fields_blank(fields, assay_arena_new(arena, 1, fields->size)));
}

static void get_member(unpacker *u, assay_arena *arena, const assay_field *field, void *member)
{
    if (field->type == ASSAY_FIELD_TEXT)
        *(const char **)member = get_text(u)->text;
    else if (field->type == ASSAY_FIELD_ENUM)
        *(unsigned *)member = assay_enum_value(field->words, get_text(u)->text);
    else if (field->type == ASSAY_FIELD_VALUES)
        *(assay_values *)member = assay_values_decode(arena, get_text(u)->text);
    else if (field->type == ASSAY_FIELD_WORKLOAD)
        *(const assay_workload **)member = get_workload(u, arena);
    else if (field->type == ASSAY_FIELD_DETAIL)
        *(const assay_result_detail **)member = get_new_object(u, arena, field->object);
    else if (field->type == ASSAY_FIELD_OBJECT)
        get_object(u, arena, field->object,
                   field->is_list ? assay_fields_blank(field->object, member) : member);
    else
        get(u, member, field->size);
}

static void *get_object(unpacker *u, assay_arena *arena, const assay_fields *fields, void *blank)
{
    for (uint8_t place; (place = (uint8_t)*u->next++);) {
        const assay_field *field = &fields->items[place - 1];
        char *member = (char *)blank + field->offset;
        assay_field_list list = { 0 };

        if (!field->is_list) {
            get_member(u, arena, field, member);
            continue;
        }
        get(u, &list.count, sizeof list.count);
        list.items = assay_arena_new(arena, list.count, field->size);
        for (size_t i = 0; i < list.count; i++)
            get_member(u, arena, field, list.items + i * field->size);
        memcpy(member, &list, sizeof list);
    }
    return blank;
}

bool assay_unpack(const void *bytes, size_t size, assay_packed_visitor *visit, void *context)
{
    unpacker u = { .next = bytes };
    uint32_t checksum;

    if (size < sizeof checksum)
        return false;
    size -= sizeof checksum;
    memcpy(&checksum, u.next + size, sizeof checksum);
    if (checksum != checksum_of(bytes, size))
        return false;
    while (u.next < (const char *)bytes + size) {
        assay_arena arena = { 0 };
        assay_record_kind kind;
        assay_record *record;
        uint64_t digest;

        get(&u, &digest, sizeof digest);
        kind = assay_enum_value(assay_record_words, get_text(&u)->text);
        record = get_new_object(&u, &arena, assay_fields_of(kind));
        if (kind == ASSAY_RECORD_RESULT)
            get(&u, &((assay_result *)record)->altered, sizeof(bool));
        visit(context, record, digest);
        assay_arena_free(&arena);
    }
    assay_arena_free(&u.arena);
    return true;
}
