#include "plugins/egl_context.h"

#include <EGL/eglext.h>
#include <dlfcn.h>
#include <stddef.h>

#define VENDOR_LIBRARY "libEGL_nvidia.so.0"

enum {
    MAX_DEVICES = 128
};

static int fail(assay_err *err, const char *doing)
{
    return assay_fail(err, "EGL cannot %s (error 0x%x); " ASSAY_EGL_REINSTALL, doing,
                      (unsigned)eglGetError());
}

/* EGL has loaded every driver that is registered with it by now. */
static int explain_absence(EGLint devices, assay_err *err)
{
    if (dlopen(VENDOR_LIBRARY, RTLD_LAZY | RTLD_NOLOAD))
        return assay_fail(err,
                          "NVIDIA's EGL driver is loaded, but this card is not among EGL's "
                          "devices (%d); turn MIG off if it is on, and else " ASSAY_EGL_REINSTALL,
                          devices);
    if (dlopen(VENDOR_LIBRARY, RTLD_LAZY))
        return assay_fail_as(err, ASSAY_ERR_ABSENT,
                             VENDOR_LIBRARY " is installed, but EGL does not use it; put the "
                                            "driver's 10_nvidia.json in "
                                            "/usr/share/glvnd/egl_vendor.d, or name that file in "
                                            "__EGL_VENDOR_LIBRARY_FILENAMES");
    return assay_fail_as(err, ASSAY_ERR_ABSENT,
                         "this card is not among EGL's devices (%d), and NVIDIA's EGL driver does "
                         "not load (%s); install it (Debian: libegl-nvidia0, Ubuntu: "
                         "libnvidia-gl-VERSION, none for WSL2), or start this container with "
                         "NVIDIA_DRIVER_CAPABILITIES=all",
                         devices, dlerror());
}

/* EGL's order is not CUDA's, and CUDA_VISIBLE_DEVICES does not change it. */
static int find_device(uint32_t cuda_ordinal, EGLDeviceEXT *device, assay_err *err)
{
    PFNEGLQUERYDEVICESEXTPROC list =
        (PFNEGLQUERYDEVICESEXTPROC)eglGetProcAddress("eglQueryDevicesEXT");
    PFNEGLQUERYDEVICEATTRIBEXTPROC ask =
        (PFNEGLQUERYDEVICEATTRIBEXTPROC)eglGetProcAddress("eglQueryDeviceAttribEXT");
    EGLDeviceEXT devices[MAX_DEVICES];
    EGLint count = 0;

    if (!list || !ask || !list(MAX_DEVICES, devices, &count))
        count = 0;
    for (EGLint i = 0; i < count; i++) {
        EGLAttrib number = 0;

        *device = devices[i];
        if (ask(*device, EGL_CUDA_DEVICE_NV, &number) && number == (EGLAttrib)cuda_ordinal)
            return 0;
    }
    return explain_absence(count, err);
}

int assay_egl_start(uint32_t cuda_ordinal, assay_err *err)
{
    /* A device has no windows, which a configuration is asked for by default. */
    static const EGLint needs[] = { EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE,
                                    EGL_OPENGL_BIT, EGL_NONE };
    static const EGLint version[] = { EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION, 3,
                                      EGL_NONE };
    PFNEGLGETPLATFORMDISPLAYEXTPROC display_of =
        (PFNEGLGETPLATFORMDISPLAYEXTPROC)eglGetProcAddress("eglGetPlatformDisplayEXT");
    EGLint major, minor, configs = 0;
    EGLDeviceEXT device = NULL;
    EGLDisplay display;
    EGLContext context;
    EGLConfig config;

    if (find_device(cuda_ordinal, &device, err))
        return -1;
    display = display_of ? display_of(EGL_PLATFORM_DEVICE_EXT, device, NULL) : EGL_NO_DISPLAY;
    if (display == EGL_NO_DISPLAY || !eglInitialize(display, &major, &minor))
        return fail(err, "start on the card");
    if (!eglBindAPI(EGL_OPENGL_API) || !eglChooseConfig(display, needs, &config, 1, &configs) ||
        !configs)
        return fail(err, "offer OpenGL on the card");
    context = eglCreateContext(display, config, EGL_NO_CONTEXT, version);
    if (context == EGL_NO_CONTEXT ||
        !eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context))
        return fail(err, "make a context of OpenGL 3.3");
    return 0;
}
