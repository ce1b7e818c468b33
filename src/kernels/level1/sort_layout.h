/* What the description of `sort`, its launcher and its kernels agree on. */
#ifndef ASSAY_KERNELS_SORT_LAYOUT_H
#define ASSAY_KERNELS_SORT_LAYOUT_H

enum {
    SORT_KEYS,
    SORT_PAIRS
};

/* A pass orders the keys by one digit. */
enum {
    SORT_BITS = 8,
    SORT_DIGITS = 1 << SORT_BITS
};

#endif
