/* JSON text as a tree in an arena, and back. YAJL does the parsing and the writing. */
#pragma once

#include <stdbool.h>
#include <yajl/yajl_gen.h>

#include "results/codec/codec.h"

typedef enum {
    JSON_NODE_NULL,
    JSON_NODE_BOOL,
    JSON_NODE_NUMBER,
    JSON_NODE_STRING,
    JSON_NODE_ARRAY,
    JSON_NODE_OBJECT
} json_node_type;

struct assay_json {
    json_node_type type;
    const char *key;  /* of an object's member */
    const char *text; /* a string, or a number as it was spelled */
    double number;    /* or a truth value, as 0 or 1 */
    assay_json *parent, *first, *next;
};

typedef struct {
    assay_json *value; /* NULL if the text does not start with a whole one */
    size_t used;       /* bytes up to the value's end, or up to the damage */
    bool too_deep;
    const char *damage;
} assay_json_parsed;

/* Parses the value that starts the text. A repeated key, or a NUL in a string, is damage. */
assay_json_parsed assay_json_parse(assay_arena *arena, const char *text, size_t length);

/* Returns an object's member, or NULL. */
const assay_json *assay_json_find(const assay_json *object, const char *key);

/* Returns the string under the key; "" if there is none. */
const char *assay_json_string(const assay_json *object, const char *key);

/* Returns the value as compact text. */
const char *assay_json_text(assay_arena *arena, const assay_json *value);

/* Writes any bytes as a string. What is not UTF-8 becomes U+FFFD, so that no record is lost. */
void assay_json_write_string(yajl_gen writer, const char *bytes);

/* Frees the writer, and returns what it has written. */
const char *assay_json_finish(assay_arena *arena, yajl_gen writer);

/* Fills in the fields that a record of release 1.0 lacks; format1.c has how. */
void assay_upgrade_format1(assay_arena *arena, const assay_json *object, assay_record *record);
