#include "measure/buffers.h"

#include <errno.h>
#include <unistd.h>

#include "common/file.h"

enum {
    PREAMBLE = 10,
    HEADER = 128
};

/* A run of the whole array's bytes goes to rank 0 ahead of them. An empty one ends a turn. */
struct run {
    uint64_t offset, bytes;
};

int assay_dump_make_directory(const char *directory, assay_err *err)
{
    char *path = assay_format("%s/.", directory);
    int problem = assay_make_directories(path, 0777);

    if (!problem && access(path, W_OK | X_OK))
        problem = errno;
    free(path);
    if (problem)
        return assay_fail_as(err, ASSAY_ERR_SELF, "cannot write in %s: %s; choose another --dump",
                             directory, strerror(problem));
    return 0;
}

static void note_failure(assay_dump *dump)
{
    if (!dump->failed)
        assay_err_set(&dump->err, ASSAY_ERR_SELF, "cannot write %s: %s", dump->path,
                      strerror(errno));
    dump->failed = true;
}

static void write_bytes(assay_dump *dump, const void *bytes, size_t count)
{
    if (dump->file && !dump->failed && fwrite(bytes, 1, count, dump->file) != count)
        note_failure(dump);
}

/* Version 1.0 of the format: a magic number, a length, and a blank-padded Python dictionary. */
static void write_header(assay_dump *dump, const assay_array *array)
{
    static const char kinds[] = {
        [ASSAY_U8] = 'u',  [ASSAY_I8] = 'i',  [ASSAY_U16] = 'u', [ASSAY_U32] = 'u',
        [ASSAY_I32] = 'i', [ASSAY_F16] = 'f', [ASSAY_F32] = 'f', [ASSAY_F64] = 'f'
    };
    char header[HEADER] = { '\x93', 'N', 'U', 'M', 'P', 'Y', 1, 0, HEADER - PREAMBLE };
    const assay_slice *whole = &dump->portion;
    const char *shape =
        whole->columns
            ? assay_internf("%" PRIu64 ", %" PRIu64, whole->count / whole->columns, whole->columns)
            : assay_internf("%" PRIu64 ",", whole->count);
    size_t used;

    assay_print_to(header + PREAMBLE, HEADER - PREAMBLE,
                   "{'descr': '%c%c%zu', 'fortran_order': False, 'shape': (%s)}",
                   __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? '>' : '<', kinds[array->type],
                   assay_type_bytes(array->type), shape);
    used = PREAMBLE + strlen(header + PREAMBLE);
    memset(header + used, ' ', HEADER - used);
    header[HEADER - 1] = '\n';
    write_bytes(dump, header, HEADER);
}

static void create_file(assay_dump *dump, const assay_plan *plan, const assay_array *array)
{
    const char *directory =
        assay_internf("%s/%s-%s", dump->directory, plan->bench->name, plan->bcase->name);

    dump->path = assay_internf("%s/%s.npy", directory, array->name);
    dump->failed = assay_dump_make_directory(directory, &dump->err) != 0;
    dump->file = fopen(dump->path, "we");
    if (!dump->file)
        note_failure(dump);
    write_header(dump, array);
}

void assay_dump_begin(assay_dump *dump, const assay_plan *plan, const assay_array *array)
{
    const assay_team *team = plan->team;
    bool divided = array->portion.count > 0;
    char turn;

    dump->active = dump->directory && !array->no_dump && (divided || team->rank == 0);
    if (!dump->active)
        return;
    dump->team = divided ? team : &assay_team_alone;
    dump->portion = assay_array_slice(array);
    dump->size = assay_type_bytes(array->type);
    dump->next = dump->position = 0;
    if (team->rank) /* ranks take turns, so that their messages do not pile up in rank 0 */
        team->comm->receive(&turn, sizeof turn, 0, ASSAY_TAG_DUMP, NULL);
    else if (!dump->failed)
        create_file(dump, plan, array);
}

static void put(assay_dump *dump, struct run run, const void *bytes)
{
    const assay_team *team = dump->team;

    if (team->rank) {
        team->comm->send(&run, sizeof run, 0, ASSAY_TAG_DUMP, NULL);
        team->comm->send(bytes, run.bytes, 0, ASSAY_TAG_DUMP, NULL);
        return;
    }
    if (dump->file && run.offset != dump->position &&
        fseeko(dump->file, (off_t)(HEADER + run.offset), SEEK_SET))
        note_failure(dump);
    write_bytes(dump, bytes, run.bytes);
    dump->position = run.offset + run.bytes;
}

void assay_dump_write(assay_dump *dump, const void *elements, size_t count)
{
    const assay_slice *mine = &dump->portion;
    uint64_t first = dump->next, end = first + count;

    if (!dump->active || !mine->width)
        return;
    dump->next = end;
    for (uint64_t row = first > mine->from ? (first - mine->from) / mine->stride : 0;
         row < mine->rows && mine->from + row * mine->stride < end; row++) {
        uint64_t start = mine->from + row * mine->stride;
        uint64_t from = assay_max(start, first), to = assay_min(start + mine->width, end);

        if (from < to)
            put(dump,
                (struct run){ (mine->to + row * mine->pitch + from - start) * dump->size,
                              (to - from) * dump->size },
                (const char *)elements + (from - first) * dump->size);
    }
}

static void collect(assay_dump *dump, int rank)
{
    const struct assay_comm *comm = dump->team->comm;
    void *bytes = NULL;
    struct run run;

    comm->send("", 1, rank, ASSAY_TAG_DUMP, NULL);
    for (;;) {
        comm->receive(&run, sizeof run, rank, ASSAY_TAG_DUMP, NULL);
        if (!run.bytes)
            break;
        bytes = assay_resize(bytes, run.bytes, 1);
        comm->receive(bytes, run.bytes, rank, ASSAY_TAG_DUMP, NULL);
        put(dump, run, bytes);
    }
    free(bytes);
}

void assay_dump_end(assay_dump *dump)
{
    const assay_team *team = dump->team;

    if (!dump->active)
        return;
    if (team->rank)
        team->comm->send(&(struct run){ 0 }, sizeof(struct run), 0, ASSAY_TAG_DUMP, NULL);
    for (int rank = 1; rank < team->count && team->rank == 0; rank++)
        collect(dump, rank);
    if (dump->file && fclose(dump->file))
        note_failure(dump);
    dump->file = NULL;
    dump->active = false;
}
