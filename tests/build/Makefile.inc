script_tests += tests/build/layers.sh
script_tests += tests/build/compilers.sh
script_tests += tests/build/configure.sh
script_tests += tests/build/embed.sh
script_tests += tests/build/harness.sh
script_tests += tests/build/install.sh
script_tests += tests/build/mutants.sh
script_tests += tests/build/nvml.sh
script_tests += tests/build/quickstart.sh
script_tests += tests/build/spack.sh
script_tests += tests/build/steer.sh
EXTRA_DIST += tests/build/common.sh
EXTRA_DIST += tests/build/installed.sh

## $(call installed,FOLDER,FILES)
installed = $(patsubst %,'$(DESTDIR)$(1)/%',$(notdir $(2)))
installcheck-local:
	@$(AM_TESTS_ENVIRONMENT) $(SHELL) '$(abs_top_srcdir)/tests/build/installed.sh' \
	    '$(DESTDIR)$(bindir)' '$(DESTDIR)$(pkglibdir)' \
	    $(call installed,$(bindir),$(bin_PROGRAMS) $(dist_bin_SCRIPTS)) \
	    $(call installed,$(pkglibdir),$(pkglib_LTLIBRARIES:.la=.so)) \
	    $(call installed,$(pkgdatadir),$(dist_pkgdata_DATA) $(dist_pkgdata_SCRIPTS) $(pkgdata_SCRIPTS)) \
	    $(call installed,$(docdir),$(dist_doc_DATA)) \
	    $(call installed,$(docdir)/doc,$(nobase_dist_doc_DATA)) \
	    $(call installed,$(man1dir),$(man1_MANS)) \
	    $(call installed,$(completiondir),$(completion_DATA)) \
	    $(call installed,$(modulefiledir),$(modulefile_DATA))
