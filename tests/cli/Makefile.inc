EXTRA_DIST += tests/cli/health/ask_commands.py
EXTRA_DIST += tests/cli/health/evidence.py
EXTRA_DIST += tests/cli/health/fleet.py
EXTRA_DIST += tests/cli/lib.sh
EXTRA_DIST += tests/cli/lib/assertions.jq
EXTRA_DIST += tests/cli/lib/assertions.sh
EXTRA_DIST += tests/cli/lib/commands.sh
EXTRA_DIST += tests/cli/lib/fits_schema.py
EXTRA_DIST += tests/cli/lib/made_up.jq
EXTRA_DIST += tests/cli/lib/nodes.jq
EXTRA_DIST += tests/cli/lib/rank
EXTRA_DIST += tests/cli/lib/setup.sh
EXTRA_DIST += tests/data/h100.jsonl
EXTRA_DIST += tests/data/h100-ten-runs.jsonl

## The tests share PoCL's cache of compiled kernels.
clean-local:
	rm -rf tests/pocl-cache

script_tests += tests/cli/usage/completion.sh
script_tests += tests/cli/usage/errors.sh
script_tests += tests/cli/usage/help.sh

script_tests += tests/cli/run/blame.sh
script_tests += tests/cli/run/devices.sh
script_tests += tests/cli/run/faults.sh
script_tests += tests/cli/run/node_links.sh
script_tests += tests/cli/run/output.sh
script_tests += tests/cli/run/signals.sh
script_tests += tests/cli/run/trace.sh

script_tests += tests/cli/health/accept.sh
script_tests += tests/cli/health/burn.sh
script_tests += tests/cli/health/check.sh
script_tests += tests/cli/health/units.sh
script_tests += tests/cli/health/node_state.sh
script_tests += tests/cli/health/slurm.sh
script_tests += tests/cli/reports/prometheus.sh
EXTRA_DIST += tests/data/alerts_test.yml
script_tests += tests/cli/health/rules.sh
script_tests += tests/cli/health/sysfs.sh
script_tests += tests/cli/health/models.sh
script_tests += tests/cli/health/verdicts.sh

script_tests += tests/cli/doctor/cuda.sh
script_tests += tests/cli/doctor/gl.sh
script_tests += tests/cli/doctor/runtimes.sh

script_tests += tests/cli/benchmarks/bfs.sh
script_tests += tests/cli/benchmarks/checks.sh
script_tests += tests/cli/benchmarks/clblast.sh
script_tests += tests/cli/benchmarks/executions.sh
script_tests += tests/cli/benchmarks/fft.sh
script_tests += tests/cli/benchmarks/gemm.sh
script_tests += tests/cli/benchmarks/gemm_kernel.sh
script_tests += tests/cli/benchmarks/kernels.sh
script_tests += tests/cli/benchmarks/latency.sh
script_tests += tests/cli/benchmarks/md.sh
script_tests += tests/cli/benchmarks/md5.sh
script_tests += tests/cli/benchmarks/parts.sh
script_tests += tests/cli/benchmarks/primitives.sh
script_tests += tests/cli/benchmarks/rng.sh
script_tests += tests/cli/benchmarks/spmv.sh
script_tests += tests/cli/benchmarks/stencil2d.sh
script_tests += tests/cli/benchmarks/twisters.sh
script_tests += tests/cli/benchmarks/vkfft.sh

script_tests += tests/cli/backends/directives.sh
script_tests += tests/cli/backends/opencl.sh
script_tests += tests/cli/backends/opencl_cards.sh
script_tests += tests/cli/backends/openmp.sh
script_tests += tests/cli/backends/openmp_level1.sh

script_tests += tests/cli/mpi/cluster.sh
script_tests += tests/cli/mpi/cooperative.sh
script_tests += tests/cli/mpi/halos.sh
script_tests += tests/cli/mpi/links.sh
script_tests += tests/cli/mpi/rails.sh

script_tests += tests/cli/analysis/compare.sh
script_tests += tests/cli/analysis/history.sh
script_tests += tests/cli/analysis/screen.sh

script_tests += tests/cli/reports/formats.sh
script_tests += tests/cli/reports/real_records.sh
script_tests += tests/cli/reports/schema.sh
script_tests += tests/cli/reports/shoc.sh
script_tests += tests/cli/reports/verdict.sh

script_tests += tests/cli/gpu/gpu.sh
script_tests += tests/cli/gpu/nccl.sh
script_tests += tests/cli/gpu/gpu_sanitizer.sh
