#include "common/file.h"

#include <errno.h>

#include "common/util.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define NO_BREAK_SPACE "\xc2\xa0"

enum {
    MAX_FILE_BYTES = 1 << 20 /* a pipe or a device may never end */
};

/* Text pasted from a web page has no-break spaces, which nobody can tell from blanks. */
static void make_blanks_plain(char *text)
{
    const char *from = text;

    while (*from) {
        if (assay_starts_with(from, NO_BREAK_SPACE)) {
            from += strlen(NO_BREAK_SPACE);
            *text++ = ' ';
        } else {
            *text++ = *from++;
        }
    }
    *text = '\0';
}

static int split(char *text, const char *file, assay_line_taker *take, void *context,
                 assay_err *err)
{
    for (size_t number = 1; *text; number++) {
        char *line = text, *end = text + strcspn(text, "\r\n");

        text = end + (assay_starts_with(end, "\r\n") ? 2 : *end != '\0');
        *end = '\0';
        /* On any line, since files get joined with cat. */
        if (assay_starts_with(line, BYTE_ORDER_MARK))
            line += strlen(BYTE_ORDER_MARK);
        make_blanks_plain(line);
        line += strspn(line, " \t");
        if (*line && *line != '#' && take(context, line, file, number, err) < 0)
            return assay_fail_in(err, "%s:%zu", file, number);
    }
    return 0;
}

int assay_linefile_read(const char *path, const char *what, const char *option,
                        assay_line_taker *take, void *context, assay_err *err)
{
    bool is_stdin = strcmp(path, "-") == 0;
    const char *name = is_stdin ? "standard input" : path;
    char *text = assay_new(MAX_FILE_BYTES + 1, 1);
    FILE *file = is_stdin ? stdin : fopen(path, "re");
    size_t size = file ? fread(text, 1, MAX_FILE_BYTES + 1, file) : 0;
    int status;

    if (!file || ferror(file))
        status = assay_fail(err, "cannot read the %s \"%s\": %s; give %s a readable file", what,
                            name, strerror(errno), option);
    else if (memchr(text, '\0', size))
        status = assay_fail(err, "%s has NUL bytes, so it is UTF-16 or not text; save it as UTF-8",
                            name);
    else if (size > MAX_FILE_BYTES)
        status =
            assay_fail(err, "%s is over 1 MiB, too large for any %s; check the name", name, what);
    else
        status = split(text, name, take, context, err);
    free(text);
    if (file && !is_stdin)
        fclose(file);
    return status;
}
