/* What the memory benchmark's description and kernels agree on. Valid as C, CUDA and OpenCL C. */
#ifndef ASSAY_KERNELS_MEMORY_LAYOUT_H
#define ASSAY_KERNELS_MEMORY_LAYOUT_H

/* The cases that read give one sum, modulo 2^32, for each run of this many words read. */
#define MEMORY_SEGMENT 4096

/* What the cases that write put in word i: no two neighbours alike, and nothing to compress. */
#define MEMORY_STEP 0x9E3779B1u
#define MEMORY_PATTERN(i) (((unsigned)(i) + (unsigned)((i) >> 32) + 1u) * MEMORY_STEP)

#define MEMORY_TRIAD_SCALE 3.0f

/*
 * l2-read has whole segments. In pass p, reader r adds up segment r + hop p, modulo their number,
 * and its output is the sum over all passes. A compiler would load a segment that it met again in
 * the next pass only once, so `hop` is 0 only on a CPU, where each core keeps its own segments.
 */

/*
 * The local cases work on vectors of four words, one for each item, and items come in multiples of
 * LOCAL_ITEMS.
 *
 * local-read: in round r, item i adds up the LOCAL_TAPS vectors of the table that lie LOCAL_GAP
 * apart, from number (i + LOCAL_HOP r) mod LOCAL_WINDOW on.
 *
 * local-write: item i starts with words 4i to 4i + 3 of the pattern. In each round it stores them
 * in the next of its LOCAL_SLOTS slots and adds MEMORY_STEP. Last, it adds up the slots.
 */
#define LOCAL_ITEMS 4096
#define LOCAL_TABLE 1024
#define LOCAL_WINDOW 512
#define LOCAL_TAPS 16
#define LOCAL_GAP 32
#define LOCAL_HOP 36
#define LOCAL_SLOTS 4

#endif
