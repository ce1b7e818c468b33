/* The readers of matrices and graphs. */
#include "unit.h"

#include <ctype.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zlib.h>

#include "bench/random.h"

#define BANNER "%%MatrixMarket matrix "
#define REAL BANNER "coordinate real general\n"

static const bool matrix = false, graph = true; /* as `as_graph` */
static assay_err err;

/* Packs the text if `cut` is not negative, and then drops that many bytes from the file's end. */
static int read_text(bool as_graph, const char *text, int cut, assay_sparse *sparse)
{
    int fd = memfd_create("input", 0), status;
    char *path = assay_format("/proc/self/fd/%d", fd);
    gzFile out = gzopen(path, cut < 0 ? "wT" : "w1");

    gzputs(out, text);
    gzclose(out);
    assert_int_equal(ftruncate(fd, lseek(fd, 0, SEEK_END) - (cut < 0 ? 0 : cut)), 0);
    status = assay_sparse_read(path, as_graph, 64 * ASSAY_MI, sparse, &err);
    close(fd);
    free(path);
    return status;
}

static assay_sparse must_read(bool as_graph, const char *text)
{
    assay_sparse sparse;

    if (read_text(as_graph, text, -1, &sparse))
        fail_msg("%s", err.text);
    return sparse;
}

/* `rows` has each row as "COLUMN=VALUE " or "COLUMN ", from 1, and then a bar. */
static void gives(bool as_graph, const char *text, const char *rows)
{
    assay_sparse a = must_read(as_graph, text);
    char got[256];
    FILE *out = fmemopen(got, sizeof got, "w");

    for (uint64_t i = 0; i < a.rows; i++) {
        for (uint64_t k = a.starts[i]; k < a.starts[i + 1]; k++)
            fprintf(out, a.values ? "%u=%g " : "%u ", a.columns[k] + 1, a.values ? a.values[k] : 0);
        fputc('|', out);
    }
    fclose(out);
    assert_string_equal(got, rows);
    assert_int_equal(a.entries, a.starts[a.rows]);
    assay_sparse_free(&a);
}

static void refuses(bool as_graph, const char *text, const char *message)
{
    assay_sparse sparse;

    assert_int_equal(read_text(as_graph, text, -1, &sparse), -1);
    if (!strstr(err.text, message) || !assay_starts_with(err.text, "/proc/self/fd/"))
        fail_msg("'%s' lacks '%s'", err.text, message);
}

static void matrices(void **state)
{
    (void)state;
    gives(matrix, REAL "3 4 4\n3 4 1.5\n1 2 -2\n3 1 1D1\n3 4 +.25", "2=-2 ||1=10 4=1.75 |");
    gives(matrix, "\xef\xbb\xbf" REAL "%\n\n1 1 1\n% late\n1 1 0 % zero\n\n", "1=0 |");
    gives(matrix, REAL "2 2 0\n", "||");
    gives(matrix, BANNER "coordinate pattern symmetric\n3 3 3\n2 2\n3 1\n1 2\n",
          "2=1 3=1 |1=1 2=1 |1=1 |");
    gives(matrix, BANNER "coordinate integer skew-symmetric\n2 2 1\n2 1 7\n", "2=-7 |1=7 |");
    gives(matrix, BANNER "array real general\n2 3\n1\n2\n3\n4\n0\n6\n",
          "1=1 2=3 3=0 |1=2 2=4 3=6 |");
    gives(matrix, BANNER "array real symmetric\n2 2\n1\n2\n3\n", "1=1 2=2 |1=2 2=3 |");
    gives(matrix, BANNER "array integer skew-symmetric\n3 3\n1\n2\n3\n",
          "1=0 2=-1 3=-2 |1=1 2=0 3=-3 |1=2 2=3 3=0 |");
}

static void bad_matrices(void **state)
{
    (void)state;
    refuses(matrix, "", ":1: the file is empty");
    refuses(matrix, "2 2 1\n1 1 1\n", ":1: the file starts with \"2\", not %%MatrixMarket");
    refuses(matrix, BANNER "coordinate Complex hermitian\n", ":1: complex matrices are not");
    refuses(matrix, BANNER "coordinate real\n", ":1: the banner's symmetry is \"\"");
    refuses(matrix, BANNER "array pattern general\n", ":1: an array cannot be a pattern");
    refuses(matrix, REAL "% only this\n", ":2: the file ends before its sizes");
    refuses(matrix, REAL "0 2 0\n", ":2: the number of rows is 0, which is out of range");
    refuses(matrix, REAL "2 2 9000000000000000000\n", ":2: these sizes need over 8");
    refuses(matrix, REAL "2000000000 2 1\n", ":2: these sizes need 29.8 GiB of host memory");
    refuses(matrix, BANNER "array real general\n99999 99999\n", ":2: these sizes need");
    refuses(matrix, BANNER "coordinate real symmetric\n2 3 0\n", ":2: the matrix is 2 by 3");
    refuses(matrix, REAL "2 3 1\n\n3 1 1\n", ":4: the row index is 3, which is out of range");
    refuses(matrix, REAL "2 3 1\n1 0 1\n", ":3: the column index is 0, which is out of range");
    refuses(matrix, REAL "2 3 1\n1 -1 1\n", ":3: the column index is -1, which is out of range");
    refuses(matrix, REAL "2 3 1\n18446744073709551617 1 1\n", ":3: the row index is 1844");
    refuses(matrix, REAL "2 3 1\n1 1.5 1\n", ":3: the column index is \"1.5\"");
    refuses(matrix, REAL "2 3 2\n1 1\n2 2 1\n", ":3: the value is missing");
    refuses(matrix, REAL "2 3 1\n1 1 1 0\n", ":3: \"0\" is one word too many");
    refuses(matrix, REAL "2 3 2\n1 1 1\n", ":3: the file ends after 1 of its 2 entries");
    refuses(matrix, REAL "2 3 1\n1 1", ":3: the file ends before the value");
    refuses(matrix, REAL "2 3 1\n1 1 1\n\n1 2 1\n", ":5: the file goes on after its 1 entries");
    refuses(matrix, REAL "1 1 2\n1 1 1e308\n1 1 1e308\n", "duplicates in column 1 add up to more");
    refuses(matrix, BANNER "coordinate real skew-symmetric\n2 2 1\n1 1 3\n", ":3: a skew-symm");
    refuses(matrix, BANNER "array real general\n2 2\n1 2\n3 4\n", ":3: \"2\" is one word too many");
}

static void reads_number(const char *word, const char *for_strtod)
{
    char *text = assay_format("%s1 1 1\n1 1 %s\n", REAL, word);

    if (for_strtod) {
        assay_sparse a = must_read(matrix, text);

        if (a.values[0] != strtod(for_strtod, NULL))
            fail_msg("%s is read as %.17g", word, a.values[0]);
        assay_sparse_free(&a);
    } else {
        refuses(matrix, text, ":3: the value is \"");
    }
    free(text);
}

static void numbers(void **state)
{
    static const char *const bad[] = { "nan", "inf", "1e999", "0x10", "1,5", ".",
                                       "-",   "1e",  "1e+",   "1..2", "e5",  "1+5" };
    char word[64];

    (void)state;
    for (size_t i = 0; i < ASSAY_COUNT_OF(bad); i++)
        reads_number(bad[i], NULL);
    reads_number("1.2345678901234567D+100", "1.2345678901234567e100");
    reads_number("18446744073709551617", "18446744073709551617");
    reads_number("1e-18446744073709551617", "0");
    for (unsigned i = 0; i < 500; i++) {
        assay_print_to(word, sizeof word, i % 2 ? "%.*e" : "%.*f", (int)(i / 2 % 21),
                       ldexp(assay_random_real(0, i) - 0.5, assay_random_nonzero(1, i, 90)));
        reads_number(word, word);
    }
}

static void graphs(void **state)
{
    static const char *const path = "2 |1 3 |2 |";

    (void)state;
    gives(graph, "\n% a path\n3 2\n2\n% between\n3 1 % after\n2\n\n\n", path);
    gives(graph, "3 2\r2\r\n1 3\r2\r", path);
    gives(graph, "3 2 1\n2 9\n3 0.5 1 9\n2 0.5", path);
    gives(graph, "3 2 10\n7 2\n\n7 1 3\n7 2\n", path);
    gives(graph, "3 2 011 2\n7 8 2 9\n7 8 1 9 3 9\n7 8 2 9\n", path);
    gives(graph, "3 2 100\n5 2\n5 1 3\n5 2\n", path);
    gives(graph, "3 2 101\n5 2 9\n5 1 9 3 9\n5 2 9\n", path);
    gives(graph, "3 2 110 2\n5 7 8 2\n5 7 8 1 3\n5 7 8 2\n", path);
    gives(graph, "3 2 111\n5 7 2 9\n5 7 1 9 3 9\n5 7 2 9\n", path);
    gives(graph, "3 4\n1 2 2\n1 3 1\n2\n", path);
    gives(graph, "4 1\n\n3\n2\n", "|3 |2 ||");
    gives(graph, "3 2\n\n2\n1 3\n2\n", path);
    gives(graph, "5 2\n\n\n\n4 2\n\n\n\n2\n\n\n", "|4 ||2 ||"); /* spaced out, with a loop */
    gives(graph, REAL "3 3 4\n1 2 0\n2 2 1\n3 2 1\n2 3 1\n", path);
    gives(graph, BANNER "array real symmetric\n3 3\n1\n1\n0\n1\n1\n1\n", path);
}

static void bad_graphs(void **state)
{
    (void)state;
    refuses(graph, "% nothing\n", ":1: the file has only comments");
    refuses(graph, "p sp 3 2\n", ":1: the file starts with \"p\", not %%MatrixMarket or a METIS");
    refuses(graph, "%\np sp 3 2\n", ":2: the METIS header's number of vertices is \"p\"");
    refuses(graph, "3 2 12\n", ":1: the fmt is 12");
    refuses(graph, "3 2 1 2\n", ":1: ncon gives vertices 2 weights");
    refuses(graph, "%\n3 900000000000\n", ":2: these sizes need");
    refuses(graph, "3 2\n2\n1 4\n2\n", ":3: the neighbour is 4, which is out of range");
    refuses(graph, "3 2 1\n2\n1 9 3 9\n2 9\n", ":2: the edge's weight is missing");
    refuses(graph, "3 2\n2\n1 3\n", ":3: the file ends after 2 of its 3 vertices");
    refuses(graph, "9 1\n2\n1\n", ":3: the file ends after 2 of its 9 vertices");
    refuses(graph, "3 1\n2\n1 3\n2\n", ":3: the lists hold more than the header's 1 edges");
    refuses(graph, "3 3\n2\n1 3\n2\n", ":4: the lists end with 4 neighbours, and line 1 gives 3");
    refuses(graph, "3 3\n2\n1 3\n2\n1\n", ":5: the file goes on after its 3 vertices");
    refuses(graph, "3 2\n2\n\n1 3\n\n\n\n2\n\n2\n", ":8: the file goes on after its 3 vertices");
    refuses(graph, "3 2\n\n2\n\n1 3\n", ":5: the file goes on after its 3 vertices");
    refuses(graph, "3 2\n\n2\n\n1 3\n\n1\n",
            ":5: vertex 2 lists 3, which does not list it on line 7");
    refuses(graph, "3 2\n2\n%\n1 3\n1\n", ":4: vertex 2 lists 3, which does not list it on line 5");
    refuses(graph, REAL "2 3 0\n", ":2: the matrix is 2 by 3; that of a graph must be square");
}

/* One row, unsorted and with each column twice, in a file of many buffers. */
static void a_long_file(void **state)
{
    enum {
        COUNT = 10007,
        SPACING = 200003
    };
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    assay_sparse a;

    (void)state;
    fprintf(out, "%s%%%200000s\n1 %d %d\n", REAL, "x", COUNT * SPACING, 2 * COUNT);
    for (int i = 0; i < 2 * COUNT; i++)
        fprintf(out, "1 %d %d\n", i * 7919 % COUNT * SPACING + 1, i * 7919 % COUNT);
    fclose(out);
    assert_int_equal(read_text(matrix, text, 0, &a), 0);
    assert_int_equal(a.entries, COUNT);
    for (uint32_t k = 0; k < COUNT; k++)
        assert_true(a.columns[k] == k * SPACING && a.values[k] == 2 * k);
    assay_sparse_free(&a);
    for (int cut = 1; cut < 20000; cut *= 9) {
        assert_int_equal(read_text(matrix, text, cut, &a), -1);
        assert_non_null(strstr(err.text, "the gzip data is truncated"));
    }
    free(text);
}

/* In one of the two, a CR and its LF lie in different buffers. */
static void line_ends_across_buffers(void **state)
{
    enum {
        LINES = 100000
    };
    char *text = assay_new(2 * LINES + 32, 1), *end = stpcpy(text, " 100000 0\r\n");

    (void)state;
    for (int i = 0; i < LINES - 2; i++)
        end = stpcpy(end, "\r\n");
    for (int shift = 0; shift < 2; shift++)
        refuses(graph, text + shift, ":99999: the file ends after 99998 of");
    free(text);
}

static uint64_t checksum_of(bool as_graph, const char *text, int cut)
{
    assay_sparse a;
    uint64_t checksum;

    if (read_text(as_graph, text, cut, &a))
        fail_msg("%s", err.text);
    checksum = a.checksum;
    assay_sparse_free(&a);
    return checksum;
}

static void checksums(void **state)
{
    uint64_t first = checksum_of(matrix, REAL "2 2 2\n1 2 3\n2 1 3\n", -1);

    (void)state;
    assert_true(first == checksum_of(matrix, BANNER "coordinate real symmetric\n2 2 1\n2 1 3", 0));
    assert_true(first != checksum_of(matrix, REAL "2 2 2\n1 2 3\n2 1 4\n", -1));
    assert_true(first != checksum_of(matrix, REAL "2 2 2\n1 2 3\n2 2 3\n", -1));
    assert_true(first != checksum_of(matrix, REAL "2 2 2\n1 2 3\n1 1 3\n", -1));
}

/* With CRLF, tabs, the other letter case, D exponents and, in a matrix, blank lines. */
static char *respell(const char *text, bool blank_lines)
{
    char *other = assay_new(4 * strlen(text) + 1, 1), *to = other;

    for (const char *at = text; *at; at++) {
        if (*at == '\n')
            to = stpcpy(to, blank_lines ? "\r\n\r\n" : "\r\n");
        else if (*at == ' ')
            *to++ = '\t';
        else if (tolower(*at) == 'e' && at > text && (isdigit(at[-1]) || at[-1] == '.'))
            *to++ = 'D';
        else
            *to++ = (char)(islower(*at) ? toupper(*at) : tolower(*at));
    }
    return other;
}

static void matrix_answers(const assay_sparse *a, const double *answer)
{
    double nonzeros = 0, sum = 0, magnitude = 0, by_index = 0;

    for (uint64_t k = 0; k < a->entries; k++) {
        nonzeros += a->values[k] != 0;
        sum += a->values[k];
        magnitude += fabs(a->values[k]);
        by_index += a->values[k] * (a->columns[k] + 1);
    }
    assert_int_equal(a->rows, (uint64_t)answer[4]);
    assert_int_equal(a->cols, (uint64_t)answer[5]);
    assert_int_equal(a->entries, (uint64_t)answer[6]);
    assert_true(nonzeros == answer[7]);
    assert_true(fabs(sum - answer[8]) <= 1e-13 * magnitude);
    assert_near(magnitude, answer[9], 1e-13);
    assert_near(by_index, answer[10], 1e-13);
}

static void graph_answers(const assay_sparse *g, const double *answer)
{
    uint32_t *queue = assay_new(g->rows, sizeof *queue), *mark = assay_new(g->rows, sizeof *mark);
    uint64_t isolated = 0, reached = 1, levels = 0;

    mark[0] = 1; /* the level, plus one */
    for (uint64_t i = 0; i < reached; i++) {
        levels += mark[queue[i]] - 1;
        for (uint64_t k = g->starts[queue[i]]; k < g->starts[queue[i] + 1]; k++) {
            if (!mark[g->columns[k]])
                mark[queue[reached++] = g->columns[k]] = mark[queue[i]] + 1;
        }
    }
    for (uint64_t i = 0; i < g->rows; i++)
        isolated += g->starts[i] == g->starts[i + 1];
    assert_int_equal(g->rows, (uint64_t)answer[2]);
    assert_int_equal(g->entries, (uint64_t)(2 * answer[3]));
    assert_int_equal(isolated, (uint64_t)answer[4]);
    assert_true(mark[queue[reached - 1]] - 1 == answer[5]);
    assert_int_equal(reached, (uint64_t)answer[6]);
    assert_int_equal(levels, (uint64_t)answer[7]);
    free(queue);
    free(mark);
}

static char *sample_text(const char *folder, const char *name)
{
    char *path = assay_format("%s/../shared/samples/%s/%s", getenv("top_srcdir"), folder, name);
    FILE *file = fopen(path, "re");
    char *text = NULL;
    size_t size = 0;

    free(path);
    if (file) {
        assert_true(getdelim(&text, &size, 0, file) > 0);
        fclose(file);
    }
    return text;
}

static void try_sample(bool as_graph, const char *folder, char *line)
{
    bool is_complex = strstr(line, "\tcomplex\t");
    char *text = sample_text(folder, strsep(&line, "\t")), *other = respell(text, !as_graph);
    double answer[12] = { 0 };

    for (size_t i = 1; line && i < ASSAY_COUNT_OF(answer); i++)
        answer[i] = strtod(strsep(&line, "\t"), NULL);
    if (is_complex) {
        refuses(as_graph, text, "complex");
    } else {
        assay_sparse sparse = must_read(as_graph, text);

        (!as_graph ? matrix_answers : graph_answers)(&sparse, answer);
        assert_true(checksum_of(as_graph, other, 0) == sparse.checksum);
        assay_sparse_free(&sparse);
    }
    free(text);
    free(other);
}

static void try_samples(bool as_graph, const char *folder)
{
    char *table = sample_text(folder, "answers.tsv"), *rest = table;
    int files = 0;

    if (!table)
        skip();
    for (strsep(&rest, "\n"); rest && *rest; files++)
        try_sample(as_graph, folder, strsep(&rest, "\n"));
    assert_true(files > 0);
    free(table);
}

static void samples(void **state)
{
    (void)state;
    try_samples(matrix, "matrices");
    try_samples(graph, "graphs");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(matrices),
        cmocka_unit_test(bad_matrices),
        cmocka_unit_test(numbers),
        cmocka_unit_test(graphs),
        cmocka_unit_test(bad_graphs),
        cmocka_unit_test(a_long_file),
        cmocka_unit_test(line_ends_across_buffers),
        cmocka_unit_test(checksums),
        cmocka_unit_test(samples),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
