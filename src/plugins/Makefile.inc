if HAVE_CUBLAS
pkglib_LTLIBRARIES += assay_cublas.la
endif
assay_cublas_la_SOURCES = src/plugins/cublas_gemm.c
assay_cublas_la_CPPFLAGS = $(ASSAY_INCLUDES) $(CUBLAS_CFLAGS) $(CUDA_CFLAGS)
assay_cublas_la_LDFLAGS = $(LIBRARY_FLAGS) $(CUDA_RUNPATH)
assay_cublas_la_LIBADD = libassay-base.la

if HAVE_CLBLAST
pkglib_LTLIBRARIES += assay_clblast.la
endif
assay_clblast_la_SOURCES = src/plugins/clblast_gemm.c
assay_clblast_la_CPPFLAGS = $(ASSAY_INCLUDES) $(CLBLAST_CFLAGS) $(OPENCL_CFLAGS)
assay_clblast_la_LDFLAGS = $(LIBRARY_FLAGS)
assay_clblast_la_LIBADD = libassay-base.la $(CLBLAST_LIBS)

if HAVE_CUFFT
pkglib_LTLIBRARIES += assay_cufft.la
endif
assay_cufft_la_SOURCES = src/plugins/cufft_fft.c
assay_cufft_la_CPPFLAGS = $(ASSAY_INCLUDES) $(CUFFT_CFLAGS) $(CUDA_CFLAGS)
assay_cufft_la_LDFLAGS = $(LIBRARY_FLAGS) $(CUDA_RUNPATH)
assay_cufft_la_LIBADD = libassay-base.la

if HAVE_VKFFT
pkglib_LTLIBRARIES += assay_vkfft.la
endif
assay_vkfft_la_SOURCES = src/plugins/vkfft_fft.c
assay_vkfft_la_CPPFLAGS = $(ASSAY_INCLUDES) $(VKFFT_CFLAGS) $(OPENCL_CFLAGS)
assay_vkfft_la_LDFLAGS = $(LIBRARY_FLAGS)
assay_vkfft_la_LIBADD = libassay-base.la $(OPENCL_LIBS)

## VkFFT's 30,000 lines mostly print a kernel's source, once. Optimised or instrumented, they take
## ten to seventy times as long to compile.
vkfft_objects = $(assay_vkfft_la_OBJECTS)
$(vkfft_objects): private override CFLAGS := $(filter-out -O% -fsanitize=%,$(CFLAGS)) -O0

if HAVE_NCCL
pkglib_LTLIBRARIES += assay_nccl.la
endif
assay_nccl_la_SOURCES = src/plugins/nccl_collectives.c
assay_nccl_la_SOURCES += src/plugins/nccl_log.c src/plugins/nccl_log.h
assay_nccl_la_CPPFLAGS = $(ASSAY_INCLUDES) $(NCCL_CFLAGS) $(CUDA_CFLAGS)
assay_nccl_la_LDFLAGS = $(MODULE_FLAGS) -export-symbols-regex '^assay_collectives$$'
assay_nccl_la_LIBADD = libassay-base.la

if HAVE_NVML
pkglib_LTLIBRARIES += assay_nvml.la
endif
assay_nvml_la_SOURCES = src/plugins/nvml_abi.h src/plugins/nvml_monitor.c
assay_nvml_la_SOURCES += src/plugins/nvml_private.h src/plugins/nvml_state.c
assay_nvml_la_CPPFLAGS = $(ASSAY_INCLUDES)
assay_nvml_la_LDFLAGS = $(MODULE_FLAGS) -export-symbols-regex '^assay_monitor$$'
assay_nvml_la_LIBADD = libassay-base.la

if HAVE_AMDGPU
pkglib_LTLIBRARIES += assay_amdgpu.la
endif
amdgpu_sources = src/plugins/amdgpu_metrics.c src/plugins/amdgpu_metrics.h
amdgpu_sources += src/plugins/amdgpu_monitor.c
assay_amdgpu_la_SOURCES = $(amdgpu_sources)
assay_amdgpu_la_CPPFLAGS = $(ASSAY_INCLUDES)
assay_amdgpu_la_LDFLAGS = $(MODULE_FLAGS) -export-symbols-regex '^assay_monitor$$'
assay_amdgpu_la_LIBADD = libassay-base.la

if HAVE_EGL
pkglib_LTLIBRARIES += assay_egl.la
endif
assay_egl_la_SOURCES = src/plugins/egl_canvas.c
assay_egl_la_CPPFLAGS = $(ASSAY_INCLUDES) $(EGL_CFLAGS)
assay_egl_la_LDFLAGS = $(MODULE_FLAGS) -export-symbols-regex '^assay_canvas$$'
assay_egl_la_LIBADD = libassay-base.la $(EGL_LIBS)

if HAVE_PNG
pkglib_LTLIBRARIES += assay_png.la
endif
assay_png_la_SOURCES = src/plugins/png_encoder.c
assay_png_la_CPPFLAGS = $(ASSAY_INCLUDES) $(PNG_CFLAGS)
assay_png_la_LDFLAGS = $(MODULE_FLAGS) -export-symbols-regex '^assay_encoder$$'
assay_png_la_LIBADD = libassay-base.la $(PNG_LIBS)
