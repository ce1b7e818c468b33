# shellcheck shell=sh
# Every test of the command line starts by reading this file. It then says which devices it wants:
# with_pocl or only_pocl, with_fake_cuda, or (in gpu/) the real ones.
# shellcheck source=tests/harness.sh
. "${top_srcdir:?}/tests/harness.sh"

assay=$top_builddir/assay
lib=$top_srcdir/tests/cli/lib
export XDG_STATE_HOME="$work/state" POCL_CACHE_DIR="$top_builddir/tests/pocl-cache"

# shellcheck source=tests/cli/lib/setup.sh
. "$lib/setup.sh"
# shellcheck source=tests/cli/lib/commands.sh
. "$lib/commands.sh"
# shellcheck source=tests/cli/lib/assertions.sh
. "$lib/assertions.sh"
