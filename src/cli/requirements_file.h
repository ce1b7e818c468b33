/* Reads the files of screen's --require and --expect-hosts. doc/screen.md has their syntax. */
#pragma once

#include "analysis/screen/screen.h"
#include "common/file.h"

/* Each of these takes one line of its file, with an assay_requirements as the context. */
assay_line_taker assay_take_requirement, assay_take_hosts;
