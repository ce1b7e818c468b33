/* The interfaces of the two modules behind `assay doctor --gl`. Each exports one symbol. */
#pragma once

#include <stdint.h>

#include "common/error.h"

#define ASSAY_GRAPHICS_ABI 3u /* raise on any change to this interface */

/* A picture is an array of pixels, row after row from the top. */
typedef struct {
    uint8_t red, green, blue, alpha;
} assay_pixel;

/* OpenGL without a display. A process opens it once, and it stays current in the calling thread. */
struct assay_canvas {
    uint32_t abi; /* first, so that any loader can read it */

    /* `open` takes a card by its CUDA number, and writes the renderer's name and version. */
    int (*open)(uint32_t cuda_ordinal, char *renderer, size_t size, assay_err *err);
    /* `buffer` makes a buffer object that starts with these pixels, and returns its name. */
    int (*buffer)(const assay_pixel *pixels, size_t count, uint32_t *buffer, assay_err *err);
    /* `draw` draws the picture in the buffer at its own size, and reads back what was drawn. */
    int (*draw)(uint32_t buffer, uint32_t width, uint32_t height, assay_pixel *drawn,
                assay_err *err);
};

struct assay_encoder {
    uint32_t abi;

    /* `encode` returns the bytes of a PNG file, to free(). */
    int (*encode)(const assay_pixel *pixels, uint32_t width, uint32_t height, char **bytes,
                  size_t *size, assay_err *err);
};
