/* The interface of a monitor: a module that exports one symbol, `assay_monitor`. It only reads. */
#pragma once

#include <stdint.h>

#include "common/error.h"

#define ASSAY_MONITOR_ABI 8u /* raise on any change to this interface */

/* The sensors are read this often. A card renews its power and energy every 0.1 s. */
#define ASSAY_READING_PERIOD_S 0.05

/* In these structures unknown text is empty, and an unknown number is 0 unless said otherwise. */

/* A card's NVLinks, or its C2C links to the CPU. */
typedef struct {
    bool known;
    unsigned count, up, to_switch;
    double gb_per_s; /* of the slowest that is up, each way */
} assay_card_links;

/* The facts that stay the same while a card runs. */
typedef struct {
    char serial[32], firmware[32], driver[80];
    char parent[96]; /* of a MIG slice, the UUID of its card, whose sensors all slices share */
    double power_limit_w, default_power_limit_w;
    double memory_clock_mhz;    /* the highest */
    unsigned generation, width; /* the best link that the card and its slot have in common */
    char part_number[80];
    unsigned module_id; /* its place on the baseboard */
    assay_card_links nvlinks;
    char nvlink_peers[18][16]; /* the PCI address at the far end of each that leads to no switch */
} assay_card_facts;

/* The reasons for which the driver throttles the SMs' clock, a bit each. */
enum {
    ASSAY_THROTTLE_HEAT = 1,
    ASSAY_THROTTLE_BRAKE = 2,
    ASSAY_THROTTLE_HARDWARE = 4, /* with HEAT or BRAKE, or alone if the driver cannot tell */
    ASSAY_THROTTLE_POWER_CAP = 8,
    ASSAY_THROTTLE_SETTING = 16,
    ASSAY_THROTTLE_SYNC = 32,
    ASSAY_THROTTLE_MODULE_CAP = 64, /* the power cap of a module, which a CPU shares with the GPU */
    ASSAY_THROTTLE_REASONS = 7
};

typedef struct {
    double at_s;     /* on assay_now_s's clock, which all processes of a host share */
    double energy_j; /* since some time before */
    double clock_mhz, memory_clock_mhz, temperature_c, power_w;
    double memory_temperature_c; /* read only while heat throttles the card */
    bool power_lags;             /* `power_w` may be the mean of the last second */
    unsigned throttled;
    unsigned generation, width;
    unsigned processes; /* compute processes on the card, assay's own included */
} assay_reading;

typedef enum {
    ASSAY_CORRECTED_ECC,
    ASSAY_UNCORRECTED_ECC,
    ASSAY_REMAPPED_ROWS, /* or retired pages */
    ASSAY_PCIE_REPLAYS,
    ASSAY_NVLINK_ERRORS, /* or those of AMD's xGMI */
    ASSAY_COUNTERS
} assay_counter;

enum {
    ASSAY_MAX_XIDS = 32
};

typedef struct {
    int64_t counts[ASSAY_COUNTERS]; /* -1 where unknown */
    bool remap_pending, remap_failed;
    bool needs_reset;
    bool no_xid_events;            /* Xid events cannot be had */
    double power_limit_w;          /* a site may lower it at any time */
    bool lost;                     /* the driver can no longer reach the card */
    unsigned xids[ASSAY_MAX_XIDS]; /* each kind of Xid event since `open`; 0 after those */
    unsigned graphics_procs;       /* programs that use the card for graphics */
    unsigned sensor_error; /* the library's status, if it has sensors and has only ever failed */
} assay_card_state;

/* How much of a card is in use, by whomever. */
typedef struct {
    double bytes; /* without what the driver reserves */
    double busy;  /* the share of the last second, or less, in which a kernel ran */
    unsigned pid; /* of a process that computes on it; in a container, perhaps as the host counts */
} assay_card_use;

/* A card in the driver's own list. */
typedef struct {
    char uuid[96], pci[32], name[96];
    bool is_lost, is_forbidden; /* why the driver could not say more */
} assay_card_identity;

typedef enum {
    ASSAY_BARE_METAL = 1,
    ASSAY_PASSED_THROUGH,
    ASSAY_VGPU_GUEST,
    ASSAY_VGPU_HOST
} assay_virtualization;

/* How far a card has come in joining the fabric of NVSwitches. */
typedef enum {
    ASSAY_FABRIC_NOT_STARTED = 1,
    ASSAY_FABRIC_IN_PROGRESS,
    ASSAY_FABRIC_COMPLETED,
    ASSAY_FABRIC_FAILED
} assay_fabric_state;

/* What the driver asks for before it will use a card fully again. */
typedef enum {
    ASSAY_RECOVERY_NONE = 1,
    ASSAY_RECOVERY_RESET,
    ASSAY_RECOVERY_REBOOT,
    ASSAY_RECOVERY_DRAIN_P2P,
    ASSAY_RECOVERY_DRAIN_AND_RESET,
    ASSAY_RECOVERY_OTHER
} assay_recovery_action;

enum {
    ASSAY_FLAG_REPAIR_PENDING = 1, /* of a memory channel or a TPC */
    ASSAY_FLAG_SRAM_THRESHOLD = 2,
    ASSAY_FLAG_INFOROM_CORRUPT = 4,
    ASSAY_FLAG_FABRIC_DEGRADED = 8,
    ASSAY_FLAG_FABRIC_RECOVERING = 16,
    ASSAY_FLAG_FABRIC_UNHEALTHY = 32,
    ASSAY_FLAG_FABRIC_MISCONFIGURED = 64
};

/* The state of a card that is read only at the start and the end of a run, and by a check. */
typedef struct {
    char ecc[4]; /* "on" or "off" */
    bool mig, is_lost;
    bool sram_forbidden; /* only an administrator may ask about the SRAM's errors */
    assay_virtualization virtualization;
    assay_card_links c2c;
    assay_fabric_state fabric;
    assay_recovery_action recovery;
    unsigned flags;
    bool has_lifetime_ecc;
    int64_t lifetime_corrected_ecc, lifetime_uncorrected_ecc;
    double memory_temperature_c;
} assay_card_details;

typedef struct assay_card assay_card;

/* After `start`, several threads may call a monitor at once, each about another card. */
struct assay_monitor {
    uint32_t abi; /* first, so that any loader can read it */

    int (*start)(assay_err *err); /* ABSENT if the library is not installed */
    /*
     * `id` is the UUID of an NVIDIA card. For AMD's it is the PCI address, followed for a partition
     * by -p and its number. The card stays open as long as the process lives.
     */
    int (*open)(const char *id, assay_card **card, assay_card_facts *facts, assay_err *err);
    void (*read)(assay_card *card, assay_reading *reading);
    /* Counting NVLink's errors takes long, so it is done only `with_links`. */
    void (*examine)(assay_card *card, bool with_links, assay_card_state *state);
    assay_card_use (*use)(assay_card *card);

    /* The rest is NULL for a monitor whose cards are found on the PCI bus. */
    int (*count)(unsigned *cards, assay_err *err);
    int (*identify)(unsigned index, assay_card_identity *identity, assay_err *err);
    void (*inspect)(assay_card *card, assay_card_details *details);
    bool (*has_corrupt_inforom)(assay_card *card); /* it reads the flash, which takes long */
};
