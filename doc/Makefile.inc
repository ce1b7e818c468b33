EXTRA_DIST += doc/records.md
EXTRA_DIST += doc/options.md
EXTRA_DIST += doc/openmp.md
EXTRA_DIST += doc/md.md
EXTRA_DIST += doc/md5.md
EXTRA_DIST += doc/bfs.md
EXTRA_DIST += doc/spmv.md
EXTRA_DIST += doc/inputs.md
EXTRA_DIST += doc/gemm.md
EXTRA_DIST += doc/fft.md
EXTRA_DIST += doc/stencil2d.md
EXTRA_DIST += doc/directives.md
EXTRA_DIST += doc/building.md
EXTRA_DIST += doc/twisters.md
EXTRA_DIST += doc/benchmarks.md
EXTRA_DIST += doc/internals.md
EXTRA_DIST += doc/measuring.md
EXTRA_DIST += doc/rng.md
EXTRA_DIST += doc/performance.md
EXTRA_DIST += doc/running.md
EXTRA_DIST += doc/jobs.md
EXTRA_DIST += doc/doctor.md
EXTRA_DIST += doc/cluster.md
EXTRA_DIST += doc/links.md
EXTRA_DIST += doc/shoc.md
EXTRA_DIST += doc/compare.md
EXTRA_DIST += doc/screen.md
EXTRA_DIST += doc/history.md
EXTRA_DIST += doc/reports.md
EXTRA_DIST += doc/verdicts.md
EXTRA_DIST += doc/burn.md
dist_pkgdata_DATA += doc/records.schema.json

if NATIVE_BUILD
man1_MANS = doc/assay.1
endif
CLEANFILES += doc/assay.1
doc/assay.1: assay$(EXEEXT)
	@$(MKDIR_P) $(@D)
	$(AM_V_GEN)./assay$(EXEEXT) man >$@
