/*
 * Workers that run the same case at once compute a large reference only once, in a memory file of
 * the supervisor's. The first to lock the file builds the block, and the others wait and then map
 * it. A lock ends with its process, so a worker that dies leaves the work to the next.
 */
#include "bench/bench.h"

#include <errno.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#define BLOCK_OFFSET (2 * ASSAY_MI) /* in the file; a multiple of any size of page */

/* Returns a hash of everything that a block may depend on. */
static uint64_t key_of(const assay_plan *plan)
{
    uint64_t key = assay_hash_text(plan->device->no_local_memory, plan->bench->name);

    key = assay_hash_text(key, plan->bcase->name);
    ASSAY_EACH (param, plan->shown)
        key = assay_hash_text(key, assay_value_text(param, 17));
    return key;
}

static bool may_write_file_of(uint64_t bytes)
{
    struct rlimit limit;

    return getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur >= bytes;
}

/* The start of the file. It is written last, so it is zero until the block is whole. */
typedef struct {
    uint64_t key, bytes;
} header;

/* Returns NULL if the block cannot be shared. The file is locked. */
static void *map_block(assay_plan *plan, uint64_t bytes, assay_build_fn *build)
{
    int fd = plan->store.fd;
    header wanted = { key_of(plan), bytes }, found = { 0 };
    bool is_built = pread(fd, &found, sizeof found, 0) == sizeof found && found.bytes;
    void *block;

    if (is_built && (found.key != wanted.key || found.bytes != bytes))
        return NULL;
    if (!is_built && (!may_write_file_of(BLOCK_OFFSET + bytes) || ftruncate(fd, 0) ||
                      ftruncate(fd, (off_t)(BLOCK_OFFSET + bytes))))
        return NULL;
    block = mmap(NULL, bytes, is_built ? PROT_READ : PROT_READ | PROT_WRITE, MAP_SHARED, fd,
                 BLOCK_OFFSET);
    if (block == MAP_FAILED || is_built)
        return block == MAP_FAILED ? NULL : block;
    assay_parallel_widen(plan->store.workers);
    build(plan, block);
    if (pwrite(fd, &wanted, sizeof wanted, 0) == sizeof wanted)
        return block;
    munmap(block, bytes); /* the next worker would empty the file */
    return NULL;
}

const void *assay_plan_share(assay_plan *plan, uint64_t bytes, assay_build_fn *build)
{
    if (plan->store.workers > 1 && TEMP_FAILURE_RETRY(flock(plan->store.fd, LOCK_EX)) == 0) {
        plan->block = map_block(plan, bytes, build);
        plan->mapped_bytes = plan->block ? bytes : 0;
        flock(plan->store.fd, LOCK_UN);
    }
    if (!plan->block) {
        plan->block = assay_new(1, bytes);
        build(plan, plan->block);
    }
    return plan->block;
}

void assay_plan_release_block(assay_plan *plan)
{
    if (plan->mapped_bytes)
        munmap(plan->block, plan->mapped_bytes);
    else
        free(plan->block);
}
