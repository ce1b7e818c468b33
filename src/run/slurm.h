/* The cards of a job, as Slurm names them to a prolog. */
#pragma once

#include "common/containers.h"

/*
 * Rewrites CUDA_VISIBLE_DEVICES so that CUDA, counting by PCI address, finds the cards that Slurm
 * means. Returns the values that it must take in turn to reach them all, since CUDA shows a process
 * only one MIG slice.
 */
assay_texts assay_slurm_name_cards(assay_arena *arena);
