/* The lines that are read here are those of NCCL 2.12 to 2.28: transport/net.cc and net_ib.cc. */
#include "plugins/nccl_log.h"

#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <strings.h>
#include <unistd.h>

#include "common/util.h"

enum {
    MAX_DEVICES = 64, /* that NCCL numbers, merged ones included */
    NAME_BYTES = 128,
    LINE_BYTES = 4096
};

/* The values of NCCL_DEBUG, each of which prints more than the one before. */
enum {
    LEVEL_VERSION,
    LEVEL_WARN,
    LEVEL_INFO
};
static const char *const levels[] = { "VERSION", "WARN", "INFO", "ABORT", "TRACE", NULL };

typedef char device_names[MAX_DEVICES][NAME_BYTES];

/* What the log has said. */
static struct {
    device_names verbs, sockets;
    char offered[sizeof((assay_nccl_route *)0)->offered];
    struct connections {
        char network[32];   /* that the communicator would use */
        char transport[32]; /* that its channels do use */
        uint64_t devices;   /* a bit for each that carries a channel */
        bool staged;        /* some channel goes through the host's memory */
        char warning[400];
    } seen;
} said;

static struct {
    pthread_mutex_t lock; /* also guards `said` */
    int from;             /* the pipe that NCCL writes to */
    int user_level;       /* -1 if the user wants no log */
    FILE *user_file;
    char line[LINE_BYTES];
    size_t length;
} relay = { PTHREAD_MUTEX_INITIALIZER, .from = -1 };

static void append_name(char *list, size_t size, const char *name, size_t length)
{
    size_t used = strlen(list);

    assay_print_to(list + used, size - used, "%s%.*s", used ? "+" : "", (int)length, name);
}

/*
 * Reads " [0]mlx5_0:1/IB [1]mlx5_1:1/RoCE", or " [0]eth0:10.0.0.1<0>"; a name ends at one of
 * `ends`. NCCL 2.20 to 2.23 write a merged device as " [0]={[0] mlx5_0:1/IB, [1] mlx5_1:1/IB}".
 */
static void parse_devices(const char *list, const char *ends, device_names names)
{
    char *merged = NULL;

    while ((list = strpbrk(list, "[};")) && *list != ';') {
        char *end;
        unsigned long number = strtoul(list + 1, &end, 10);

        if (*list++ == '}')
            merged = NULL;
        else if (end == list || *end != ']' || number >= MAX_DEVICES)
            continue;
        else if (merged)
            append_name(merged, NAME_BYTES, end + 2, end[1] ? strcspn(end + 2, ends) : 0);
        else if (end[1] == '=')
            *(merged = names[number]) = 0;
        else
            assay_print_to(names[number], NAME_BYTES, "%.*s", (int)strcspn(end + 1, ends), end + 1);
    }
}

static void parse_verbs_devices(const char *list)
{
    memset(said.verbs, 0, sizeof said.verbs);
    parse_devices(list, "/ ,};", said.verbs);
    *said.offered = 0;
    for (size_t i = 0; i < MAX_DEVICES; i++) {
        size_t length = strlen(said.verbs[i]);

        if (length && strlen(said.offered) + length + 1 < sizeof said.offered)
            append_name(said.offered, sizeof said.offered, said.verbs[i], length);
    }
}

/* Reads "4] name=mlx5_0+mlx5_1 speed=...". The ports are in the names of the devices listed. */
static void parse_merged_device(const char *text)
{
    unsigned long number = strtoul(text, NULL, 10);
    const char *name = strstr(text, "name=");
    char ports[NAME_BYTES] = "";
    uint64_t taken = 0;

    if (!name || number >= MAX_DEVICES || name[strcspn(name, "+ ")] != '+')
        return;
    for (name += 4; *name == '=' || *name == '+';) {
        size_t length = strcspn(++name, "+ "), i = 0;

        while (i < number && (taken >> i & 1 || strncmp(said.verbs[i], name, length) != 0 ||
                              said.verbs[i][length] != ':'))
            i++;
        taken |= UINT64_C(1) << i;
        append_name(ports, sizeof ports, i < number ? said.verbs[i] : name,
                    i < number ? strlen(said.verbs[i]) : length);
        name += length;
    }
    memcpy(said.verbs[number], ports, sizeof ports);
}

/* Reads what follows "via ": "NET/IB/3/GDRDMA/Shared", "NET/IB/3(1)", "P2P/CUMEM", "SHM/direct". */
static void parse_channel(const char *way)
{
    struct connections *seen = &said.seen;
    bool on_network = assay_starts_with(way, "NET/");
    const char *name = on_network || assay_starts_with(way, "P2P/MNNVL") ? way + 4 : way;
    size_t length = strcspn(name, "/");

    if (on_network || !seen->devices)
        assay_print_to(seen->transport, sizeof seen->transport, "%.*s", (int)length, name);
    if (on_network && name[length]) {
        seen->devices |= UINT64_C(1) << strtoul(name + length + 1, NULL, 10) % MAX_DEVICES;
        seen->staged |= !strstr(name, "/GDRDMA");
    }
}

static const char *after(const char *line, const char *marker)
{
    const char *at = strstr(line, marker);

    return at ? at + strlen(marker) : NULL;
}

static void parse_line(const char *line)
{
    const char *rest;

    if ((rest = after(line, " NCCL WARN "))) {
        if (!*said.seen.warning)
            assay_print_to(said.seen.warning, sizeof said.seen.warning, "%s", rest);
    } else if ((rest = after(line, "NET/IB : Using"))) {
        parse_verbs_devices(rest);
    } else if ((rest = after(line, " NCCL INFO Using network "))) {
        assay_print_to(said.seen.network, sizeof said.seen.network, "%s", rest);
    } else if ((rest = after(line, "NET/Socket : Using"))) {
        parse_devices(rest, ": ", said.sockets);
    } else if ((rest = after(line, "NET/IB : Made virtual device ["))) {
        parse_merged_device(rest);
    } else if ((rest = after(line, " NCCL INFO Channel ")) && (rest = after(rest, " via "))) {
        parse_channel(rest);
    }
}

static void pass_on(const char *line)
{
    int level = strstr(line, "NCCL version ") ? LEVEL_VERSION
                : strstr(line, " NCCL WARN ") ? LEVEL_WARN
                                              : LEVEL_INFO;

    if (level > relay.user_level)
        return;
    fprintf(relay.user_file, "%s\n", line);
    fflush(relay.user_file);
}

/* Takes the lock, and reads all that NCCL has written so far. */
static void lock_and_drain(void)
{
    char bytes[LINE_BYTES];
    ssize_t count;

    pthread_mutex_lock(&relay.lock);
    while (relay.from >= 0 && (count = read(relay.from, bytes, sizeof bytes)) > 0) {
        for (ssize_t i = 0; i < count; i++) {
            if (bytes[i] != '\n' && relay.length + 1 < sizeof relay.line)
                relay.line[relay.length++] = bytes[i];
            if (bytes[i] != '\n')
                continue;
            relay.line[relay.length] = 0;
            relay.length = 0;
            parse_line(relay.line);
            pass_on(relay.line);
        }
    }
}

static void *relay_main(void *unused)
{
    sigset_t all;

    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    for (;;) {
        poll(&(struct pollfd){ relay.from, POLLIN, 0 }, 1, -1);
        lock_and_drain();
        pthread_mutex_unlock(&relay.lock);
    }
    return unused;
}

/* Finds a setting where NCCL does: in the environment, then the user's file, then the system's. */
static bool find_setting(const char *name, char value[PATH_MAX])
{
    const char *given = getenv(name), *named = getenv("NCCL_CONF_FILE"), *home = getenv("HOME");
    char key[64], path[PATH_MAX];

    assay_print_to(value, PATH_MAX, "%s", given ? given : "");
    assay_print_to(key, sizeof key, "%s=", name);
    if (named && *named)
        assay_print_to(path, sizeof path, "%s", named);
    else
        assay_print_to(path, sizeof path, "%s/.nccl.conf", home ? home : "");
    return given || assay_read_field(path, key, value, PATH_MAX) ||
           assay_read_field("/etc/nccl.conf", key, value, PATH_MAX);
}

/* Opens NCCL_DEBUG_FILE as NCCL would: %h is the host's short name, and %p the process's ID. */
static FILE *open_user_file(void)
{
    const char *host = assay_host_name();
    char pattern[PATH_MAX], path[PATH_MAX] = "";
    FILE *file;

    if (relay.user_level < LEVEL_WARN || !find_setting("NCCL_DEBUG_FILE", pattern))
        return stdout;
    for (const char *at = pattern; *at; at++) {
        size_t used = strlen(path);
        bool is_escape = *at == '%' && at[1] && strchr("hp%", at[1]);

        at += is_escape;
        if (is_escape && *at == 'h')
            assay_print_to(path + used, sizeof path - used, "%.*s", (int)strcspn(host, "."), host);
        else if (is_escape && *at == 'p')
            assay_print_to(path + used, sizeof path - used, "%d", (int)getpid());
        else
            assay_print_to(path + used, sizeof path - used, "%c", *at);
    }
    file = fopen(path, "we");
    return file ? file : stdout;
}

/* The lines that are read here belong to the subsystems INIT and NET. */
static void choose_subsystems(void)
{
    char given[PATH_MAX], list[PATH_MAX + 16];

    if (relay.user_level < LEVEL_INFO || !find_setting("NCCL_DEBUG_SUBSYS", given))
        assay_print_to(given, sizeof given, "BOOTSTRAP,ENV");
    assay_print_to(list, sizeof list, "%s%s", given, *given == '^' ? "" : ",INIT,NET");
    setenv("NCCL_DEBUG_SUBSYS", list, 1);
}

void assay_nccl_log_start(void)
{
    char level[PATH_MAX], path[64];
    pthread_t thread;
    int ends[2];

    if (pipe2(ends, O_CLOEXEC))
        return;
    assay_print_to(path, sizeof path, "/proc/self/fd/%d", ends[1]);
    lock_and_drain();
    relay.from = ends[0];
    if (access(path, W_OK) || fcntl(relay.from, F_SETFL, O_NONBLOCK) ||
        pthread_create(&thread, NULL, relay_main, NULL)) {
        relay.from = -1;
        close(ends[0]);
        close(ends[1]);
    } else {
        pthread_detach(thread);
        relay.user_level = find_setting("NCCL_DEBUG", level) ? assay_index_of(levels, level) : -1;
        relay.user_file = open_user_file();
        choose_subsystems();
        setenv("NCCL_DEBUG", levels[relay.user_level > LEVEL_INFO ? relay.user_level : LEVEL_INFO],
               1);
        setenv("NCCL_DEBUG_FILE", path, 1);
    }
    pthread_mutex_unlock(&relay.lock);
}

void assay_nccl_log_forget(void)
{
    lock_and_drain();
    said.seen = (struct connections){ 0 };
    pthread_mutex_unlock(&relay.lock);
}

static bool refuses_rdma(void)
{
    char value[PATH_MAX];

    return (find_setting("NCCL_IB_DISABLE", value) && strtol(value, NULL, 0)) ||
           (find_setting("NCCL_NET", value) && strcasecmp(value, "Socket") == 0);
}

void assay_nccl_log_route(assay_nccl_route *route)
{
    const struct connections *seen = &said.seen;

    lock_and_drain();
    *route = (assay_nccl_route){ .gpudirect = seen->devices && !seen->staged,
                                 .rdma_refused = refuses_rdma() };
    assay_print_to(route->transport, sizeof route->transport, "%s",
                   *seen->transport ? seen->transport : seen->network);
    memcpy(route->offered, said.offered, sizeof route->offered);
    for (unsigned i = 0; i < MAX_DEVICES; i++) {
        char name[NAME_BYTES];

        if (!(seen->devices >> i & 1))
            continue;
        /* A plugin that lists no names has its devices' numbers for them. */
        assay_print_to(name, sizeof name, "%s",
                       assay_equal(seen->transport, "Socket") ? said.sockets[i] : said.verbs[i]);
        if (!*name)
            assay_print_to(name, sizeof name, "net%u", i);
        append_name(route->adapter, sizeof route->adapter, name, strlen(name));
    }
    pthread_mutex_unlock(&relay.lock);
}

void assay_nccl_log_warning(char *text, size_t size)
{
    lock_and_drain();
    assay_print_to(text, size, "%s", said.seen.warning);
    pthread_mutex_unlock(&relay.lock);
}
