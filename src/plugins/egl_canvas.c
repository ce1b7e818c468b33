/* Draws a buffer object with OpenGL. Its objects, like the context, last as long as the process. */
#define EGL_NO_X11 /* for older headers, which would include Xlib's */
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/glcorearb.h>
#include <dlfcn.h>

#include "common/abi/graphics.h"
#include "common/util.h"

#define VENDOR_LIBRARY "libEGL_nvidia.so.0"
#define REINSTALL "reinstall the graphics libraries of NVIDIA's driver, in its version"

enum {
    MAX_DEVICES = 128
};

static int fail(assay_err *err, const char *doing)
{
    return assay_fail(err, "EGL cannot %s (error 0x%x); " REINSTALL, doing,
                      (unsigned)eglGetError());
}

/* EGL has loaded every driver that is registered with it by now. */
static int explain_absence(EGLint devices, assay_err *err)
{
    if (dlopen(VENDOR_LIBRARY, RTLD_LAZY | RTLD_NOLOAD))
        return assay_fail(err,
                          "NVIDIA's EGL driver is loaded, but this card is not among EGL's "
                          "devices (%d); turn MIG off if it is on, and else " REINSTALL,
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

/*
 * Makes a context of OpenGL 3.3 or later current, through EGL's device platform, which needs no
 * display. It has no surface to draw on.
 */
static int start_context(uint32_t cuda_ordinal, assay_err *err)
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

#define GL_FUNCTIONS(X)                                                                            \
    X(PFNGLATTACHSHADERPROC, AttachShader)                                                         \
    X(PFNGLBINDBUFFERPROC, BindBuffer)                                                             \
    X(PFNGLBINDFRAMEBUFFERPROC, BindFramebuffer)                                                   \
    X(PFNGLBINDTEXTUREPROC, BindTexture)                                                           \
    X(PFNGLBINDVERTEXARRAYPROC, BindVertexArray)                                                   \
    X(PFNGLBUFFERDATAPROC, BufferData)                                                             \
    X(PFNGLCLEARPROC, Clear)                                                                       \
    X(PFNGLCOMPILESHADERPROC, CompileShader)                                                       \
    X(PFNGLCREATEPROGRAMPROC, CreateProgram)                                                       \
    X(PFNGLCREATESHADERPROC, CreateShader)                                                         \
    X(PFNGLDISABLEPROC, Disable)                                                                   \
    X(PFNGLDRAWARRAYSPROC, DrawArrays)                                                             \
    X(PFNGLFRAMEBUFFERTEXTURE2DPROC, FramebufferTexture2D)                                         \
    X(PFNGLGENBUFFERSPROC, GenBuffers)                                                             \
    X(PFNGLGENFRAMEBUFFERSPROC, GenFramebuffers)                                                   \
    X(PFNGLGENTEXTURESPROC, GenTextures)                                                           \
    X(PFNGLGENVERTEXARRAYSPROC, GenVertexArrays)                                                   \
    X(PFNGLGETERRORPROC, GetError)                                                                 \
    X(PFNGLGETSTRINGPROC, GetString)                                                               \
    X(PFNGLLINKPROGRAMPROC, LinkProgram)                                                           \
    X(PFNGLREADPIXELSPROC, ReadPixels)                                                             \
    X(PFNGLSHADERSOURCEPROC, ShaderSource)                                                         \
    X(PFNGLTEXIMAGE2DPROC, TexImage2D)                                                             \
    X(PFNGLTEXPARAMETERIPROC, TexParameteri)                                                       \
    X(PFNGLUSEPROGRAMPROC, UseProgram)                                                             \
    X(PFNGLVIEWPORTPROC, Viewport)

static struct {
#define MEMBER(type, name) type name;
    GL_FUNCTIONS(MEMBER)
} gl;

/* One triangle, with corners (-1, -1), (3, -1) and (-1, 3), covers the picture. */
static const char vertex_source[] =
    "#version 330 core\n"
    "void main() {\n"
    "    gl_Position = vec4(gl_VertexID == 1 ? 3.0 : -1.0, gl_VertexID == 2 ? 3.0 : -1.0, 0, 1);\n"
    "}\n";

static const char fragment_source[] =
    "#version 330 core\n"
    "uniform sampler2D picture;\n"
    "layout(location = 0) out vec4 colour;\n"
    "void main() { colour = texelFetch(picture, ivec2(gl_FragCoord.xy), 0); }\n";

/* OpenGL keeps the first error until it is asked, so one question covers many calls. */
static int check(const char *doing, assay_err *err)
{
    GLenum error = gl.GetError();

    if (error == GL_NO_ERROR)
        return 0;
    return assay_fail(err, "OpenGL cannot %s (error 0x%x); %s", doing, error,
                      error == GL_OUT_OF_MEMORY ? "stop other programs that use the card's memory"
                                                : REINSTALL);
}

static __eglMustCastToProperFunctionPointerType find(const char *name, const char **missing)
{
    __eglMustCastToProperFunctionPointerType function = eglGetProcAddress(name);

    if (!function)
        *missing = name;
    return function;
}

static int open_canvas(uint32_t cuda_ordinal, char *renderer, size_t size, assay_err *err)
{
    const char *missing = NULL;
    const GLubyte *name, *version;

    if (start_context(cuda_ordinal, err))
        return -1;
#define FIND(type, name) gl.name = (type)find("gl" #name, &missing);
    GL_FUNCTIONS(FIND)
    if (missing)
        return assay_fail(err, "EGL does not give the function %s; " REINSTALL, missing);
    name = gl.GetString(GL_RENDERER);
    version = gl.GetString(GL_VERSION);
    if (!name || !version)
        return assay_fail(err, "OpenGL does not answer; " REINSTALL);
    assay_print_to(renderer, size, "OpenGL %s on %s", (const char *)version, (const char *)name);
    return 0;
}

static int make_buffer(const assay_pixel *pixels, size_t count, uint32_t *buffer, assay_err *err)
{
    gl.GenBuffers(1, buffer);
    gl.BindBuffer(GL_PIXEL_UNPACK_BUFFER, *buffer);
    gl.BufferData(GL_PIXEL_UNPACK_BUFFER, (GLsizeiptr)(count * sizeof *pixels), pixels,
                  GL_DYNAMIC_DRAW);
    gl.BindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
    return check("make a buffer", err);
}

/* With the buffer's pixels, or with none if that is 0. It stays bound. */
static GLuint make_texture(GLuint buffer, GLsizei width, GLsizei height)
{
    GLuint texture;

    gl.GenTextures(1, &texture);
    gl.BindTexture(GL_TEXTURE_2D, texture);
    /* The default filter needs mipmaps, and without them every texel reads as black. */
    gl.TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    gl.BindBuffer(GL_PIXEL_UNPACK_BUFFER, buffer);
    gl.TexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, width, height, 0, GL_RGBA, GL_UNSIGNED_BYTE, NULL);
    return texture;
}

static void add_shader(GLuint program, GLenum stage, const char *source)
{
    GLuint shader = gl.CreateShader(stage);

    gl.ShaderSource(shader, 1, &source, NULL);
    gl.CompileShader(shader);
    gl.AttachShader(program, shader);
}

/* Using a program that did not compile or link is an error. */
static int use_shaders(assay_err *err)
{
    GLuint program = gl.CreateProgram();

    add_shader(program, GL_VERTEX_SHADER, vertex_source);
    add_shader(program, GL_FRAGMENT_SHADER, fragment_source);
    gl.LinkProgram(program);
    gl.UseProgram(program);
    return check("compile its shaders", err);
}

static int draw(uint32_t buffer, uint32_t width, uint32_t height, assay_pixel *drawn,
                assay_err *err)
{
    GLsizei columns = (GLsizei)width, rows = (GLsizei)height;
    GLuint frame, vertices;

    if (use_shaders(err))
        return -1;
    gl.GenFramebuffers(1, &frame);
    gl.BindFramebuffer(GL_FRAMEBUFFER, frame);
    gl.FramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D,
                            make_texture(0, columns, rows), 0);
    make_texture(buffer, columns, rows);
    gl.GenVertexArrays(1, &vertices);
    gl.BindVertexArray(vertices);
    gl.Disable(GL_DITHER);
    gl.Viewport(0, 0, columns, rows);
    gl.Clear(GL_COLOR_BUFFER_BIT); /* to transparent black, which no picture has */
    gl.DrawArrays(GL_TRIANGLES, 0, 3);
    gl.ReadPixels(0, 0, columns, rows, GL_RGBA, GL_UNSIGNED_BYTE, drawn);
    return check("draw the buffer", err);
}

const struct assay_canvas assay_canvas = { ASSAY_GRAPHICS_ABI, open_canvas, make_buffer, draw };
