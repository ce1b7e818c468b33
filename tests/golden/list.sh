#!/bin/sh
# `list` names every benchmark and case, and explains them.
# shellcheck source=tests/golden/lib.sh
. "${top_srcdir:?}/tests/golden/lib.sh"

golden list
pin_formats 'table csv jsonl' list
pin list all
pin list vecad
finish
