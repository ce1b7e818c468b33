/* What md5's description, launcher and kernels agree on. Valid as C, CUDA and OpenCL C. */
#ifndef ASSAY_KERNELS_MD5_LAYOUT_H
#define ASSAY_KERNELS_MD5_LAYOUT_H

/*
 * A run is the `base` keys that differ only in their first byte. Each segment of this many runs has
 * a sum: that of word MD5_SUMMED of its keys' digests, which is the last that MD5 computes.
 */
#define MD5_SEGMENT 512
#define MD5_SUMMED 1

#define MD5_WORDS 4         /* of a digest */
#define MD5_MAX_KEY_BYTES 7 /* so that a key and its end mark fit in two words */

/* The plan's arrays. */
enum {
    MD5_FOUND,
    MD5_SUMS,
    MD5_DIGEST
};

#endif
