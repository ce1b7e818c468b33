## The manual keeps its folder, so that the links of README.md hold.
nobase_dist_doc_DATA =
nobase_dist_doc_DATA += doc/records.md
nobase_dist_doc_DATA += doc/options.md
nobase_dist_doc_DATA += doc/openmp.md
nobase_dist_doc_DATA += doc/md.md
nobase_dist_doc_DATA += doc/md5.md
nobase_dist_doc_DATA += doc/bfs.md
nobase_dist_doc_DATA += doc/spmv.md
nobase_dist_doc_DATA += doc/inputs.md
nobase_dist_doc_DATA += doc/gemm.md
nobase_dist_doc_DATA += doc/fft.md
nobase_dist_doc_DATA += doc/stencil2d.md
nobase_dist_doc_DATA += doc/directives.md
nobase_dist_doc_DATA += doc/building.md
nobase_dist_doc_DATA += doc/twisters.md
nobase_dist_doc_DATA += doc/benchmarks.md
nobase_dist_doc_DATA += doc/internals.md
nobase_dist_doc_DATA += doc/measuring.md
nobase_dist_doc_DATA += doc/rng.md
nobase_dist_doc_DATA += doc/performance.md
nobase_dist_doc_DATA += doc/running.md
nobase_dist_doc_DATA += doc/jobs.md
nobase_dist_doc_DATA += doc/doctor.md
nobase_dist_doc_DATA += doc/cluster.md
nobase_dist_doc_DATA += doc/links.md
nobase_dist_doc_DATA += doc/shoc.md
nobase_dist_doc_DATA += doc/compare.md
nobase_dist_doc_DATA += doc/screen.md
nobase_dist_doc_DATA += doc/history.md
nobase_dist_doc_DATA += doc/reports.md
nobase_dist_doc_DATA += doc/report.png
nobase_dist_doc_DATA += doc/verdicts.md
nobase_dist_doc_DATA += doc/burn.md
dist_pkgdata_DATA += doc/records.schema.json

if NATIVE_BUILD
man1_MANS = doc/assay.1
endif
CLEANFILES += doc/assay.1
doc/assay.1: assay$(EXEEXT)
	@$(MKDIR_P) $(@D)
	$(AM_V_GEN)./assay$(EXEEXT) man >$@
