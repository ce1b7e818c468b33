#include "doctor/doctor.h"

#include "bench/launcher.h"
#include "device/inventory.h"

#define RGBA "#%02x%02x%02x%02x"
#define CHANNELS(pixel) (pixel).red, (pixel).green, (pixel).blue, (pixel).alpha

static const assay_pixel unpainted = { 0x80, 0x80, 0x80, 0xff };

struct studio {
    const struct assay_canvas *canvas;
    const struct assay_backend *backend;
    assay_dev *dev;
    assay_pixel colours[2];
};

static uint32_t word_of(assay_pixel pixel)
{
    uint32_t word;

    memcpy(&word, &pixel, sizeof word);
    return word;
}

static int paint(const struct studio *studio, uint32_t gl_buffer, assay_err *err)
{
    const struct assay_backend *backend = studio->backend;
    assay_kernel *kernel;
    assay_shape shape;
    assay_err later;
    assay_buf *buf;

    if (backend->kernel(studio->dev, "paint_squares", &kernel, &shape, err) ||
        backend->sharing->borrow(studio->dev, gl_buffer, &buf, err))
        return -1;
    if (backend->launch(kernel, 0, assay_divide_up(ASSAY_PICTURE_PIXELS, shape.tile),
                        ASSAY_ARGS(ASSAY_BUF(buf), ASSAY_ARG_U32(ASSAY_PICTURE_WIDTH),
                                   ASSAY_ARG_U32(ASSAY_PICTURE_HEIGHT),
                                   ASSAY_ARG_U32(ASSAY_PICTURE_SQUARE),
                                   ASSAY_ARG_U32(word_of(studio->colours[0])),
                                   ASSAY_ARG_U32(word_of(studio->colours[1]))),
                        err)) {
        backend->sharing->give_back(buf, &later);
        return -1;
    }
    return backend->sharing->give_back(buf, err);
}

static int make_picture(const struct studio *studio, assay_pixel *picture, assay_err *err)
{
    uint32_t buffer;

    for (size_t i = 0; i < ASSAY_PICTURE_PIXELS; i++)
        picture[i] = unpainted;
    if (studio->canvas->buffer(picture, ASSAY_PICTURE_PIXELS, &buffer, err) ||
        paint(studio, buffer, err))
        return -1;
    return studio->canvas->draw(buffer, ASSAY_PICTURE_WIDTH, ASSAY_PICTURE_HEIGHT, picture, err);
}

static assay_pixel due_at(const struct studio *studio, size_t i)
{
    bool odd_column = i % ASSAY_PICTURE_WIDTH / ASSAY_PICTURE_SQUARE & 1;
    bool odd_row = i / ASSAY_PICTURE_WIDTH / ASSAY_PICTURE_SQUARE & 1;

    return studio->colours[odd_column != odd_row];
}

static void judge(const assay_diag_sink *sink, const struct studio *studio,
                  const assay_pixel *picture, uint32_t capability)
{
    size_t wrong = 0, blank = 0, first = 0;

    for (size_t i = 0; i < ASSAY_PICTURE_PIXELS; i++) {
        blank += word_of(picture[i]) == word_of(unpainted);
        if (word_of(picture[i]) != word_of(due_at(studio, i)) && !wrong++)
            first = i;
    }
    if (!wrong)
        assay_diag_note(sink, "picture", ASSAY_STEP_FINE,
                        "OpenGL drew what a CUDA kernel painted: all %d pixels are right, in " RGBA
                        " and " RGBA " for compute capability %u.%u",
                        ASSAY_PICTURE_PIXELS, CHANNELS(studio->colours[0]),
                        CHANNELS(studio->colours[1]), capability / 10, capability % 10);
    else if (blank == ASSAY_PICTURE_PIXELS)
        assay_diag_note(sink, "picture", ASSAY_STEP_BROKEN,
                        "OpenGL drew the buffer as it was before the kernel; reinstall NVIDIA's "
                        "driver, so that its CUDA and graphics libraries are of one version");
    else
        assay_diag_note(sink, "picture", ASSAY_STEP_BROKEN,
                        "%zu of %d pixels %s wrong, the first at x %zu, y %zu: " RGBA
                        " in place of " RGBA "; save them with --image, and test the card with "
                        "'assay burn'",
                        wrong, ASSAY_PICTURE_PIXELS, wrong == 1 ? "is" : "are",
                        first % ASSAY_PICTURE_WIDTH, first / ASSAY_PICTURE_WIDTH,
                        CHANNELS(picture[first]), CHANNELS(due_at(studio, first)));
}

assay_pixel *assay_gl_check(const assay_diag_sink *sink, const struct assay_canvas *canvas,
                            const char *backend, const assay_info *card)
{
    uint32_t capability = card->compute_capability;
    /* The number is the first hexadecimal digit of the green. */
    struct studio studio = { canvas,
                             .colours = { { 0xff, (uint8_t)(capability / 10 << 4), 0, 0xff },
                                          { 0, (uint8_t)(capability % 10 << 4), 0xff, 0xff } } };
    assay_pixel *picture = NULL;
    char renderer[256];
    assay_err err;

    if (assay_device_open(backend, card, &studio.backend, &studio.dev, &err)) {
        assay_diag_error(sink, "context", &err);
        return NULL;
    }
    if (canvas->open(card->ordinal, renderer, sizeof renderer, &err)) {
        assay_diag_error(sink, "context", &err);
        goto done;
    }
    assay_diag_note(sink, "context", ASSAY_STEP_FINE, "%s, through EGL", renderer);
    picture = assay_new(ASSAY_PICTURE_PIXELS, sizeof *picture);
    if (make_picture(&studio, picture, &err)) {
        assay_diag_error(sink, "picture", &err);
        free(picture);
        picture = NULL;
        goto done;
    }
    judge(sink, &studio, picture, capability);
done:
    studio.backend->close(studio.dev);
    return picture;
}
