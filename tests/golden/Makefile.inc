## Each test rewrites its files in expected/ if UPDATE is 1; see README.md.
script_tests += tests/golden/format1.sh
script_tests += tests/golden/show.sh
script_tests += tests/golden/compare.sh
script_tests += tests/golden/screen.sh
script_tests += tests/golden/history.sh
script_tests += tests/golden/terminal.sh
script_tests += tests/golden/list.sh
script_tests += tests/golden/devices.sh
script_tests += tests/golden/roundtrip.sh
script_tests += tests/golden/culprit.sh

EXTRA_DIST += tests/golden/README.md
EXTRA_DIST += tests/golden/expected
EXTRA_DIST += tests/golden/inputs.jq
EXTRA_DIST += tests/golden/lib.sh
EXTRA_DIST += tests/data/format1
EXTRA_DIST += tests/data/irregular
