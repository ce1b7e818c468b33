/*
 * What atomic's description and its kernels agree on. Valid as C, CUDA and OpenCL C.
 *
 * spread: in each round, item i adds to one word the term of that word. It starts at word i, and
 * moves on by `hop` words, so that every word is updated by many groups.
 *
 * contended: in each round, item i adds its own term to the one word.
 */
#ifndef ASSAY_KERNELS_ATOMIC_LAYOUT_H
#define ASSAY_KERNELS_ATOMIC_LAYOUT_H

/* Odd, so that no count of lost updates below 2^32 leaves a word right. */
#define ATOMIC_TERM(i) ((2u * (unsigned)(i) + 1u) * 0x9E3779B1u)

#endif
