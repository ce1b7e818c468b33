/*
 * What a benchmark is: its cases, parameters, data, work, check and launcher. None of them uses a
 * device API, so each is written once for every back end. The header also brings the helpers with
 * which benchmarks make and check their data.
 */
#pragma once

#include "bench/check.h"
#include "bench/input/shared_input.h"
#include "bench/random.h"
#include "common/abi/backend.h"
#include "common/options/option.h"
#include "common/parallel.h"
#include "mpi/team.h"
#include "results/record.h"

typedef struct assay_bench assay_bench;
typedef struct assay_job assay_job;
typedef struct assay_plan assay_plan;

typedef struct {
    const char *name;
    double size;  /* work per second in one unit; for a latency, seconds in one unit */
    bool latency; /* lower is better */
    const char *help;
} assay_unit;

extern const assay_unit assay_gigabytes_per_s, assay_gigaflops_per_s, assay_microseconds;
extern const assay_unit assay_gigaops_per_s;

typedef struct {
    const char *name;
    const char *help;
    const assay_unit *unit;
    assay_peak_kind peak;
    int variant;       /* the benchmark's own number for the case */
    unsigned changes;  /* of work or method since the first release; the revision is one more */
    bool headline;     /* part of `standard` */
    bool stands_apart; /* a requirement that takes in its siblings too is not meant for it */
    bool host_timer;   /* the host takes part, so its clock does the timing; no footprint then */
    bool own_timer;    /* only a part of an execution counts, and the launcher times that */
    bool host_waits;   /* within an execution, so a busy host would slow it */
    bool optional;     /* a burn goes on without it, on a device that lacks it */
    bool of_input;     /* it runs on the user's file, and then in place of the other cases */
    bool all_cards;    /* without MPI, it runs on all the selected cards at once, in one worker */
    /*
     * `no_device` opens no device, and is only for ranks that always communicate. The job's back
     * end is then plain host memory, without kernels, and the plan's device gives only its size.
     */
    bool no_device;
} assay_case;

static inline int assay_case_revision(const assay_case *bcase)
{
    return (int)bcase->changes + 1;
}

/* Writes elements [first, first + count) of an array to `out`. Called from several threads. */
typedef void assay_fill_fn(const assay_plan *plan, uint64_t first, size_t count, void *out);

/* Defines an assay_fill_fn from the value of one element: an expression in `plan` and index `i`. */
#define ASSAY_DEFINE_FILL(name, type, value)                                                       \
    ASSAY_VECTORIZED static void name(const assay_plan *plan, uint64_t first, size_t count,        \
                                      void *restrict out)                                          \
    {                                                                                              \
        (void)plan;                                                                                \
        ASSAY_FILL_LOOP(type, value)                                                               \
    }

/* Acts as ASSAY_DEFINE_FILL, for a case whose variant is its type: ASSAY_F32 or ASSAY_F64. */
#define ASSAY_DEFINE_REAL_FILL(name, value)                                                        \
    ASSAY_VECTORIZED static void name(const assay_plan *plan, uint64_t first, size_t count,        \
                                      void *restrict out)                                          \
    {                                                                                              \
        if (plan->bcase->variant == ASSAY_F32)                                                     \
            ASSAY_FILL_LOOP(float, value)                                                          \
        else                                                                                       \
            ASSAY_FILL_LOOP(double, value)                                                         \
    }

#define ASSAY_FILL_LOOP(type, value)                                                               \
    for (uint64_t i = first; i < first + count; i++)                                               \
        ((type *)out)[i - first] = (type)(value);

/* Defines an assay_fill_fn that calls `fill` with further arguments between `plan` and `first`. */
#define ASSAY_BIND_FILL(name, fill, ...)                                                           \
    static void name(const assay_plan *plan, uint64_t first, size_t count, void *out)              \
    {                                                                                              \
        fill(plan, __VA_ARGS__, first, count, out);                                                \
    }

/* Checks elements [first, first + count) of an output. Up to 256 elements come in one call. */
typedef void assay_verify_fn(const assay_plan *plan, uint64_t first, size_t count, const void *got,
                             assay_check *check);

typedef enum {
    ASSAY_INPUT,
    ASSAY_OUTPUT,   /* filled with ASSAY_POISON before each execution */
    ASSAY_COUNTER,  /* an output that is zeroed once, and that every execution adds to */
    ASSAY_DUMP_ONLY /* a plain form of some input, from `values`; it has no buffer on the device */
} assay_role;

#define ASSAY_POISON 0xFF /* in every byte; a NaN in every floating-point type */

/*
 * Where the elements that a rank owns lie in the array of the whole problem: `rows` runs of `width`
 * elements. Dumps hold the whole, and a wrong element is reported by its index there.
 */
typedef struct {
    uint64_t count, columns; /* of the whole; no columns for a vector */
    uint64_t rows, width;
    uint64_t from, stride; /* where the runs start, and how far apart, in the rank's array */
    uint64_t to, pitch;    /* the same in the whole */
} assay_slice;

enum {
    ASSAY_MAX_SUMMED = 256
};

typedef struct {
    const char *name; /* NULL ends the list */
    assay_role role;
    assay_type type;
    uint64_t count;
    assay_space space;
    bool on_peer;           /* in the memory of the job's second device */
    assay_fill_fn *values;  /* an input's contents, or what an output must equal, bit for bit */
    assay_verify_fn *judge; /* instead, for an output with a tolerance */
    bool whole_rows;    /* `judge` gets only whole rows, of `columns` elements and 32 MiB at most */
    bool untimed;       /* only the launcher's `confirm` uses it, so its copies do not count */
    bool has_minus_one; /* the usual poison is a right value there, so it gets another */
    bool varies;        /* executions may rightly differ, so the host checks the output of each */
    bool is_message;    /* another rank sent it, so a wrong value may be the fault of either */
    bool one_buffer;    /* the launcher keeps its address, so all executions write the same one */

    /*
     * A `summed` output has up to ASSAY_MAX_SUMMED reals. Each rank computes a term of it, and the
     * harness adds those up at the end of each execution; a rank without items adds zeros. `judge`
     * gets the total. If that is wrong, `judge_term` gets each rank's own term, to find the one at
     * fault.
     */
    bool summed;
    assay_verify_fn *judge_term;

    /*
     * The rest describes the array to dumps. Without a `portion`, every rank has the same array,
     * and rank 0's is dumped.
     */
    assay_slice portion;
    uint64_t columns;      /* elements in a row, padding included; 0 for a vector */
    uint64_t kept_columns; /* the first so many of each row are dumped; 0 for all */
    bool no_dump;          /* for a layout that means nothing outside the kernel */
} assay_array;

enum {
    ASSAY_MAX_ARRAYS = 10
};

typedef enum {
    ASSAY_INDEPENDENT,  /* each rank runs the case by itself */
    ASSAY_WITH_PEER,    /* independent, with a second device open in each step */
    ASSAY_CAN_DIVIDE,   /* independent, unless --cooperative shares one problem */
    ASSAY_COMMUNICATES, /* all ranks run it together, with or without that option */
} assay_mpi_mode;

typedef enum {
    ASSAY_UNSHARED, /* not a cooperative result */
    ASSAY_STRONG,   /* the parameters give the size of the whole problem */
    ASSAY_WEAK      /* they give the size of each rank's part */
} assay_scaling;

/* A memory file that the workers of a host have in common for one result; see assay_plan_share. */
typedef struct {
    int fd;
    unsigned workers; /* 0 if there is no such file */
} assay_block_store;

/*
 * A plan is one result's work on one rank. Making it costs next to nothing, and touches no device.
 * Its arrays are the rank's own, and so are the indices that their functions get. All ranks must
 * come to the same `steps`, `shown` and `pairwise`, and dump the same arrays.
 */
struct assay_plan {
    /* The harness sets these fields before it calls the benchmark's `plan`. */
    const assay_bench *bench;
    const assay_case *bcase;
    const assay_info *device;
    const assay_info *sizer; /* sets auto sizes: the team's smallest device, on all ranks */
    const assay_team *team;  /* never NULL */
    assay_scaling scaling;
    int size;           /* 1 to 4, or 0 for auto */
    unsigned step;      /* which result of a sweep this is */
    unsigned cards;     /* that one worker runs the case on at once; 1 unless it is `all_cards` */
    void *params;       /* the parameters as given; `plan` settles those that are auto */
    assay_input *input; /* the user's file, or NULL if none is named; see assay_plan_show_input */

    /* The benchmark's `plan` sets these fields. */
    unsigned steps;     /* results that the case has; 1 unless set */
    assay_values shown; /* the record's params: those that the work depends on */
    assay_array arrays[ASSAY_MAX_ARRAYS + 1];
    uint64_t items;       /* what the ranks divide among themselves */
    assay_range range;    /* this rank's items, which may be none; all of them unless set */
    uint64_t work;        /* bytes, operations or items in one execution, by all ranks together */
    uint64_t footprint;   /* bytes that this rank touches; 0 where the cache makes no difference */
    bool wants_cache;     /* a sweep: data that fits the cache is meant to stay there */
    bool untuned;         /* a healthy device may miss the threshold with these parameters */
    double hold_s;        /* if set, samples are taken for this long, however well they agree */
    double min_span_s;    /* for a rate that swings: samples, and a library's tuning, span this */
    bool steady;          /* the rate does not drift, so a few samples that agree are enough */
    bool has_burst;       /* the result also gets the rate of a rested device */
    uint64_t extra_bytes; /* device memory that the launcher may need beyond the arrays */
    uint64_t host_bytes;  /* host memory that `prepare` may need, where that is much */
    assay_peak_kind peak; /* the case's, unless set */
    double peak_scale;    /* of the peak, where work and traffic differ; 1 unless set */
    double flops_each;    /* for a roofline: the arithmetic in one unit of `work`, or 0 */
    double bytes_each;    /* and the least memory traffic that it takes */
    const char *partial;  /* what the check cannot cover */
    const char *note;

    /*
     * `pairwise` gives a result for each pair of ranks in place of one for the team; a round of
     * pairs is a step. All ranks start each sample together, but a result has the times, checks and
     * `work` of its own two. The lower rank writes it, with the other as its `peer`.
     */
    bool pairwise;
    int partner;         /* whose partner is this rank; -1 for one that sits the round out */
    unsigned directions; /* of a link, that `work` counts: 1 or 2; 0 to leave it unrecorded */

    assay_arena arena; /* owns `shown`, and whatever else is to last as long as the plan */
    void *reference;   /* from the benchmark's `prepare`; freed with the plan */
    bool is_prepared;
    assay_block_store store;
    void *block;           /* from assay_plan_share */
    uint64_t mapped_bytes; /* of that, if it is in the store */
    uint64_t executions;   /* enqueued so far */
    char library[64];      /* the name and version of the launcher's library, if any */

    /* A launcher may set these for the result. */
    assay_peer_access peer_access;
    double alone_s; /* what the timed work takes without the load that runs beside it */
};

/* Acts on the jobs of all cards of a case, which are in the order of their ranks. */
typedef int assay_cards_fn(assay_job *const *jobs, size_t count, assay_err *err);

/*
 * A launcher puts a benchmark's work on a device; bench/launcher.h has its helpers.
 *
 * With several ranks, the harness has them agree after `load` and after `set_up`, so those may fail
 * on some ranks alone; a `set_up` that communicates must first call assay_team_agree itself. All
 * ranks then enqueue the same number of executions, timed by the host's clock, and `enqueue` may
 * wait for the device and for other ranks. If it fails, the job ends.
 */
typedef struct {
    /* Finds the kernels, before the arrays exist. */
    int (*load)(assay_job *job, assay_err *err);
    /* Optional: runs once the inputs are on the device. */
    int (*set_up)(assay_job *job, assay_err *err);
    /*
     * Enqueues one execution of the plan's range, even an empty one. All of it must start and end,
     * in effect, on queue 0. The job's outputs and numbered scratch are other buffers each time.
     */
    int (*enqueue)(assay_job *job, assay_range range, assay_err *err);
    /* Optional: waits for the executions in the back end's place, where that could hang. */
    int (*wait)(assay_job *job, assay_err *err);
    /* Optional: enqueues, once and straight after the samples, what fills the untimed outputs. */
    int (*confirm)(assay_job *job, assay_err *err);
    /* Optional: closes a library. It is called however far the others came, before arrays go. */
    void (*release)(assay_job *job);

    /*
     * These two are for an `all_cards` case that has one result, whose team is the worker's
     * cards. `connect_cards` follows each job's `set_up`, and `enqueue_cards` takes the place of
     * `enqueue`.
     */
    assay_cards_fn *connect_cards, *enqueue_cards;
} assay_launcher;

struct assay_bench {
    const char *name;
    int level;
    const char *summary; /* one line */
    const char *about, *work_help, *check_help, *untimed_help;
    const assay_case *cases; /* ends with { 0 } */
    const assay_option *options;
    size_t params_size;
    assay_mpi_mode mpi_mode;
    assay_input_kind input; /* where one of the options names a matrix or a graph */

    /*
     * Fills in the plan. An error is the user's: parameters that cannot work together. One of the
     * kind UNSUPPORTED costs only this result, if they suit another selected case of the benchmark.
     */
    int (*plan)(assay_plan *plan, assay_err *err);

    /*
     * These four are optional. `prepare` computes reference values. From array 0, `answer` makes
     * the result's answer and `finds` lists a burn's wrong values. `host_seconds` times the same
     * work on one host core.
     */
    void (*prepare)(assay_plan *plan);
    assay_values (*answer)(const assay_plan *plan, const void *output, assay_arena *arena);
    assay_finds (*finds)(const assay_plan *plan, const void *output, assay_arena *arena);
    double (*host_seconds)(const assay_plan *plan);

    assay_launcher launcher;
};

/* Sets the members of a description whose file defines `cases`, `options` and `make_plan`. */
#define ASSAY_BENCH_MEMBERS(params_type)                                                           \
    .cases = cases, .options = options, .params_size = sizeof(params_type), .plan = make_plan

/* Starts an option's entry for a count from 1 to `largest`, which is 0 (auto) unless given. */
#define ASSAY_SIZE_OPTION(name, offset, largest)                                                   \
    name, 0, ASSAY_COUNT, offset, "auto", .min = 1, .max = (largest)

/* What to plan: a case, and all that the user said about it. */
typedef struct {
    const assay_bench *bench;
    const assay_case *bcase;
    const assay_settings *settings;
    int size;
    unsigned step;

    /* These three are zero unless several ranks run the case together. */
    const assay_team *team;
    const assay_info *sizer;
    assay_scaling scaling;

    unsigned cards; /* zero unless one worker runs the case on several cards at once */
} assay_request;

/* Makes a plan, which must be freed even after a failure. It points to the devices and the team. */
int assay_plan_make(assay_plan *plan, const assay_request *request, const assay_info *device,
                    assay_err *err);
void assay_plan_free(assay_plan *plan);

/*
 * Calls the benchmark's `prepare`, unless that has been done. For one rank alone it may come before
 * the launcher's `load`, on a thread of its own.
 */
void assay_plan_prepare(assay_plan *plan);

/* Whether the plan has an array on a second device. */
bool assay_plan_needs_peer(const assay_plan *plan);

/* Fills in a block of memory, which starts zeroed. */
typedef void assay_build_fn(const assay_plan *plan, void *block);

/*
 * Returns a block that lasts as long as the plan, once in a benchmark's `prepare`. Another worker
 * may have built it, at another address, so it must depend only on the case, `shown` and the
 * device's `no_local_memory`.
 */
const void *assay_plan_share(assay_plan *plan, uint64_t bytes, assay_build_fn *build);
void assay_plan_release_block(assay_plan *plan);

static inline uint64_t assay_array_bytes(const assay_array *array)
{
    return array->count * assay_type_bytes(array->type);
}

/* Returns the array's `portion` or, if it has none, what its columns describe. */
assay_slice assay_array_slice(const assay_array *array);

/* The functions below are for a benchmark's `plan`. */

#define ASSAY_MAX_LENGTH (UINT64_C(1) << 48) /* keeps every byte count inside 64 bits */

void assay_plan_show(assay_plan *plan, const char *name, uint64_t value);
void assay_plan_show_text(assay_plan *plan, const char *name, const char *value);
void assay_plan_show_real(assay_plan *plan, const char *name, double value);

/* Shows the input's `checksum`, so that results of different files are never compared. */
void assay_plan_show_input(assay_plan *plan);

/* Appends an array on the device, which the caller may then adjust. Outputs come first. */
assay_array *assay_plan_array(assay_plan *plan, const char *name, assay_role role, assay_type type,
                              uint64_t count, assay_fill_fn *values);

/*
 * Returns how many times the parameters' size the whole problem is: the number of ranks under weak
 * scaling, else 1.
 */
uint64_t assay_plan_copies(const assay_plan *plan);

/* Sets `items`, and makes `range` this rank's share of them, as assay_range_part cuts it. */
assay_range assay_plan_divide(assay_plan *plan, uint64_t items, uint64_t grain);

/* Places the array from element `first` on in a whole of `count`. Set its `columns` before. */
void assay_array_place(assay_array *array, uint64_t first, uint64_t count);

/*
 * Declares the array to be a grid that holds these rows and columns of a whole of `whole_rows` by
 * `whole_columns`, from its own element `from` on. Halos and padding lie around them.
 */
void assay_array_place_block(assay_array *array, uint64_t from, assay_range rows,
                             assay_range columns, uint64_t whole_rows, uint64_t whole_columns);

/* Returns `mebibytes[size - 1]` MiB or, for auto, the bytes of an array that outgrows caches. */
uint64_t assay_plan_bytes(const assay_plan *plan, const unsigned mebibytes[4]);

/* Settles, shows and returns the parameters of a benchmark whose only one is a uint64_t length. */
uint64_t assay_plan_length(assay_plan *plan, const unsigned mebibytes[4], assay_type type);

/*
 * Makes the case a sweep that doubles from `min` up to `max`, and returns this step's length. A
 * length lasts `rounds` steps, and the caller multiplies `steps` by that.
 */
uint64_t assay_plan_sweep(assay_plan *plan, uint64_t min, uint64_t max, unsigned rounds);
