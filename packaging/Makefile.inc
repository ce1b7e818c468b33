EXTRA_DIST += packaging/completion.bash
EXTRA_DIST += packaging/deb.sh
EXTRA_DIST += packaging/debian
EXTRA_DIST += packaging/modulefile.in
EXTRA_DIST += packaging/spack_repo/assay/packages/assay/package.py
EXTRA_DIST += packaging/spack_repo/assay/repo.yaml

## Both are looked up by the name of their file.
completiondir = $(datadir)/bash-completion/completions
completion_DATA = packaging/bash/assay
modulefiledir = $(datadir)/modulefiles/assay
modulefile_DATA = packaging/modules/$(PACKAGE_VERSION)
CLEANFILES += $(completion_DATA) $(modulefile_DATA)

$(completion_DATA): packaging/completion.bash
	@$(UPDATE) $@ <$<

## Made each time, because `make prefix=DIR` may change the directories.
from_modulefile = $$(realpath -m -s --relative-to='$(modulefiledir)' '$(1)')
$(modulefile_DATA): packaging/modulefile.in FORCE
	@sed -e 's|[@]VERSION@|$(PACKAGE_VERSION)|' \
	    -e "s|[@]bindir@|$(call from_modulefile,$(bindir))|" \
	    -e "s|[@]mandir@|$(call from_modulefile,$(mandir))|" $< | $(UPDATE) $@

## The package has a build of its own, with this one's CUDA Toolkit.
.PHONY: deb
deb: dist
	NVCC='$(NVCC)' NVCCFLAGS='$(NVCCFLAGS)' CUDA_ARCHS='$(CUDA_ARCHS)' \
	    $(SHELL) $(srcdir)/packaging/deb.sh $(PACKAGE_VERSION)

dist_pkgdata_DATA += packaging/kubernetes/accept-job.yaml
dist_pkgdata_DATA += packaging/kubernetes/check-daemonset.yaml
dist_pkgdata_DATA += packaging/prometheus/alerts.yml

## Release 1.0's manual copies the check under this name.
pkgdata_SCRIPTS = packaging/prolog.sh
CLEANFILES += $(pkgdata_SCRIPTS)
packaging/prolog.sh: config/slurm-check.sh
	@$(UPDATE) $@ <$<
