## The manual keeps its folder, so that the links of README.md hold.
nobase_dist_doc_DATA =
nobase_dist_doc_DATA += doc/records.md
nobase_dist_doc_DATA += doc/options.md
nobase_dist_doc_DATA += doc/openmp.md
nobase_dist_doc_DATA += doc/md.md
nobase_dist_doc_DATA += doc/latency.md
nobase_dist_doc_DATA += doc/md5.md
nobase_dist_doc_DATA += doc/slurm.md
nobase_dist_doc_DATA += doc/kubernetes.md
nobase_dist_doc_DATA += doc/prometheus.md
nobase_dist_doc_DATA += doc/bfs.md
nobase_dist_doc_DATA += doc/spmv.md
nobase_dist_doc_DATA += doc/inputs.md
nobase_dist_doc_DATA += doc/gemm.md
nobase_dist_doc_DATA += doc/fft.md
nobase_dist_doc_DATA += doc/stencil2d.md
nobase_dist_doc_DATA += doc/directives.md
nobase_dist_doc_DATA += doc/vendors.md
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
nobase_dist_doc_DATA += doc/rails.md
nobase_dist_doc_DATA += doc/shoc.md
nobase_dist_doc_DATA += doc/compare.md
nobase_dist_doc_DATA += doc/screen.md
nobase_dist_doc_DATA += doc/node-state.md
nobase_dist_doc_DATA += doc/history.md
nobase_dist_doc_DATA += doc/reports.md
nobase_dist_doc_DATA += doc/report.png
nobase_dist_doc_DATA += doc/topology.md
nobase_dist_doc_DATA += doc/verdicts.md
nobase_dist_doc_DATA += doc/models.md
nobase_dist_doc_DATA += doc/alerts.md
nobase_dist_doc_DATA += doc/amdgpu.md
nobase_dist_doc_DATA += doc/accept.md
nobase_dist_doc_DATA += doc/burn.md
nobase_dist_doc_DATA += doc/check.md
nobase_dist_doc_DATA += doc/units.md
dist_pkgdata_DATA += doc/records.schema.json

## Rewrites the table at the end of doc/alerts.md from the program's rules.
EXTRA_DIST += doc/alerts.jq
.PHONY: alerts-table
alerts-table: assay$(EXEEXT)
	./assay$(EXEEXT) list alerts --format jsonl >alerts.jsonl
	sed '/^| code | severity | action |/{n;q;}' $(srcdir)/doc/alerts.md >alerts.tmp
	jq -r -f $(srcdir)/doc/alerts.jq alerts.jsonl >>alerts.tmp
	mv alerts.tmp $(srcdir)/doc/alerts.md
	rm alerts.jsonl

if NATIVE_BUILD
man1_MANS = doc/assay.1
endif
CLEANFILES += doc/assay.1
doc/assay.1: assay$(EXEEXT)
	@$(MKDIR_P) $(@D)
	$(AM_V_GEN)./assay$(EXEEXT) man >$@
