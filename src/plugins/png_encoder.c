/* Pictures as PNG. A module of its own, so that drawing needs no libpng. */
#include <png.h>

#include "common/abi/graphics.h"
#include "common/util.h"

static int encode(const assay_pixel *pixels, uint32_t width, uint32_t height, char **bytes,
                  size_t *size, assay_err *err)
{
    png_image image = {
        .version = PNG_IMAGE_VERSION, .width = width, .height = height, .format = PNG_FORMAT_RGBA
    };

    *size = PNG_IMAGE_PNG_SIZE_MAX(image);
    *bytes = assay_new(*size, 1);
    if (png_image_write_to_memory(&image, *bytes, size, 0, pixels, 0, NULL))
        return 0;
    free(*bytes);
    *bytes = NULL;
    return assay_fail_as(err, ASSAY_ERR_SELF, "libpng cannot encode the picture (%s); report this",
                         image.message);
}

const struct assay_encoder assay_encoder = { ASSAY_GRAPHICS_ABI, encode };
