peers_sources =
peers_sources += tools/peers/cub.cu
peers_sources += tools/peers/cublas.cu
peers_sources += tools/peers/cufft.cu
peers_sources += tools/peers/curand.cu
peers_sources += tools/peers/cusparse.cu
peers_sources += tools/peers/main.cu
peers_sources += tools/peers/parts.cu
peers_sources += tools/peers/peers.cuh
peers_sources += tools/peers/plain.cu

.PHONY: peers peers-host peers-ranks peers-nccl
if HAVE_MPI
tools/peers/pingpong: tools/peers/pingpong.c tools/peers/samples.h
	@$(MKDIR_P) $(@D)
	$(AM_V_CCLD)$(CC) $(MPI_CFLAGS) $(AM_CFLAGS) $(CFLAGS) $(LDFLAGS) -o $@ $< $(MPI_LIBS)

peers-ranks: all tools/peers/pingpong
	$(srcdir)/tools/peers/compare-ranks ./assay tools/peers/pingpong
else
peers-ranks:
	@echo 'this comparison needs MPI; run configure with --with-mpi' >&2; exit 1
endif

## This needs MPI and NCCL. LDFLAGS says where libnccl.so.2 is, if the linker does not know.
tools/peers/nccl: tools/peers/nccl.c tools/peers/samples.h
	@$(MKDIR_P) $(@D)
	$(AM_V_CCLD)$(CC) $(MPI_CFLAGS) $(NCCL_CFLAGS) $(CUDA_CFLAGS) $(AM_CFLAGS) $(CFLAGS) \
	    $(LDFLAGS) -o $@ $< $(MPI_LIBS) -l:libnccl.so.2 -l:libcuda.so.1

peers-nccl: all tools/peers/nccl
	$(srcdir)/tools/peers/compare-nccl ./assay tools/peers/nccl

if HAVE_OPENMP
tools/peers/ep: tools/peers/ep.c src/kernels/level1/ep_layout.h
	@$(MKDIR_P) $(@D)
	$(AM_V_CCLD)$(CC) $(ASSAY_INCLUDES) $(AM_CFLAGS) $(OPENMP_CFLAGS) $(CFLAGS) $(LDFLAGS) \
	    -o $@ $< $(LIBS)

peers-host: all tools/peers/ep
	$(srcdir)/tools/peers/compare-host ./assay tools/peers/ep
else
peers-host:
	@echo 'this comparison needs OpenMP; run configure with --with-openmp' >&2; exit 1
endif

if HAVE_CUDA_LIBRARIES
## Toolkits from PyPI and conda keep libcudart_static.a in lib, where nvcc does not look.
## PyPI's cuRAND has no libcurand.so, only the name with the version.
tools/peers/peers: $(peers_sources) src/bench/level1/spmv/sparsity_patterns.h src/cuda/nvcc.stamp
	@$(MKDIR_P) $(@D)
	$(nvcc_verbose)$(NVCC_COMPILE) -std=c++17 -cudart static -L$(dir $(NVCC))../lib \
	    -o $@ $(filter %.cu,$^) -l:libcurand.so.10 -l:libcusparse.so.12 \
	    $(CUBLAS_CFLAGS) -l:libcublasLt.so.$(CUBLAS_MAJOR) \
	    $(CUFFT_CFLAGS) -l:libcufft.so.$(CUFFT_MAJOR) \
	    -Xlinker -rpath=$(dir $(NVCC))../lib:$(dir $(NVCC))../lib64

peers: all tools/peers/peers
	$(srcdir)/tools/peers/compare ./assay tools/peers/peers
else
peers:
	@echo 'the comparison programs need CUDA and its libraries; run configure with --with-cublas --with-cufft' >&2; exit 1
endif

EXTRA_DIST += $(peers_sources) tools/peers/compare
EXTRA_DIST += tools/peers/compare-host tools/peers/ep.c
EXTRA_DIST += tools/peers/compare-ranks tools/peers/pingpong.c
EXTRA_DIST += tools/peers/compare-nccl tools/peers/nccl.c tools/peers/samples.h
CLEANFILES += tools/peers/nccl
CLEANFILES += tools/peers/peers tools/peers/ep tools/peers/pingpong
