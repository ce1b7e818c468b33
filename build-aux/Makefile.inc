EXTRA_DIST += build-aux/bootstrap.sh
EXTRA_DIST += build-aux/embed.sh
EXTRA_DIST += build-aux/inline.awk
EXTRA_DIST += build-aux/steer.mk
EXTRA_DIST += build-aux/strict.c
EXTRA_DIST += build-aux/strict.sh
EXTRA_DIST += build-aux/update.sh

EMBED = $(SHELL) $(srcdir)/build-aux/embed.sh
UPDATE = $(SHELL) $(srcdir)/build-aux/update.sh

.PHONY: FORCE
FORCE:

## Named by a variable, so that make includes it and Automake does not.
steering_rules = $(srcdir)/build-aux/steer.mk
include $(steering_rules)

## Made by make, not configure, because `make prefix=DIR` may change the directories.
CLEANFILES += build-info.h
build-info.h: FORCE
	@modules=$$(realpath -m --relative-to='$(DESTDIR)$(bindir)' '$(DESTDIR)$(pkglibdir)') && \
	{ printf '#define %s "%s"\n' \
	    PACKAGE_VERSION '$(PACKAGE_VERSION)' \
	    ASSAY_MODULE_DIR "$$modules" \
	    ASSAY_COMPILER "$$($(CC) --version | sed '/./!d; s/["\\]/\\&/g; q')" \
	    ASSAY_NVCC_VERSION '$(NVCC_VERSION)' \
	    ASSAY_CUDA_ARCHS '$(CUDA_ARCHS)' && \
	  printf '#define ASSAY_HAVE_%s %d\n' $(foreach part,HWLOC SQLITE AVX2 AVX512 FP16, \
	    $(part) $(if $(filter yes,$(have_$(part))),1,0)); } | $(UPDATE) $@

## Unlike BUILT_SOURCES, this holds for `make assay` too.
every_object = $(sort $(foreach list,$(filter %_OBJECTS,$(.VARIABLES)),$($(list))))
$(every_object): flags.stamp | build-info.h

## Every object is made again for other flags, which are first checked as configure checks them.
common_flags = $(CC) $(DEFS) $(AM_CPPFLAGS) $(CPPFLAGS) $(AM_CFLAGS) $(CFLAGS) \
    $(filter-out -Xcompiler,$(LDFLAGS) $(LIBS))
other_flags = $(foreach name,$(sort $(filter %_la_CFLAGS %_la_CPPFLAGS %_la_LDFLAGS %_LIBS, \
    $(.VARIABLES))),$($(name)))
CLEANFILES += flags.stamp
flags.stamp: FORCE
	@flags=$(call quote,$(strip $(common_flags) $(other_flags))); \
	test "$$flags" = "$$(cat $@ 2>/dev/null)" || { \
	    $(SHELL) $(srcdir)/build-aux/strict.sh $(cross_compiling) "$$flags" $(common_flags) && \
	    printf '%s\n' "$$flags" | $(UPDATE) $@; }

## Flags, less the project's own include folders, under which any host file can be analysed.
.PHONY: print-lint-flags
print-lint-flags:
	@echo $(DEFS) $(YAJL_CFLAGS) $(CMOCKA_CFLAGS) $(CUDA_CFLAGS) $(OPENCL_CFLAGS) \
	    $(HWLOC_CFLAGS) $(SQLITE_CFLAGS) $(MPI_CFLAGS) $(NCCL_CFLAGS) $(EGL_CFLAGS) \
	    $(PNG_CFLAGS) $(ZLIB_CFLAGS) $(CUBLAS_CFLAGS) $(CLBLAST_CFLAGS) $(CUFFT_CFLAGS) \
	    $(VKFFT_CFLAGS) $(filter-out -f%,$(ASSAY_CFLAGS))
