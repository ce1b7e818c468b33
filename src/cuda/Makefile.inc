cuda_kernels =
cuda_kernels += src/cuda/level0/atomic.cu
cuda_kernels += src/cuda/level0/burn.cu
cuda_kernels += src/cuda/doctor/paint.cu
cuda_kernels += src/cuda/level0/flops.cu
cuda_kernels += src/cuda/level0/latency.cu
cuda_kernels += src/cuda/level0/launch.cu
cuda_kernels += src/cuda/level0/peer.cu
cuda_kernels += src/cuda/level0/memory.cu
cuda_kernels += src/cuda/level0/units.cu
cuda_kernels += src/cuda/level0/vecadd.cu
cuda_kernels += src/cuda/level1/bfs.cu
cuda_kernels += src/cuda/level1/ep.cu
cuda_kernels += src/cuda/level1/md.cu
cuda_kernels += src/cuda/level1/md5.cu
cuda_kernels += src/cuda/copy2d.cu
cuda_kernels += src/cuda/digest.cu
cuda_kernels += src/cuda/level1/reduction.cu
cuda_kernels += src/cuda/level1/pipeline.cu
cuda_kernels += src/cuda/level1/scan.cu
cuda_kernels += src/cuda/level1/sort.cu
cuda_kernels += src/cuda/level1/mrg32k3a.cu
cuda_kernels += src/cuda/level1/philox.cu
cuda_kernels += src/cuda/level1/twister.cu
cuda_kernels += src/cuda/level1/spmv.cu
cuda_kernels += src/cuda/level1/stencil2d.cu

## Headers that only kernels include.
EXTRA_DIST += src/cuda/kernel.cuh
EXTRA_DIST += src/cuda/level0/units/copies.cuh
EXTRA_DIST += src/cuda/level0/units/scalar.cuh
EXTRA_DIST += src/cuda/level0/units/tensor.cuh
EXTRA_DIST += src/cuda/level1/sort_bulk.cuh

assay_cuda_la_SOURCES =
assay_cuda_la_SOURCES += src/cuda/backend.c
assay_cuda_la_SOURCES += src/cuda/diagnose.c
assay_cuda_la_SOURCES += src/cuda/driver.c
assay_cuda_la_SOURCES += src/cuda/graph.c
assay_cuda_la_SOURCES += src/cuda/private.h
assay_cuda_la_SOURCES += src/cuda/list_devices.c
assay_cuda_la_SOURCES += src/cuda/memory.c
assay_cuda_la_SOURCES += src/cuda/peer_access.c
assay_cuda_la_SOURCES += src/cuda/program.c
assay_cuda_la_SOURCES += src/cuda/queue.c
assay_cuda_la_SOURCES += src/cuda/gl_interop.c
assay_cuda_la_SOURCES += src/cuda/error_codes.c

if HAVE_CUDA
pkglib_LTLIBRARIES += assay_cuda.la
endif
nodist_assay_cuda_la_SOURCES = src/cuda/programs.c
assay_cuda_la_CPPFLAGS = $(ASSAY_INCLUDES) $(CUDA_CFLAGS)
assay_cuda_la_LDFLAGS = $(BACKEND_FLAGS)
assay_cuda_la_LIBADD = libassay-base.la

## Machine code for each architecture, and PTX of the newest for cards that come later.
## units.cu has wgmma, which needs the target 90a of CUDA 12.
cuda_hopper = $(if $(filter 11.%,$(NVCC_VERSION)),90,$(if $(filter %/units.fatbin,$@),90a,90))
cuda_newest = compute_$(lastword $(CUDA_ARCHS))
NVCC_COMPILE = $(NVCC) $(ASSAY_NVCCFLAGS) -I$(srcdir)/src \
    $(foreach arch,$(patsubst 90,$(cuda_hopper),$(CUDA_ARCHS)), \
        -gencode arch=compute_$(arch),code=sm_$(arch)) \
    -gencode arch=$(cuda_newest),code=$(cuda_newest) $(NVCCFLAGS)
nvcc_verbose = $(nvcc_verbose_$(V))
nvcc_verbose_ = $(nvcc_verbose_$(AM_DEFAULT_VERBOSITY))
nvcc_verbose_0 = @echo "  NVCC    " $@;

## Whatever nvcc makes depends on this, to be made again for other flags or another toolkit.
src/cuda/nvcc.stamp: FORCE
	@echo $(NVCC_VERSION) $(NVCC_COMPILE) | $(UPDATE) $@

cuda_fatbins = $(cuda_kernels:.cu=.fatbin)
$(cuda_fatbins): %.fatbin: %.cu src/cuda/nvcc.stamp
	@$(MKDIR_P) $(@D)
	$(nvcc_verbose)$(NVCC_COMPILE) -fatbin -Xfatbin -compress-all -MD -MP -MF $@.d -o $@ $<

src/cuda/programs.c: $(cuda_fatbins) build-aux/embed.sh Makefile
	$(AM_V_GEN)$(EMBED) $(cuda_fatbins) >$@

-include $(cuda_fatbins:=.d)

EXTRA_DIST += $(cuda_kernels)
CLEANFILES += $(cuda_fatbins) $(cuda_fatbins:=.d) src/cuda/programs.c src/cuda/nvcc.stamp
