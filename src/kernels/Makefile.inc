## Nothing is built in this directory, so the archive takes it whole.
EXTRA_DIST += src/kernels
