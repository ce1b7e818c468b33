/* md5's keys and their digests on the host, with none of the kernels' arithmetic. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "kernels/level1/md5_layout.h"

typedef struct {
    uint64_t key_bytes, base; /* byte j of key i is i / base^j mod base */
} assay_md5_space;

uint64_t assay_md5_key_count(const assay_md5_space *space);
void assay_md5_key(const assay_md5_space *space, uint64_t index, uint8_t key[MD5_MAX_KEY_BYTES]);

/* Computes RFC 1321's digest of any message. Its bytes are those of the words, low end first. */
void assay_md5_digest(const void *message, size_t bytes, uint32_t digest[MD5_WORDS]);

/* Returns the sum of word MD5_SUMMED of the digests of the keys [first, first + count). */
uint32_t assay_md5_sum(const assay_md5_space *space, uint64_t first, uint64_t count);
