opencl_kernels =
opencl_kernels += src/opencl/level0/atomic.cl
opencl_kernels += src/opencl/level0/burn.cl
opencl_kernels += src/opencl/level0/flops.cl
opencl_kernels += src/opencl/level0/latency.cl
opencl_kernels += src/opencl/level0/launch.cl
opencl_kernels += src/opencl/level0/memory.cl
opencl_kernels += src/opencl/level0/compile.cl
opencl_kernels += src/opencl/level0/units.cl
opencl_kernels += src/opencl/level0/vecadd.cl
opencl_kernels += src/opencl/level1/bfs.cl
opencl_kernels += src/opencl/level1/ep.cl
opencl_kernels += src/opencl/level1/gemm.cl
opencl_kernels += src/opencl/level1/md.cl
opencl_kernels += src/opencl/level1/md5.cl
opencl_kernels += src/opencl/copy2d.cl
opencl_kernels += src/opencl/digest.cl
opencl_kernels += src/opencl/level1/reduction.cl
opencl_kernels += src/opencl/level1/pipeline.cl
opencl_kernels += src/opencl/level1/scan.cl
opencl_kernels += src/opencl/level1/sort.cl
opencl_kernels += src/opencl/level1/mrg32k3a.cl
opencl_kernels += src/opencl/level1/philox.cl
opencl_kernels += src/opencl/level1/twister.cl
opencl_kernels += src/opencl/level1/spmv.cl
opencl_kernels += src/opencl/level1/stencil2d.cl

## Headers that only kernels include.
EXTRA_DIST += src/opencl/kernel.clh
EXTRA_DIST += src/opencl/level1/stencil2d_cpu.clh
EXTRA_DIST += src/opencl/level1/twister_cpu.clh
EXTRA_DIST += src/opencl/stream.clh

assay_opencl_la_SOURCES =
assay_opencl_la_SOURCES += src/opencl/amd.c
assay_opencl_la_SOURCES += src/opencl/backend.c
assay_opencl_la_SOURCES += src/opencl/intel.c
assay_opencl_la_SOURCES += src/opencl/diagnose.c
assay_opencl_la_SOURCES += src/opencl/private.h
assay_opencl_la_SOURCES += src/opencl/list_devices.c
assay_opencl_la_SOURCES += src/opencl/memory.c
assay_opencl_la_SOURCES += src/opencl/program.c
assay_opencl_la_SOURCES += src/opencl/queue.c
assay_opencl_la_SOURCES += src/opencl/error_codes.c

if HAVE_OPENCL
pkglib_LTLIBRARIES += assay_opencl.la
endif
nodist_assay_opencl_la_SOURCES = src/opencl/programs.c
assay_opencl_la_CPPFLAGS = $(ASSAY_INCLUDES) $(OPENCL_CFLAGS)
assay_opencl_la_LDFLAGS = $(BACKEND_FLAGS)
assay_opencl_la_LIBADD = libassay-base.la $(OPENCL_LIBS)

## The driver compiles a kernel where there is no source tree, so its includes are put in here.
opencl_texts = $(opencl_kernels:.cl=.inlined)
$(opencl_texts): src/%.inlined: src/%.cl build-aux/inline.awk
	@$(MKDIR_P) $(@D)
	$(AM_V_GEN)$(AWK) -f $(srcdir)/build-aux/inline.awk \
	    -v root=$(srcdir)/src -v source=$*.cl -v target=$@ -v depfile=$@.d >$@

src/opencl/programs.c: $(opencl_texts) build-aux/embed.sh Makefile
	$(AM_V_GEN)$(EMBED) $(opencl_texts) >$@

-include $(opencl_texts:=.d)

EXTRA_DIST += $(opencl_kernels)
CLEANFILES += $(opencl_texts) $(opencl_texts:=.d) src/opencl/programs.c
