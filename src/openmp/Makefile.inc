## Each of these is compiled once for each instruction set.
openmp_kernels =
openmp_kernels += src/openmp/kernel.h
openmp_kernels += src/openmp/soft_fma.h
openmp_kernels += src/openmp/level0/burn.c
openmp_kernels += src/openmp/level0/flops.c
openmp_kernels += src/openmp/level0/latency.c
openmp_kernels += src/openmp/level0/launch.c
openmp_kernels += src/openmp/level0/memory.c
openmp_kernels += src/openmp/level0/units.c
openmp_kernels += src/openmp/level0/vecadd.c
openmp_kernels += src/openmp/level1/vector_shuffle.h
openmp_kernels += src/openmp/level1/md.c
openmp_kernels += src/openmp/copy2d.c
openmp_kernels += src/openmp/digest.c
openmp_kernels += src/openmp/level1/mrg32k3a.c
openmp_kernels += src/openmp/level1/philox.c
openmp_kernels += src/openmp/level1/rng_distributions.h
openmp_kernels += src/openmp/level1/stencil2d.c
openmp_kernels += src/openmp/level1/stencil2d_kernels.h
openmp_kernels += src/openmp/level1/twister.c
openmp_kernels += src/openmp/level1/ep.c
openmp_kernels += src/openmp/level1/reduction.c

assay_openmp_la_SOURCES =
assay_openmp_la_SOURCES += src/openmp/backend.c
assay_openmp_la_SOURCES += src/openmp/kernel_support.h
assay_openmp_la_SOURCES += src/openmp/launch.c
assay_openmp_la_SOURCES += src/openmp/private.h
assay_openmp_la_SOURCES += src/openmp/memory.c
assay_openmp_la_SOURCES += src/openmp/numa.c
assay_openmp_la_SOURCES += src/openmp/threads.c
assay_openmp_la_SOURCES += src/openmp/topology.c

openmp_variants = libopenmp-plain.la
if HAVE_AVX2
openmp_variants += libopenmp-avx2.la
endif
if HAVE_AVX512
openmp_variants += libopenmp-avx512.la
endif

if HAVE_OPENMP
pkglib_LTLIBRARIES += assay_openmp.la
noinst_LTLIBRARIES += $(openmp_variants)
endif
assay_openmp_la_CPPFLAGS = $(ASSAY_INCLUDES)
assay_openmp_la_CFLAGS = $(AM_CFLAGS) $(OPENMP_CFLAGS)
assay_openmp_la_LDFLAGS = $(BACKEND_FLAGS)
assay_openmp_la_LIBADD = $(openmp_variants) libassay-sync.la libassay-base.la
if HAVE_HWLOC
assay_openmp_la_CPPFLAGS += $(HWLOC_CFLAGS)
assay_openmp_la_LIBADD += $(HWLOC_LIBS)
endif

libopenmp_plain_la_SOURCES = $(openmp_kernels)
libopenmp_plain_la_CFLAGS = $(AM_CFLAGS)

libopenmp_avx2_la_SOURCES = $(openmp_kernels)
libopenmp_avx2_la_CFLAGS = $(AM_CFLAGS) -DASSAY_VARIANT=ASSAY_AVX2 $(AVX2_CFLAGS)

libopenmp_avx512_la_SOURCES = $(openmp_kernels)
libopenmp_avx512_la_CFLAGS = $(AM_CFLAGS) -DASSAY_VARIANT=ASSAY_AVX512 $(AVX512_CFLAGS)
