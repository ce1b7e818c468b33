/* Reads the file of --waive. */
#pragma once

#include "health/judge.h"

/* Adds the file's waivers to the judgement's policy. A `path` of NULL adds none. */
int assay_read_waivers(assay_judgement *judgement, const char *path, assay_err *err);

/* Reads the code of an alert, as the user typed it. The error suggests the nearest. */
int assay_read_alert_code(const char *code, assay_rule_id *rule, assay_err *err);
