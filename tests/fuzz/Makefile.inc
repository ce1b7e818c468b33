EXTRA_DIST += tests/fuzz/fuzz.c tests/fuzz/targets.h tests/fuzz/seeds

## A build of its own, by Clang, in fuzz/. The inputs that it finds stay there for the next time.
FUZZ_SECONDS = 300
fuzz_flags = -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all
.PHONY: fuzz
fuzz:
	$(MKDIR_P) fuzz/corpus
	cd fuzz && { test -f Makefile || $(abs_top_srcdir)/configure -q CC=clang \
	    CFLAGS='$(fuzz_flags) -fsanitize=fuzzer-no-link' --without-cuda --without-opencl \
	    --without-openmp --without-openacc --without-openmp-target --without-mpi; }
	$(MAKE) -C fuzz libassay.la
	clang $(fuzz_flags) -fsanitize=fuzzer $(DEFS) $(AM_CPPFLAGS) -o fuzz/fuzzer \
	    $(srcdir)/tests/fuzz/fuzz.c fuzz/.libs/libassay.a $(YAJL_LIBS) $(ZLIB_LIBS) \
	    $(SQLITE_LIBS) $(LIBS)
	cp $(srcdir)/tests/data/*.jsonl $(srcdir)/tests/fuzz/seeds/* fuzz/corpus
	cd fuzz && ./fuzzer -max_total_time=$(FUZZ_SECONDS) -max_len=8192 -timeout=20 -close_fd_mask=2 \
	    -verbosity=0 -print_final_stats=1 corpus
