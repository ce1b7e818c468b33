/* The steps that need no driver: NVIDIA's cards on the bus, the kernel module, its device files. */
#pragma once

#include "common/abi/diagnostic.h"

/*
 * A container or a virtual machine may hide a card, the kernel module or its files, and a host may
 * lack them by choice. What the drivers said decides whether that matters.
 */
typedef struct {
    const char *root;     /* goes before each path: "" for this host */
    bool reached;         /* some back end lists an NVIDIA card */
    bool hidden;          /* CUDA's driver started, and a variable hides its cards */
    const char *library;  /* the file of the driver's library, if CUDA loaded it; else NULL */
    bool library_missing; /* CUDA looked for it in vain */
} assay_host_facts;

/* Checks the host. It opens no device and reads nothing that waits for a card, so it cannot hang.
 */
void assay_host_diagnose(const assay_host_facts *facts, const assay_diag_sink *sink);
