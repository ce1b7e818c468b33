/* An OpenGL context on a CUDA card, through EGL's device platform, which needs no display. */
#pragma once

#define EGL_NO_X11 /* for older headers, which would include Xlib's */
#include <EGL/egl.h>
#include <stdint.h>

#include "common/error.h"

#define ASSAY_EGL_REINSTALL "reinstall the graphics libraries of NVIDIA's driver, in its version"

/* Makes a context of OpenGL 3.3 or later current. It has no surface to draw on. */
int assay_egl_start(uint32_t cuda_ordinal, assay_err *err);
