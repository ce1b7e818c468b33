/*
 * Copies rectangles of 32-bit words from one array to another, all in one launch. Valid as C, CUDA
 * and OpenCL C. Only kernels, which have portable.h, get the function.
 */
#ifndef ASSAY_KERNELS_COPY2D_H
#define ASSAY_KERNELS_COPY2D_H

/* A rectangle to copy. All offsets and sizes count 32-bit words. */
typedef struct {
    uint64_t to, to_pitch, from, from_pitch;
    uint64_t width, words;
} assay_rect;

#ifdef ASSAY_KERNELS_PORTABLE_H
/* Copies words [first, first + count), counted row by row and from one rectangle into the next. */
ASSAY_FUNCTION void copy_words(GLOBAL uint32_t *to, GLOBAL const uint32_t *from,
                               GLOBAL const assay_rect *rect, uint64_t first, uint64_t count)
{
    while (count) {
        for (; first >= rect->words; rect++)
            first -= rect->words;

        uint64_t row = first / rect->width, col = first - row * rect->width;
        uint64_t length = rect->width - col < count ? rect->width - col : count;
        GLOBAL uint32_t *__restrict__ out = to + rect->to + row * rect->to_pitch + col;
        GLOBAL const uint32_t *__restrict__ in = from + rect->from + row * rect->from_pitch + col;

        for (uint64_t i = 0; i < length; i++)
            out[i] = in[i];
        first += length;
        count -= length;
    }
}
#endif

#endif
