/*
 * Drives each module of the build tree through the back-end interface: OpenCL on a CPU, and CUDA
 * on the fake driver. The test passes only if both ran, and a failure outranks a skip.
 */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/abi/backend.h"
#include "common/util.h"

enum {
    SKIPPED = 77, /* Automake's status for it */
    MAX_BUFFERS = 8
};

static const struct assay_backend *ops;
static assay_info info;
static assay_dev *dev;
static assay_err err;
static assay_buf *buffers[MAX_BUFFERS];
static size_t buffer_count;

#define OK(call)                                                                                   \
    do {                                                                                           \
        if ((call) != 0)                                                                           \
            fail_msg("%s: %s", #call, err.text);                                                   \
    } while (0)

#define REFUSED(call, expected_kind, words)                                                        \
    do {                                                                                           \
        assert_int_equal(call, -1);                                                                \
        assert_int_equal(err.kind, expected_kind);                                                 \
        if (!strstr(err.text, words))                                                              \
            fail_msg("\"%s\" lacks \"%s\"", err.text, words);                                      \
    } while (0)

static bool is_cuda(void)
{
    return strcmp(ops->name, "cuda") == 0;
}

/* Lives until the test ends. */
static assay_buf *buffer(assay_space space, uint64_t bytes)
{
    assert_true(buffer_count < MAX_BUFFERS);
    OK(ops->alloc(dev, space, bytes, &buffers[buffer_count], &err));
    return buffers[buffer_count++];
}

static assay_place at(assay_buf *buf, uint64_t offset)
{
    return (assay_place){ buf, offset };
}

static int open_device(void **state)
{
    (void)state;
    OK(ops->open(info.ordinal, &dev, &err));
    return 0;
}

static int close_device(void **state)
{
    (void)state;
    while (buffer_count > 0)
        ops->release(buffers[--buffer_count]);
    ops->close(dev);
    return 0;
}

static void describes_the_device(void **state)
{
    assay_dev *other;

    (void)state;
    assert_true(info.name[0] && info.vendor[0] && info.runtime[0] && info.toolkit[0]);
    assert_true(info.units > 0);
    assert_in_range(info.max_buffer_bytes, 1, info.memory_bytes);
    if (is_cuda()) {
        assert_int_equal(info.kind, ASSAY_GPU);
        assert_string_equal(info.uuid, "GPU-fa4e0001-1122-3344-5566-778899aabb01");
        assert_string_equal(info.pci, "0000:3c:00.0");
        assert_string_equal(info.ecc, "on");
        assert_int_equal(info.compute_capability, 90);
        assert_int_equal(info.units, 132);
        assert_int_equal(info.clock_hz, 1980000000);
        assert_int_equal(info.memory_bytes_per_s, 3352320000000); /* 2 x 2619 MHz x 640 bytes */
        assert_int_equal(info.cache_bytes, ASSAY_MI);
        assert_false(info.shares_host_memory || info.coherent_link);
    } else {
        assert_string_equal(info.uuid, "");
        assert_true(info.shares_host_memory);
    }
    REFUSED(ops->open(1000, &other, &err), ASSAY_ERR_FAILED, "device 1000 is not there");
}

static void copy_through(assay_space space)
{
    assay_buf *device = buffer(ASSAY_DEVICE, 1000);
    assay_buf *in = buffer(space, 1000), *out = buffer(space, 1000);
    uint8_t *source = ops->host(in), *result = ops->host(out), expected[1000];

    for (size_t i = 0; i < 1000; i++)
        source[i] = (uint8_t)(i % 251);
    memset(result, 0xff, 1000);
    memset(expected, 0xff, 1000);
    memcpy(expected + 101, source + 7 + 20, 500);

    OK(ops->copy(dev, 1, at(device, 13), at(in, 7), 987, &err));
    OK(ops->copy(dev, 1, at(out, 101), at(device, 13 + 20), 500, &err));
    OK(ops->copy(dev, 1, at(out, 0), at(device, 0), 0, &err));
    OK(ops->wait(dev, 1, &err));
    assert_memory_equal(result, expected, 1000);

    REFUSED(ops->copy(dev, 0, at(out, 1), at(device, 0), 1000, &err), ASSAY_ERR_SELF, "not fit");
    REFUSED(ops->copy(dev, 0, at(out, 0), at(in, 0), 1, &err), ASSAY_ERR_SELF, "not fit");
}

static void copies_at_offsets(void **state)
{
    (void)state;
    copy_through(ASSAY_PINNED);
    copy_through(ASSAY_PAGEABLE);
    assert_int_equal((uintptr_t)ops->host(buffer(ASSAY_PAGEABLE, 1)) % 4096, 0);
}

static void gives_addresses_to_libraries(void **state)
{
    assay_buf *pinned = buffer(ASSAY_PINNED, 8), *device = buffer(ASSAY_DEVICE, 8);
    assay_native on_host = ops->native(pinned), on_device = ops->native(device);

    (void)state;
    assert_int_equal(on_host.kind, ASSAY_HOST_ADDRESS);
    assert_ptr_equal(on_host.address, ops->host(pinned));
    assert_int_equal(on_device.kind, is_cuda() ? ASSAY_CUDA_ADDRESS : ASSAY_OPENCL_BUFFER);
    if (is_cuda()) { /* the fake driver's memory is the host's */
        OK(ops->fill(dev, 0, at(device, 0), 'x', 8, &err));
        assert_memory_equal(on_device.address, "xxxxxxxx", 8);
    }
}

static void copies_between_cards(void **state)
{
    assay_buf *here = buffer(ASSAY_DEVICE, 8), *there;
    assay_dev *peer;
    assay_join_outcome outcome = ASSAY_JOIN_REFUSED;

    (void)state;
    assert_int_equal(info.peers, is_cuda());
    if (!info.peers)
        return;
    OK(ops->open(0, &peer, &err));
    OK(ops->alloc(peer, ASSAY_DEVICE, 8, &there, &err));
    OK(ops->peering->join(dev, peer, &outcome, &err));
    OK(ops->peering->join(dev, peer, &outcome, &err)); /* as each row does again */
    assert_int_equal(outcome, ASSAY_JOINED);
    OK(ops->fill(dev, 0, at(here, 0), 'y', 8, &err));
    OK(ops->peering->copy(dev, 0, there, here, 8, &err));
    assert_memory_equal(ops->native(there).address, "yyyyyyyy", 8);
    REFUSED(ops->peering->copy(dev, 0, there, here, 9, &err), ASSAY_ERR_SELF, "does not fit");
    ops->release(there);
    ops->close(peer);
}

static void fills_exactly_the_range(void **state)
{
    static const uint64_t offsets[] = { 0, 1, 127, 128, 131 };
    static const uint64_t lengths[] = { 0, 1, 3, 127, 128, 129, 256, 1021 };
    uint8_t expected[1200];
    assay_buf *device = buffer(ASSAY_DEVICE, sizeof expected);
    assay_buf *host = buffer(ASSAY_PINNED, sizeof expected);

    (void)state;
    for (size_t i = 0; i < ASSAY_COUNT_OF(offsets); i++) {
        for (size_t k = 0; k < ASSAY_COUNT_OF(lengths); k++) {
            memset(expected, 0x11, sizeof expected);
            memset(expected + offsets[i], 0xa5, lengths[k]);
            OK(ops->fill(dev, 0, at(device, 0), 0x11, sizeof expected, &err));
            OK(ops->fill(dev, 0, at(device, offsets[i]), 0xa5, lengths[k], &err));
            OK(ops->copy(dev, 0, at(host, 0), at(device, 0), sizeof expected, &err));
            OK(ops->wait(dev, 0, &err));
            assert_memory_equal(ops->host(host), expected, sizeof expected);
        }
    }
    REFUSED(ops->fill(dev, 0, at(device, 1), 0, sizeof expected, &err), ASSAY_ERR_SELF, "not fit");
}

/* The copies go on one queue and the kernel on the other, so only events order them. */
static void add_vectors(assay_kernel *kernel, uint64_t groups, uint64_t length)
{
    uint64_t bytes = length * sizeof(float);
    assay_buf *a = buffer(ASSAY_DEVICE, bytes), *b = buffer(ASSAY_DEVICE, bytes);
    assay_buf *c = buffer(ASSAY_DEVICE, bytes), *host = buffer(ASSAY_PINNED, 3 * bytes);
    const assay_arg args[] = {
        { .buf = c }, { .buf = a }, { .buf = b }, { .size = 8, .value.u64 = length }, { 0 }
    };
    float *values = ops->host(host);

    for (uint64_t i = 0; i < 3 * length; i++)
        values[i] = (float)i;
    OK(ops->copy(dev, 1, at(a, 0), at(host, 0), bytes, &err));
    OK(ops->copy(dev, 1, at(b, 0), at(host, bytes), bytes, &err));
    OK(ops->mark(dev, 1, 0, &err));
    OK(ops->after(dev, 0, 0, &err));
    OK(ops->launch(kernel, 0, groups, args, &err));
    OK(ops->mark(dev, 0, 1, &err));
    OK(ops->after(dev, 1, 1, &err));
    OK(ops->copy(dev, 1, at(host, 2 * bytes), at(c, 0), bytes, &err));
    OK(ops->wait(dev, 1, &err));
    for (uint64_t i = 0; i < length; i++)
        assert_true(values[2 * length + i] == (float)(2 * i + length));

    REFUSED(ops->launch(kernel, 0, 0, args, &err), ASSAY_ERR_SELF, "0 groups");
    if (is_cuda())
        REFUSED(ops->launch(kernel, 0, UINT64_C(1) << 31, args, &err), ASSAY_ERR_SELF,
                "2147483648 groups");
    else
        REFUSED(ops->launch(kernel, 0, groups, args + 4, &err), ASSAY_ERR_SELF, "takes 4");
}

static void runs_a_kernel(void **state)
{
    const uint64_t length = 100003;
    assay_kernel *kernel, *again;
    assay_shape shape;

    (void)state;
    OK(ops->kernel(dev, "vecadd_fp32", &kernel, &shape, &err));
    assert_int_equal(shape.group, is_cuda() ? 256 : 1);
    assert_int_equal(shape.max_groups, is_cuda() ? 0 : info.units);
    add_vectors(kernel, assay_divide_up(length, shape.tile), length);
    OK(ops->kernel(dev, "vecadd_fp32", &again, &shape, &err));
    assert_ptr_equal(again, kernel);
}

static void runs_a_kernel_compiled_afresh(void **state)
{
    assay_kernel *kernel;

    (void)state;
    assert_int_equal(ops->compile == NULL, is_cuda());
    for (uint64_t salt = 0; ops->compile && salt < 2; salt++) {
        OK(ops->compile(dev, "vecadd_fp32", UINT64_MAX - salt, &kernel, &err));
        add_vectors(kernel, 1, 3);
    }
}

static void unknown_kernels_are_unsupported(void **state)
{
    assay_kernel *kernel;
    assay_shape shape;

    (void)state;
    REFUSED(ops->kernel(dev, "vecadd_fp8", &kernel, &shape, &err), ASSAY_ERR_UNSUPPORTED,
            "no kernel vecadd_fp8");
    REFUSED(ops->kernel(dev, "vec_fp32", &kernel, &shape, &err), ASSAY_ERR_UNSUPPORTED,
            "no kernel vec_fp32");
}

/* Only order and arithmetic are asserted, never a duration. */
static void events_keep_their_order(void **state)
{
    assay_buf *device = buffer(ASSAY_DEVICE, ASSAY_MI);
    double first, second, both, backwards;

    (void)state;
    REFUSED(ops->elapsed(dev, 0, 1, &first, &err), ASSAY_ERR_SELF, "never marked");
    OK(ops->mark(dev, 0, ASSAY_EVENTS - 1, &err)); /* overwritten below */
    OK(ops->mark(dev, 0, 0, &err));
    OK(ops->fill(dev, 0, at(device, 0), 1, ASSAY_MI, &err));
    OK(ops->mark(dev, 0, 1, &err));
    OK(ops->after(dev, 1, 1, &err));
    OK(ops->fill(dev, 1, at(device, 0), 2, ASSAY_MI, &err));
    OK(ops->mark(dev, 1, ASSAY_EVENTS - 1, &err));

    OK(ops->elapsed(dev, 0, ASSAY_EVENTS - 1, &both, &err));
    OK(ops->elapsed(dev, 0, 1, &first, &err));
    OK(ops->elapsed(dev, 1, ASSAY_EVENTS - 1, &second, &err));
    OK(ops->elapsed(dev, 1, 0, &backwards, &err));
    assert_true(first > 0 && second > 0 && backwards == -first);
    assert_true(first + second > both * (1 - 1e-6) && first + second < both * (1 + 1e-6));
}

static void makes_images_within_limits(void **state)
{
    const uint64_t bytes = UINT64_C(16) * 1024 * 3;
    assay_buf *rows = buffer(ASSAY_DEVICE, bytes), *image = NULL;

    (void)state;
    OK(ops->fill(dev, 1, at(rows, 0), 1, bytes, &err));
    OK(ops->image(dev, rows, 1024, 3, &image, &err));
    assert_non_null(image);
    ops->release(image);
    REFUSED(ops->image(dev, rows, 1024, 1u << 30, &image, &err), ASSAY_ERR_UNSUPPORTED,
            "1024 x 1073741824");
}

static void says_how_much_memory_was_refused(void **state)
{
    uint64_t before = ops->free_bytes(dev);
    assay_buf *buf;

    (void)state;
    REFUSED(ops->alloc(dev, ASSAY_DEVICE, ASSAY_GI * ASSAY_MI, &buf, &err),
            is_cuda() ? ASSAY_ERR_BUSY : ASSAY_ERR_SELF, "1073741824.0 MiB of device memory");
    buffer(ASSAY_DEVICE, ASSAY_MI);
    assert_int_equal(ops->free_bytes(dev), is_cuda() ? before - ASSAY_MI : UINT64_MAX);
}

/* NULL if the file was not built. One that was built must load. */
static void *load(const char *file)
{
    const char *tree = getenv("top_builddir");
    char *path = assay_format("%s/%s", tree ? tree : ".", file);
    bool built = access(path, F_OK) == 0;
    void *library = built ? dlopen(path, RTLD_NOW | RTLD_LOCAL) : NULL;

    free(path);
    if (built && !library) {
        fprintf(stderr, "%s\n", dlerror());
        exit(EXIT_FAILURE);
    }
    return library;
}

/* Gives the exit status. */
static int test_module(const char *file, const char *driver)
{
#define TEST(function) cmocka_unit_test_setup_teardown(function, open_device, close_device)
    const struct CMUnitTest tests[] = {
        TEST(describes_the_device),
        TEST(copies_at_offsets),
        TEST(gives_addresses_to_libraries),
        TEST(copies_between_cards),
        TEST(fills_exactly_the_range),
        TEST(runs_a_kernel),
        TEST(runs_a_kernel_compiled_afresh),
        TEST(unknown_kernels_are_unsupported),
        TEST(events_keep_their_order),
        TEST(makes_images_within_limits),
        TEST(says_how_much_memory_was_refused),
    };
    void *module = load(file);
    assay_info *devices;
    size_t count;

    if (!module)
        return SKIPPED;
    /* The module asks for its driver by name, and so gets the one that is already loaded. */
    if (driver && !load(driver)) {
        fprintf(stderr, "%s is missing; `make check` builds it\n", driver);
        return EXIT_FAILURE;
    }
    ops = dlsym(module, "assay_backend");
    if (!ops || ops->abi != ASSAY_BACKEND_ABI) {
        fprintf(stderr, "%s is not a back end of this version\n", file);
        return EXIT_FAILURE;
    }
    if (ops->list(&devices, &count, &err)) {
        fprintf(stderr, "%s: %s\n", ops->name, err.text);
        return err.kind == ASSAY_ERR_ABSENT && !driver ? SKIPPED : EXIT_FAILURE;
    }
    info = devices[count - 1]; /* CPUs come last */
    free(devices);
    if (!driver && info.kind != ASSAY_CPU)
        return SKIPPED;
    return cmocka_run_group_tests_name(ops->name, tests, NULL, NULL) ? EXIT_FAILURE : EXIT_SUCCESS;
}

/* A process for each, because NVIDIA's OpenCL driver must not meet the fake libcuda.so.1. */
static int test_apart(const char *file, const char *driver)
{
    pid_t child = fork();
    int status;

    if (child == 0)
        exit(test_module(file, driver));
    if (child < 0 || waitpid(child, &status, 0) < 0 || !WIFEXITED(status))
        return EXIT_FAILURE;
    return WEXITSTATUS(status);
}

int main(void)
{
    int opencl, cuda;

    unsetenv("CUDA_VISIBLE_DEVICES");
    setenv("FAKE_CUDA_DEVICES", "2", 1);
    opencl = test_apart(".libs/assay_opencl.so", NULL);
    cuda = test_apart(".libs/assay_cuda.so", "tests/fake/cuda/libcuda.so.1");
    if ((opencl && opencl != SKIPPED) || (cuda && cuda != SKIPPED))
        return EXIT_FAILURE;
    return opencl || cuda ? SKIPPED : EXIT_SUCCESS;
}
