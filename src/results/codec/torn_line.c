/* Finds the whole records in a line, which a crash or `cat` may have left in any state. */
#include "common/util.h"
#include "results/codec/json_tree.h"

/*
 * Each brace left open by a tear costs a parse that fails, perhaps at the line's end. Records nest
 * only a few levels, so this many passes over a line find them all, and keep the time linear.
 */
#define MAX_PASSES 16

size_t assay_line_padding(const char *text, size_t length)
{
    size_t at = 0;

    while (at < length) {
        if (text[at] == '\0' || strchr(" \t\r\n", text[at]))
            at++;
        else if (length - at >= 3 && memcmp(text + at, "\xef\xbb\xbf", 3) == 0)
            at += 3;
        else
            break;
    }
    return at;
}

/* Inside a torn record, whole objects such as its `params` turn up too. */
static bool is_record(const assay_json *value, bool after_damage)
{
    return *assay_json_string(value, "record") &&
           (!after_damage || *assay_json_string(value, "run"));
}

static uint64_t digest_of(const assay_json *value)
{
    uint64_t digest = value->type, bits;

    if (value->type == JSON_NODE_STRING)
        return assay_hash_text(digest, value->text);
    for (const assay_json *member = value->first; member; member = member->next) {
        if (member->key)
            digest += assay_hash_text(digest_of(member), member->key);
        else
            digest = assay_hash_word(digest, digest_of(member));
    }
    memcpy(&bits, &value->number, sizeof bits);
    return assay_hash_word(digest, bits);
}

assay_line assay_line_parse(assay_arena *arena, const char *text, size_t length)
{
    size_t at = assay_line_padding(text, length), wasted = 0;
    assay_line line = { 0 };

    while (at < length && wasted / MAX_PASSES <= length) {
        assay_json_parsed parsed = assay_json_parse(arena, text + at, length - at);

        if (parsed.too_deep) {
            line.too_deep = true;
            return line;
        }
        if (is_record(parsed.value, line.damage != NULL))
            ASSAY_APPEND(arena, line.records,
                         (assay_line_record){ parsed.value, digest_of(parsed.value) });
        else if (!line.damage && (parsed.value || text[at] != '{'))
            line.damage = "text that is not a record";
        else if (!line.damage)
            line.damage = assay_arena_format(arena, "a torn or damaged record (%s)", parsed.damage);
        if (parsed.value) {
            at += parsed.used;
        } else {
            const char *brace = memchr(text + at + 1, '{', length - at - 1);

            wasted += parsed.used;
            at = brace ? (size_t)(brace - text) : length;
        }
        at += assay_line_padding(text + at, length - at);
    }
    if (!line.damage && memchr(text, '\0', length))
        line.damage = "NUL bytes, which a crash leaves in place of unwritten records";
    return line;
}
