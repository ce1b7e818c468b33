/* What the tests of src/results share. Each test runs in a new, empty working folder. */
#ifndef ASSAY_TESTS_RESULTS_FIXTURE_H
#define ASSAY_TESTS_RESULTS_FIXTURE_H

#include <fcntl.h>
#include <ftw.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cmocka.h>

#include "common/util.h"
#include "output/output.h"

#define RUN(id) "{\"record\":\"run\",\"format\":1,\"run\":\"" id "\"}"
#define DEVICE(id) "{\"record\":\"device\",\"run\":\"" id "\",\"device\":\"h/cuda:0\"}"
#define RESULT(id) "{\"record\":\"result\",\"run\":\"" id "\",\"params\":{\"length\":1}}"
#define END(id) "{\"record\":\"end\",\"run\":\"" id "\",\"exit\":0}"

/* A report up to its records. One that it shows as text is escaped. */
#define PAGE "<!DOCTYPE html>\n<p>\n{&#34;record&#34;:&#34;run&#34;}\n"
#define SCRIPT "<script type=\"application/x-ndjson\" id=\"assay-records\">\n"
#define REPORT(id) PAGE SCRIPT RUN(id) "\n</script>\n</html>\n"

#define SCRATCH_TEST(test) cmocka_unit_test_setup_teardown(test, enter_scratch, leave_scratch)

static inline int enter_scratch(void **state)
{
    const char *base = getenv("TMPDIR");
    char *folder = assay_format("%s/assay-test-XXXXXX", base && *base == '/' ? base : "/tmp");

    *state = folder;
    if (!mkdtemp(folder) || chdir(folder) != 0)
        return -1;
    return setenv("XDG_STATE_HOME", folder, 1) || setenv("HOME", folder, 1) ? -1 : 0;
}

static inline int remove_entry(const char *path, const struct stat *info, int type, struct FTW *at)
{
    (void)info, (void)type, (void)at;
    return remove(path);
}

static inline int leave_scratch(void **state)
{
    int status = chdir("/") == 0 ? nftw(*state, remove_entry, 8, FTW_DEPTH | FTW_PHYS) : -1;

    free(*state);
    return status;
}

static inline void append_bytes(const char *path, const char *bytes, size_t size)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_APPEND, 0666);

    assert_int_equal(write(fd, bytes, size), size);
    close(fd);
}

static inline void write_file(const char *path, const char *text)
{
    unlink(path);
    append_bytes(path, text, strlen(text));
}

/* Valid until the next call. */
static inline const char *text_of(const char *path)
{
    static char text[1 << 16];
    int fd = open(path, O_RDONLY);
    ssize_t size = read(fd, text, sizeof text - 1);

    assert_true(size >= 0);
    text[size > 0 ? size : 0] = '\0';
    close(fd);
    return text;
}

static inline size_t count_of(const char *text, const char *part)
{
    size_t count = 0;

    for (; (text = strstr(text, part)); text += strlen(part))
        count++;
    return count;
}

#define assert_has(text, part)                                                                     \
    do {                                                                                           \
        const char *whole_ = (text);                                                               \
                                                                                                   \
        if (!strstr(whole_, part))                                                                 \
            fail_msg("\"%s\" is not in:\n%s", part, whole_);                                       \
    } while (0)

/* Points a standard stream at a file. Returns what restore() needs. */
static inline int divert(int fd, const char *path)
{
    int saved = dup(fd), file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_NOCTTY, 0666);

    assert_true(saved >= 0 && file >= 0);
    fflush(NULL);
    dup2(file, fd);
    close(file);
    return saved;
}

static inline void restore(int fd, int saved)
{
    fflush(NULL);
    clearerr(stdout);
    dup2(saved, fd);
    close(saved);
}

#endif
