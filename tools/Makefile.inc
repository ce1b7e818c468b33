include tools/mutants/Makefile.inc
include tools/peers/Makefile.inc

.PHONY: replay rates run-speed screen-speed schema

## Rewrites the schema of the records, after a change to the table of fields.
check_PROGRAMS += tools/schema
tools_schema_LDADD = libassay.la
schema: tools/schema$(EXEEXT)
	tools/schema >records.schema.tmp
	mv records.schema.tmp $(srcdir)/doc/records.schema.json

## Rank 0's work for 10,000 ranks, on the rows of a real run. It writes a file of some gigabytes.
check_PROGRAMS += tools/replay
tools_replay_LDADD = libassay.la
replay: all tools/replay
	folder=$$(mktemp -d) && trap 'rm -rf "$$folder"' EXIT && \
	./assay run -q -d 0 -o "$$folder/model.jsonl" && \
	tools/replay "$$folder/model.jsonl" 10000 100 "$$folder/all.jsonl" | tail -n 5 && \
	du -h "$$folder/all.jsonl"

check_PROGRAMS += tools/simulate
tools_simulate_LDADD = libassay.la
rates: tools/simulate
	tools/simulate rates

## Fleets of 2,500 to 10,000 devices with 100 rows each. It needs GNU time, and two gigabytes.
screen-speed: all tools/simulate
	file=$$(mktemp) && trap 'rm -f "$$file"' EXIT && for devices in 2500 5000 10000; do \
	    tools/simulate fleet $$devices 100 30 >"$$file" && \
	    env time -q -f "$$devices devices: %e s, %M KiB" ./assay screen "$$file" | sed -n 2p; \
	done

## The time, processor time and memory of a default run, and eight fake cards over one.
EXTRA_DIST += tools/run_speed.py
run-speed: all tests/fake/cuda/libcuda.so.1
	python3 -B $(srcdir)/tools/run_speed.py ./assay tests/fake/cuda
