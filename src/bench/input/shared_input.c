#include "bench/input/shared_input.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/intern.h"
#include "common/text.h"

enum {
    MIN_FD = 10 /* above those that a worker is given anew */
};

/* An image is an assay_sparse, and then its starts, any values, and its columns. */
static assay_sparse view_of(assay_sparse *head)
{
    assay_sparse view = *head;

    view.starts = (uint64_t *)(head + 1);
    view.columns = (uint32_t *)(view.starts + view.rows + 1);
    if (view.values) {
        view.values = (double *)(view.starts + view.rows + 1);
        view.columns = (uint32_t *)(view.values + view.entries);
    }
    return view;
}

static int no_room(uint64_t size, assay_err *err)
{
    return assay_fail_as(err, ASSAY_ERR_SELF,
                         "cannot keep the %s of the file's contents in memory: %s; check this "
                         "user's limits (ulimit -a)",
                         assay_text_bytes(size).text, strerror(errno));
}

int assay_image_make_blank(assay_image *image, uint64_t size, assay_err *err)
{
    int first = memfd_create("assay-input", MFD_CLOEXEC);

    *image = (assay_image){ first < 0 ? -1 : fcntl(first, F_DUPFD, MIN_FD), MAP_FAILED, size };
    if (image->fd >= 0 && fallocate(image->fd, 0, 0, (off_t)size) == 0)
        image->bytes =
            mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_POPULATE, image->fd, 0);
    if (image->bytes == MAP_FAILED) {
        no_room(size, err);
        close(image->fd);
    }
    close(first);
    return image->bytes == MAP_FAILED ? -1 : 0;
}

int assay_image_make(assay_image *image, const assay_input_kind *kind, const char *path,
                     uint64_t room_bytes, assay_err *err)
{
    assay_sparse from;
    size_t starts, values, columns;
    int status;

    if (assay_sparse_read(path, kind->as_graph, room_bytes, &from, err))
        return -1;
    starts = (from.rows + 1) * sizeof *from.starts;
    values = from.values ? from.entries * sizeof *from.values : 0;
    columns = from.entries * sizeof *from.columns;
    status = assay_image_make_blank(image, sizeof from + starts + values + columns, err);
    if (!status) {
        char *at = mempcpy(mempcpy(image->bytes, &from, sizeof from), from.starts, starts);

        memcpy(from.values ? mempcpy(at, from.values, values) : at, from.columns, columns);
    }
    assay_sparse_free(&from);
    return status;
}

/* No option has a blank in its name, so no user can give this one. */
static const char *setting_name(const assay_input_kind *kind)
{
    return assay_internf("%s image", kind->option);
}

void assay_image_publish(assay_image *image, const assay_input_kind *kind, assay_settings *settings)
{
    munmap(image->bytes, image->size);
    assay_settings_add(settings, setting_name(kind), assay_internf("%d", image->fd), kind->option);
}

int assay_input_open(const assay_input_kind *kind, const assay_settings *settings,
                     assay_input **input, assay_err *err)
{
    const assay_setting *setting =
        kind->option && settings ? assay_settings_find(settings, setting_name(kind)) : NULL;
    assay_image image = { .bytes = MAP_FAILED };
    struct stat file = { 0 };

    *input = NULL;
    if (!setting)
        return 0;
    image.fd = (int)strtol(setting->value, NULL, 10);
    if (fstat(image.fd, &file) == 0)
        image.bytes = mmap(NULL, (size_t)file.st_size, PROT_READ, MAP_SHARED, image.fd, 0);
    image.size = (uint64_t)file.st_size;
    if (image.bytes == MAP_FAILED)
        return no_room(image.size, err);
    *input = ASSAY_CLONE((assay_input){ view_of(image.bytes), image });
    return 0;
}

void assay_input_close(assay_input *input)
{
    if (input)
        munmap(input->image.bytes, input->image.size);
    free(input);
}
