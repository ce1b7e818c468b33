/* Tells whether an error comes from a resource limit or a full disk, and not from a device. */
#pragma once

#include "common/error.h"

/*
 * Makes an error of the kind FAILED one of the kind SELF, with the cause before its text, if it
 * quotes the system's words for a shortage, or if this process has too little of something for a
 * driver to work. Workers inherit their limits, so the supervisor may ask for them. Returns whether
 * the error is now of the kind SELF.
 */
bool assay_blame_surroundings(assay_err *err, const char *backend);
