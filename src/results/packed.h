/*
 * Packed records are a cache of what was read from a result file, which takes far less time to read
 * again than JSON does. Only a build with the same layout can unpack them.
 */
#pragma once

#include "results/field.h"

/* Returns a number that changes with the release, and with any table of fields. */
int64_t assay_packed_layout(void);

typedef struct assay_packer assay_packer;

/* A packer and its bytes belong to the arena. */
assay_packer *assay_packer_new(assay_arena *arena);

/* Packs all that a database without details keeps of the record, and the record's digest. */
void assay_packer_add(assay_packer *packer, const assay_record *record, uint64_t digest);

/* Returns the bytes, which end with their checksum. No record may be added after that. */
const void *assay_packer_finish(assay_packer *packer, size_t *size);

/* Lends each record to `visit`. Returns false, having visited none, if the bytes are damaged. */
typedef void assay_packed_visitor(void *context, const assay_record *record, uint64_t digest);
bool assay_unpack(const void *bytes, size_t size, assay_packed_visitor *visit, void *context);
