EXTRA_DIST += tests/cli/lib.sh
EXTRA_DIST += tests/cli/rank

## The tests share PoCL's cache of compiled kernels.
clean-local:
	rm -rf tests/pocl-cache

script_tests += tests/cli/usage.sh
script_tests += tests/cli/help.sh
script_tests += tests/cli/faults.sh
script_tests += tests/cli/verdicts.sh
script_tests += tests/cli/trace.sh
script_tests += tests/cli/burn.sh
script_tests += tests/cli/devices.sh
script_tests += tests/cli/doctor.sh
script_tests += tests/cli/doctor_gl.sh
script_tests += tests/cli/doctor_runtimes.sh
script_tests += tests/cli/signals.sh
script_tests += tests/cli/output.sh
script_tests += tests/cli/kernels.sh
script_tests += tests/cli/checks.sh
script_tests += tests/cli/gemm.sh
script_tests += tests/cli/clblast.sh
script_tests += tests/cli/fft.sh
script_tests += tests/cli/vkfft.sh
script_tests += tests/cli/openmp.sh
script_tests += tests/cli/rng.sh
script_tests += tests/cli/md.sh
script_tests += tests/cli/primitives.sh
script_tests += tests/cli/md5.sh
script_tests += tests/cli/bfs.sh
script_tests += tests/cli/spmv.sh
script_tests += tests/cli/openmp_level1.sh
script_tests += tests/cli/stencil2d.sh
script_tests += tests/cli/cluster.sh
script_tests += tests/cli/cooperative.sh
script_tests += tests/cli/halos.sh
script_tests += tests/cli/links.sh
script_tests += tests/cli/shoc.sh
script_tests += tests/cli/compare.sh
script_tests += tests/cli/screen.sh
script_tests += tests/cli/history.sh
script_tests += tests/cli/reports.sh
script_tests += tests/cli/directives.sh
script_tests += tests/cli/platforms.sh
script_tests += tests/cli/prolog.sh
script_tests += tests/cli/gpu.sh
script_tests += tests/cli/twisters.sh
