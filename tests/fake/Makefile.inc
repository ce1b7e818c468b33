## Libtool makes a shared object of a library in check_LTLIBRARIES only if it has an -rpath.
FAKE_FLAGS = -shared -rpath /nowhere

## Tests name the links, because where Libtool keeps the libraries is its own business.
if HAVE_CUDA
check_LTLIBRARIES += tests/fake/cuda/libcuda.la
check_DATA += tests/fake/cuda/libcuda.so.1
endif
tests_fake_cuda_libcuda_la_SOURCES =
tests_fake_cuda_libcuda_la_SOURCES += tests/fake/cuda/device.c
tests_fake_cuda_libcuda_la_SOURCES += tests/fake/cuda/fake.h
tests_fake_cuda_libcuda_la_SOURCES += tests/fake/cuda/graph.c
tests_fake_cuda_libcuda_la_SOURCES += tests/fake/cuda/graphics.c
tests_fake_cuda_libcuda_la_SOURCES += tests/fake/cuda/kernels.c
tests_fake_cuda_libcuda_la_SOURCES += tests/fake/cuda/memory.c
tests_fake_cuda_libcuda_la_SOURCES += tests/fake/cuda/stream.c
tests_fake_cuda_libcuda_la_CPPFLAGS = $(AM_CPPFLAGS) $(CUDA_CFLAGS)
tests_fake_cuda_libcuda_la_LDFLAGS = $(FAKE_FLAGS) -version-info 1 -export-symbols-regex '^cu'
tests/fake/cuda/libcuda.so.1: | tests/fake/cuda/libcuda.la
	$(AM_V_GEN)ln -sf .libs/$(@F) $@

if HAVE_CUBLAS
check_LTLIBRARIES += tests/fake/cuda/cublas.la
check_DATA += tests/fake/cuda/libcublasLt.so.$(CUBLAS_MAJOR)
endif
tests_fake_cuda_cublas_la_SOURCES = tests/fake/cublas.c
tests_fake_cuda_cublas_la_CPPFLAGS = $(CUBLAS_CFLAGS) $(CUDA_CFLAGS)
tests_fake_cuda_cublas_la_LDFLAGS = $(FAKE_FLAGS) -module -avoid-version
tests/fake/cuda/libcublasLt.so.$(CUBLAS_MAJOR): | tests/fake/cuda/cublas.la
	$(AM_V_GEN)ln -sf .libs/cublas.so $@
CLEANFILES += tests/fake/cuda/libcublasLt.so.$(CUBLAS_MAJOR)

## These do a card's work on the host, so they are optimised in any build.
fake_card_objects = $(tests_fake_cuda_libcuda_la_OBJECTS) $(tests_fake_cuda_cublas_la_OBJECTS)
$(fake_card_objects): private override CFLAGS += -O2

if HAVE_CUFFT
check_LTLIBRARIES += tests/fake/cuda/cufft.la
check_DATA += tests/fake/cuda/libcufft.so.$(CUFFT_MAJOR)
endif
tests_fake_cuda_cufft_la_SOURCES = tests/fake/cufft.c
tests_fake_cuda_cufft_la_CPPFLAGS = $(CUFFT_CFLAGS) $(CUDA_CFLAGS)
tests_fake_cuda_cufft_la_LDFLAGS = $(FAKE_FLAGS) -module -avoid-version
tests/fake/cuda/libcufft.so.$(CUFFT_MAJOR): | tests/fake/cuda/cufft.la
	$(AM_V_GEN)ln -sf .libs/cufft.so $@
CLEANFILES += tests/fake/cuda/libcufft.so.$(CUFFT_MAJOR)

check_LTLIBRARIES += tests/fake/nvtx.la
check_DATA += tests/fake/nvtx.so
tests_fake_nvtx_la_SOURCES = tests/fake/nvtx.c
tests_fake_nvtx_la_CPPFLAGS = $(CUDA_CFLAGS)
tests_fake_nvtx_la_LDFLAGS = $(FAKE_FLAGS) -module -avoid-version
tests/fake/nvtx.so: | tests/fake/nvtx.la
	$(AM_V_GEN)ln -sf .libs/$(@F) $@

check_LTLIBRARIES += tests/fake/libnvidia-ml.la
check_DATA += tests/fake/libnvidia-ml.so.1
tests_fake_libnvidia_ml_la_SOURCES = tests/fake/nvml.c
tests_fake_libnvidia_ml_la_LDFLAGS = $(FAKE_FLAGS) -version-info 1
tests/fake/libnvidia-ml.so.1: | tests/fake/libnvidia-ml.la
	$(AM_V_GEN)ln -sf .libs/$(@F) $@

if HAVE_OPENCL
check_LTLIBRARIES += tests/fake/opencl_shim.la
check_DATA += tests/fake/opencl_shim.so
endif
tests_fake_opencl_shim_la_SOURCES = tests/fake/opencl_shim.c tests/fake/opencl_real.h
tests_fake_opencl_shim_la_CPPFLAGS = $(OPENCL_CFLAGS)
tests_fake_opencl_shim_la_LDFLAGS = $(FAKE_FLAGS) -module -avoid-version
tests/fake/opencl_shim.so: | tests/fake/opencl_shim.la
	$(AM_V_GEN)ln -sf .libs/$(@F) $@

if HAVE_OPENCL
check_LTLIBRARIES += tests/fake/opencl_cards.la
check_DATA += tests/fake/opencl_cards.so
endif
tests_fake_opencl_cards_la_SOURCES = tests/fake/opencl_cards.c tests/fake/opencl_real.h
tests_fake_opencl_cards_la_CPPFLAGS = $(OPENCL_CFLAGS)
tests_fake_opencl_cards_la_LDFLAGS = $(FAKE_FLAGS) -module -avoid-version
tests/fake/opencl_cards.so: | tests/fake/opencl_cards.la
	$(AM_V_GEN)ln -sf .libs/$(@F) $@
CLEANFILES += tests/fake/opencl_cards.so

if HAVE_EGL
check_LTLIBRARIES += tests/fake/egl_shim.la
check_DATA += tests/fake/egl_shim.so
endif
tests_fake_egl_shim_la_SOURCES = tests/fake/egl_shim.c
tests_fake_egl_shim_la_CPPFLAGS = $(EGL_CFLAGS)
tests_fake_egl_shim_la_LDFLAGS = $(FAKE_FLAGS) -module -avoid-version
tests/fake/egl_shim.so: | tests/fake/egl_shim.la
	$(AM_V_GEN)ln -sf .libs/$(@F) $@
CLEANFILES += tests/fake/egl_shim.so

check_LTLIBRARIES += tests/fake/offload_shim.la
check_DATA += tests/fake/offload_shim.so
tests_fake_offload_shim_la_SOURCES = tests/fake/offload_shim.c
tests_fake_offload_shim_la_LDFLAGS = $(FAKE_FLAGS) -module -avoid-version
tests/fake/offload_shim.so: | tests/fake/offload_shim.la
	$(AM_V_GEN)ln -sf .libs/$(@F) $@

check_LTLIBRARIES += tests/fake/no_locks_shim.la
check_DATA += tests/fake/no_locks_shim.so
tests_fake_no_locks_shim_la_SOURCES = tests/fake/no_locks_shim.c
tests_fake_no_locks_shim_la_LDFLAGS = $(FAKE_FLAGS) -module -avoid-version
tests/fake/no_locks_shim.so: | tests/fake/no_locks_shim.la
	$(AM_V_GEN)ln -sf .libs/$(@F) $@
CLEANFILES += tests/fake/no_locks_shim.so

check_LTLIBRARIES += tests/fake/cache_shim.la
check_DATA += tests/fake/cache_shim.so
tests_fake_cache_shim_la_SOURCES = tests/fake/cache_shim.c
tests_fake_cache_shim_la_LDFLAGS = $(FAKE_FLAGS) -module -avoid-version
tests/fake/cache_shim.so: | tests/fake/cache_shim.la
	$(AM_V_GEN)ln -sf .libs/$(@F) $@

check_LTLIBRARIES += tests/fake/sysfs_shim.la
check_DATA += tests/fake/sysfs_shim.so
tests_fake_sysfs_shim_la_SOURCES = tests/fake/sysfs_shim.c
tests_fake_sysfs_shim_la_LDFLAGS = $(FAKE_FLAGS) -module -avoid-version
tests/fake/sysfs_shim.so: | tests/fake/sysfs_shim.la
	$(AM_V_GEN)ln -sf .libs/$(@F) $@
CLEANFILES += tests/fake/sysfs_shim.so

check_LTLIBRARIES += tests/fake/clock_shim.la
check_DATA += tests/fake/clock_shim.so
tests_fake_clock_shim_la_SOURCES = tests/fake/clock_shim.c
tests_fake_clock_shim_la_LDFLAGS = $(FAKE_FLAGS) -module -avoid-version
tests/fake/clock_shim.so: | tests/fake/clock_shim.la
	$(AM_V_GEN)ln -sf .libs/$(@F) $@
CLEANFILES += tests/fake/clock_shim.so

if HAVE_MPI
check_LTLIBRARIES += tests/fake/mpi_shim.la
check_DATA += tests/fake/mpi_shim.so
endif
tests_fake_mpi_shim_la_SOURCES = tests/fake/mpi_shim.c
tests_fake_mpi_shim_la_CPPFLAGS = $(MPI_CFLAGS)
tests_fake_mpi_shim_la_LDFLAGS = $(FAKE_FLAGS) -module -avoid-version
tests/fake/mpi_shim.so: | tests/fake/mpi_shim.la
	$(AM_V_GEN)ln -sf .libs/$(@F) $@

if HAVE_NCCL
check_LTLIBRARIES += tests/fake/cuda/libnccl.la
check_DATA += tests/fake/cuda/libnccl.so.2
endif
tests_fake_cuda_libnccl_la_SOURCES = tests/fake/nccl.c
tests_fake_cuda_libnccl_la_CPPFLAGS = $(AM_CPPFLAGS) $(NCCL_CFLAGS) $(CUDA_CFLAGS)
tests_fake_cuda_libnccl_la_LDFLAGS = $(FAKE_FLAGS) -version-info 2
tests_fake_cuda_libnccl_la_LIBADD = tests/fake/cuda/libcuda.la
tests/fake/cuda/libnccl.so.2: | tests/fake/cuda/libnccl.la
	$(AM_V_GEN)ln -sf .libs/$(@F) $@

CLEANFILES += tests/fake/mpi_shim.so tests/fake/cuda/libnccl.so.2
CLEANFILES += tests/fake/offload_shim.so tests/fake/libnvidia-ml.so.1 tests/fake/nvtx.so
CLEANFILES += tests/fake/cuda/libcuda.so.1 tests/fake/opencl_shim.so tests/fake/cache_shim.so

check_LTLIBRARIES += tests/fake/bad_core_shim.la
check_DATA += tests/fake/bad_core_shim.so
tests_fake_bad_core_shim_la_SOURCES = tests/fake/bad_core_shim.c
tests_fake_bad_core_shim_la_LDFLAGS = $(FAKE_FLAGS) -module -avoid-version
tests/fake/bad_core_shim.so: | tests/fake/bad_core_shim.la
	$(AM_V_GEN)ln -sf .libs/$(@F) $@
CLEANFILES += tests/fake/bad_core_shim.so

check_LTLIBRARIES += tests/fake/qemu_shim.la
check_DATA += tests/fake/qemu_shim.so
tests_fake_qemu_shim_la_SOURCES = tests/fake/qemu_shim.c
tests_fake_qemu_shim_la_LDFLAGS = $(FAKE_FLAGS) -module -avoid-version
tests/fake/qemu_shim.so: | tests/fake/qemu_shim.la
	$(AM_V_GEN)ln -sf .libs/$(@F) $@
CLEANFILES += tests/fake/qemu_shim.so
