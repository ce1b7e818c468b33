/* What the twisters' kernels and the host agree on. */
#ifndef ASSAY_KERNELS_RNG_TWISTER_LAYOUT_H
#define ASSAY_KERNELS_RNG_TWISTER_LAYOUT_H

/* The words of state of each family. */
#define MT19937_N 624
#define MT2203_N 69
#define MTGP32_N 351

/* A record is a generator's constants, at these places, and then its state. */
#define MT_A 0
#define MT_B 1
#define MT_C 2
#define MT_CONSTANTS 3

#define MTGP32_R 0  /* 16 words, added in the recurrence */
#define MTGP32_T 16 /* 16 words, added in the tempering */
#define MTGP32_POS 32
#define MTGP32_SH1 33
#define MTGP32_SH2 34
#define MTGP32_CONSTANTS 35

/* cuRAND's MTGP32 members take turns to give this many words. */
#define CURAND_MTGP32_MEMBERS 192
#define CURAND_MTGP32_TURN 256

/* cuRAND's MT19937 streams take turns too. Each gives 624 words in 78 turns, out of order. */
#define CURAND_MT19937_STREAMS 8192
#define CURAND_MT19937_TURN 8

#endif
