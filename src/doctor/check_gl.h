/* The proof that CUDA and OpenGL work together: a kernel paints a buffer, and OpenGL draws it. */
#pragma once

#include "common/abi/backend.h"
#include "common/abi/graphics.h"

/* The squares are cut short at two edges, so that a picture that is flipped or turned is wrong. */
enum {
    ASSAY_PICTURE_WIDTH = 300,
    ASSAY_PICTURE_HEIGHT = 200,
    ASSAY_PICTURE_SQUARE = 32,
    ASSAY_PICTURE_PIXELS = ASSAY_PICTURE_WIDTH * ASSAY_PICTURE_HEIGHT
};

/* Paints and draws, in a worker. Returns the picture, right or wrong, to free(); or NULL. */
assay_pixel *assay_gl_check(const assay_diag_sink *sink, const struct assay_canvas *canvas,
                            const char *backend, const assay_info *card);
