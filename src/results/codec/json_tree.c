#include "results/codec/json_tree.h"

#include <math.h>
#include <yajl/yajl_parse.h>

#include "common/text.h"
#include "common/util.h"

enum {
    GIVE_UP_DEPTH = 2048, /* a torn line that is merely deep is damaged; one this deep is refused */
    KEYS_CHECKED = 64     /* of an object, for repeats: no record has more */
};

typedef struct {
    assay_arena *arena;
    assay_json *root, *open, **end; /* the innermost open value, and where its next member goes */
    const char *key;
    size_t depth, max_depth;
    const char *refusal;
} builder;

static assay_json *add_node(builder *b, json_node_type type)
{
    assay_json *node = assay_arena_new(b->arena, 1, sizeof *node);

    *node = (assay_json){ type, b->key, .parent = b->open };
    b->key = NULL;
    *b->end = node;
    b->end = &node->next;
    return node;
}

static const char *keep_text(builder *b, const void *text, size_t length)
{
    if (memchr(text, '\0', length))
        b->refusal = "a string holds a NUL";
    return memcpy(assay_arena_new(b->arena, length + 1, 1), text, length);
}

static int on_null(void *context)
{
    add_node(context, JSON_NODE_NULL);
    return true;
}

static int on_bool(void *context, int truth)
{
    add_node(context, JSON_NODE_BOOL)->number = truth;
    return true;
}

static int on_number(void *context, const char *text, size_t length)
{
    builder *b = context;
    assay_json *node = add_node(b, JSON_NODE_NUMBER);

    node->text = keep_text(b, text, length);
    node->number = strtod(node->text, NULL);
    if (!isfinite(node->number))
        b->refusal = "a number is too large";
    return !b->refusal;
}

static int on_string(void *context, const unsigned char *text, size_t length)
{
    builder *b = context;

    add_node(b, JSON_NODE_STRING)->text = keep_text(b, text, length);
    return !b->refusal;
}

static int on_key(void *context, const unsigned char *text, size_t length)
{
    builder *b = context;
    const assay_json *member = b->open->first;

    b->key = keep_text(b, text, length);
    for (int i = 0; member && i < KEYS_CHECKED; i++, member = member->next) {
        if (*member->key == *b->key && strcmp(member->key, b->key) == 0)
            b->refusal = "a key is given twice";
    }
    return !b->refusal;
}

static int open_value(builder *b, json_node_type type)
{
    b->open = add_node(b, type);
    b->end = &b->open->first;
    b->max_depth = assay_max(b->max_depth, ++b->depth);
    return b->depth < GIVE_UP_DEPTH;
}

static int on_object(void *context)
{
    return open_value(context, JSON_NODE_OBJECT);
}

static int on_array(void *context)
{
    return open_value(context, JSON_NODE_ARRAY);
}

static int on_close(void *context)
{
    builder *b = context;

    b->end = &b->open->next;
    b->open = b->open->parent;
    b->depth--;
    return true;
}

assay_json_parsed assay_json_parse(assay_arena *arena, const char *text, size_t length)
{
    static const yajl_callbacks callbacks = { on_null,   on_bool,   NULL,      NULL,
                                              on_number, on_string, on_object, on_key,
                                              on_close,  on_array,  on_close };
    builder b = { arena, .end = &b.root };
    yajl_handle parser = yajl_alloc(&callbacks, NULL, &b);
    assay_json_parsed parsed = { 0 };
    yajl_status status;

    yajl_config(parser, yajl_allow_trailing_garbage, 1);
    status = yajl_parse(parser, (const unsigned char *)text, length);
    parsed.used = assay_min(assay_max(yajl_get_bytes_consumed(parser), 1), length);
    if (status == yajl_status_ok && b.root && !b.open) {
        parsed.value = b.root;
    } else if (status == yajl_status_error) {
        char *message = (char *)yajl_get_error(parser, 0, NULL, 0);

        parsed.damage = assay_arena_format(arena, "%.*s", (int)strcspn(message, ".\n"), message);
        yajl_free_error(parser, (unsigned char *)message);
    } else {
        parsed.damage = b.refusal ? b.refusal : "it ends too soon";
    }
    parsed.too_deep = b.max_depth > (parsed.value ? ASSAY_LINE_MAX_DEPTH : GIVE_UP_DEPTH - 1);
    yajl_free(parser);
    return parsed;
}

const assay_json *assay_json_find(const assay_json *object, const char *key)
{
    if (!object || object->type != JSON_NODE_OBJECT)
        return NULL;
    for (const assay_json *member = object->first; member; member = member->next) {
        if (*member->key == *key && strcmp(member->key, key) == 0)
            return member;
    }
    return NULL;
}

const char *assay_json_string(const assay_json *object, const char *key)
{
    const assay_json *member = assay_json_find(object, key);

    return member && member->type == JSON_NODE_STRING ? member->text : "";
}

void assay_json_set_string(assay_arena *arena, assay_json *json, const char *key, const char *text)
{
    assay_json **member = &json->first;

    while (*member && strcmp((*member)->key, key) != 0)
        member = &(*member)->next;
    if (!*member)
        *member = assay_arena_new(arena, 1, sizeof **member);
    **member = (assay_json){ JSON_NODE_STRING, key, text, .parent = json, .next = (*member)->next };
}

void assay_json_write_string(yajl_gen writer, const char *bytes)
{
    const char *at = bytes;
    char *valid;

    while (*at && (unsigned char)*at < 0x80)
        at++;
    valid = *at ? assay_text_utf8(bytes) : NULL;
    bytes = valid ? valid : bytes;
    yajl_gen_string(writer, (const unsigned char *)bytes, strlen(bytes));
    free(valid);
}

static void write_node(yajl_gen writer, const assay_json *node)
{
    bool is_object = node->type == JSON_NODE_OBJECT;

    if (node->type == JSON_NODE_NULL) {
        yajl_gen_null(writer);
    } else if (node->type == JSON_NODE_BOOL) {
        yajl_gen_bool(writer, node->number != 0);
    } else if (node->type == JSON_NODE_NUMBER) {
        yajl_gen_number(writer, node->text, strlen(node->text));
    } else if (node->type == JSON_NODE_STRING) {
        assay_json_write_string(writer, node->text);
    } else {
        (is_object ? yajl_gen_map_open : yajl_gen_array_open)(writer);
        for (const assay_json *member = node->first; member; member = member->next) {
            if (is_object)
                assay_json_write_string(writer, member->key);
            write_node(writer, member);
        }
        (is_object ? yajl_gen_map_close : yajl_gen_array_close)(writer);
    }
}

const char *assay_json_finish(assay_arena *arena, yajl_gen writer)
{
    const unsigned char *text;
    size_t length;

    yajl_gen_get_buf(writer, &text, &length);
    text = assay_arena_copy(arena, text, length + 1);
    yajl_gen_free(writer);
    return (const char *)text;
}

const char *assay_json_text(assay_arena *arena, const assay_json *value)
{
    yajl_gen writer = yajl_gen_alloc(NULL);

    write_node(writer, value);
    return assay_json_finish(arena, writer);
}
