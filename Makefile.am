## Each directory adds its files in its own Makefile.inc, one to a line.

ACLOCAL_AMFLAGS = -I build-aux/m4

## Sources see nothing of what configure found, except through build-info.h.
DEFS = -D_GNU_SOURCE
ASSAY_INCLUDES = -I$(srcdir)/src -I$(builddir)
AM_CPPFLAGS = $(ASSAY_INCLUDES) $(YAJL_CFLAGS) $(ZLIB_CFLAGS) $(SQLITE_CFLAGS) $(CMOCKA_CFLAGS)
AM_CFLAGS = $(ASSAY_CFLAGS)

bin_PROGRAMS = assay
dist_bin_SCRIPTS = tools/assay-driver
assay_SOURCES =
assay_LDADD = libassay.la

## libassay is the whole program but main(); libassay-base is the part that modules may use too.
noinst_LTLIBRARIES = libassay.la libassay-base.la
libassay_la_SOURCES =
libassay_la_LIBADD = libassay-base.la $(YAJL_LIBS) $(ZLIB_LIBS) $(SQLITE_LIBS)
libassay_base_la_SOURCES =

pkglib_LTLIBRARIES =
MODULE_FLAGS = -module -avoid-version -shared
BACKEND_FLAGS = $(MODULE_FLAGS) -export-symbols $(srcdir)/src/common/abi/backend.sym
LIBRARY_FLAGS = $(MODULE_FLAGS) -export-symbols-regex '^assay_library$$'

check_PROGRAMS =
check_LTLIBRARIES =
CLEANFILES =
dist_doc_DATA = README.md CHANGELOG.md LICENSE NOTICES.txt
dist_pkgdata_DATA = config/health.conf config/requirements-h100.txt config/requirements-a100.txt
dist_pkgdata_SCRIPTS = config/slurm-check.sh config/slurm-accept.sh config/slurm.sh config/pbs.sh
EXTRA_DIST = INSTALL.txt Containerfile config tools/quickstart

include build-aux/Makefile.inc
include src/common/Makefile.inc
include src/results/Makefile.inc
include src/health/Makefile.inc
include src/analysis/Makefile.inc
include src/output/Makefile.inc
include src/mpi/Makefile.inc
include src/bench/Makefile.inc
include src/kernels/Makefile.inc
include src/device/Makefile.inc
include src/measure/Makefile.inc
include src/monitor/Makefile.inc
include src/run/Makefile.inc
include src/doctor/Makefile.inc
include src/cli/Makefile.inc
include src/cuda/Makefile.inc
include src/opencl/Makefile.inc
include src/openmp/Makefile.inc
include src/directives/Makefile.inc
include src/plugins/Makefile.inc
include doc/Makefile.inc
include packaging/Makefile.inc
include tools/Makefile.inc
include tests/Makefile.inc

## The program loads any module that it finds, so none may remain from another configuration.
every_module = assay_cuda assay_opencl assay_openmp assay_openmp-target assay_openacc
every_module += assay_cublas assay_clblast assay_cufft assay_vkfft
every_module += assay_mpi assay_nccl assay_nvml assay_amdgpu
every_module += assay_egl assay_png
absent_modules = $(filter-out $(pkglib_LTLIBRARIES:.la=),$(every_module))
all-local:
	@rm -f $(absent_modules:=.la) $(absent_modules:%=.libs/%.*)

## Modules are opened by dlopen, so their .la files have no use once installed.
install-exec-hook:
	rm -f $(pkglib_LTLIBRARIES:%='$(DESTDIR)$(pkglibdir)/%') \
	    $(absent_modules:%='$(DESTDIR)$(pkglibdir)/%.so')

uninstall-local:
	rm -f $(every_module:%='$(DESTDIR)$(pkglibdir)/%.so')

## One architecture shows that the archive is whole.
AM_DISTCHECK_CONFIGURE_FLAGS = CUDA_ARCHS=$(firstword $(CUDA_ARCHS))
if HAVE_CUDA
AM_DISTCHECK_CONFIGURE_FLAGS += --with-cuda NVCC='$(NVCC)' NVCCFLAGS='$(NVCCFLAGS)'
else
AM_DISTCHECK_CONFIGURE_FLAGS += --without-cuda
endif

.DELETE_ON_ERROR:
.PRECIOUS: $(TEST_SUITE_LOG)
