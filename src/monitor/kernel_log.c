#include "monitor/kernel_log.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "monitor/host_files.h"

#define SAME_BURST_S 1.0 /* lines so close together may stand in either order */
#define MAX_READ_S 2.0   /* a kernel that floods its log could keep a reader for ever */

enum {
    RECORD_BYTES = 16384, /* the kernel refuses to give a record to a buffer that is too short */
    TEXT_BYTES = 200,
    MAX_EVENTS = 1024
};

/* An event, while its lines are still being counted. */
typedef struct {
    assay_log_event event;
    double at_s;
    char text[TEXT_BYTES];
} open_event;

typedef struct {
    assay_arena *arena;
    assay_kernel_log log;
    ASSAY_LIST(open_event) events;
    double first_s; /* of the first line; NaN before it */
    bool wrapped;
    /* These are of the line in hand. */
    int64_t sequence;
    double at_s;
    const char *message;
} log_reader;

static const char *after(const char *text, const char *start)
{
    return assay_starts_with(text, start) ? text + strlen(start) : NULL;
}

/* Returns the address that a text starts with, or NULL. NVIDIA's driver leaves the function out. */
static const char *address_at(const char *text)
{
    unsigned domain, bus, slot, function = 0;

    /* NOLINTNEXTLINE(cert-err34-c): the widths keep the numbers in range */
    if (!text || sscanf(text, "%8x:%2x:%2x.%1x", &domain, &bus, &slot, &function) < 3)
        return NULL;
    return assay_internf("%04x:%02x:%02x.%x", domain, bus, slot, function);
}

static assay_logged_device *device_at(log_reader *r, const char *pci)
{
    assay_logged_device *device = ASSAY_MAP_ENSURE(r->arena, r->log.devices, pci);

    device->pci = pci;
    return device;
}

static void add_event(log_reader *r, assay_event_kind kind, const char *pci, int64_t code,
                      bool nonfatal)
{
    open_event *found = NULL;

    ASSAY_EACH (open, r->events) {
        if (open->event.kind == kind && open->event.code == code &&
            open->event.nonfatal == nonfatal && assay_equal(open->event.pci, pci))
            found = open;
    }
    if (!found && r->events.count == MAX_EVENTS)
        return;
    if (!found) {
        found = ASSAY_PUSH(r->arena, r->events);
        found->event = (assay_log_event){ kind, pci, code, .nonfatal = nonfatal };
    }
    found->event.count++;
    found->event.sequence = r->sequence;
    found->at_s = r->at_s;
    assay_print_to(found->text, sizeof found->text, "%s", r->message);
}

/* The driver names a GPU once each time that it has started it, just before its first Xid. */
static void take_name(log_reader *r, const char *rest)
{
    const char *pci = address_at(rest), *uuid = strstr(rest, ": GPU-");

    if (!pci)
        return;
    ASSAY_EACH (open, r->events) {
        if (assay_equal(open->event.pci, pci) && open->at_s < r->at_s - SAME_BURST_S)
            open->event.count = 0;
    }
    if (uuid)
        device_at(r, pci)->uuid = assay_internf("%.*s", (int)strcspn(uuid + 2, " \\\r"), uuid + 2);
}

/* Loading the driver starts every GPU and NVSwitch afresh. */
static void take_load(log_reader *r)
{
    ASSAY_EACH (open, r->events) {
        if (open->event.kind == ASSAY_EVENT_XID || open->event.kind == ASSAY_EVENT_SXID)
            open->event.count = 0;
    }
    ASSAY_EACH_VALUE (device, r->log.devices)
        device->start_failed = false;
}

/* Returns the number after the parenthesis, and moves `text` past it; -1 if there is none. */
static int64_t take_code(const char **text)
{
    const char *start = strstr(*text, "): ");
    char *end;
    long code = start ? strtol(start + strlen("): "), &end, 10) : 0;

    if (code <= 0 || code > INT32_MAX)
        return -1;
    *text = end;
    return code;
}

/* Xids 144 to 150, of NVLink 5, say whether they are fatal. */
static void take_xid(log_reader *r, const char *rest)
{
    const char *pci = address_at(after(rest, "PCI:") ? after(rest, "PCI:") : rest);
    int64_t code = take_code(&rest);

    if (!pci || code < 0)
        return;
    if (code != ASSAY_XID_RECOVERY_ACTION || !strstr(rest, " to 0x0 ")) {
        add_event(r, ASSAY_EVENT_XID, pci, code,
                  code >= 144 && code <= 150 && strstr(rest, " Nonfatal "));
        return;
    }
    ASSAY_EACH (open, r->events) {
        if (open->event.code == code && assay_equal(open->event.pci, pci))
            open->event.count = 0;
    }
}

/* Further lines with the same number give the error's registers. */
static void take_sxid(log_reader *r, const char *rest)
{
    const char *pci = address_at(rest);
    int64_t code = take_code(&rest);

    if (pci && code >= 0 && (after(rest, ", Fatal") || after(rest, ", Non-fatal")))
        add_event(r, ASSAY_EVENT_SXID, pci, code, !after(rest, ", Fatal"));
}

/* The line starts with the name of the function's driver, and then its address. */
static void take_pcie_error(log_reader *r, const char *severity)
{
    const char *pci = address_at(strchr(r->message, ' '));
    assay_logged_device *device = pci ? device_at(r, pci) : NULL;

    if (device && strstr(severity, "(Fatal)"))
        device->fatal++;
    else if (device && strstr(severity, "(Non-Fatal)"))
        device->nonfatal++;
    else if (device)
        device->corrected++;
}

static void take_driver_line(log_reader *r, const char *line)
{
    const char *rest;

    if ((rest = after(line, "Xid (")))
        take_xid(r, rest);
    else if ((rest = after(line, "GPU at PCI:")))
        take_name(r, rest);
    else if (after(line, "loading "))
        take_load(r);
    else if ((rest = address_at(after(line, "GPU "))) && strstr(line, "RmInitAdapter failed"))
        device_at(r, rest)->start_failed = true;
}

static void take_message(log_reader *r, const char *line)
{
    const char *rest;

    if ((rest = after(line, "NVRM: ")))
        take_driver_line(r, rest);
    else if (after(line, "nvidia-nvswitch") && (rest = strstr(line, ": SXid (PCI:")))
        take_sxid(r, rest + strlen(": SXid (PCI:"));
    else if ((rest = strstr(line, "PCIe Bus Error: severity=")))
        take_pcie_error(r, rest);
    else if ((after(line, "EDAC MC") && strstr(line, " UE ")) ||
             after(line, "mce: Uncorrected hardware memory error"))
        add_event(r, ASSAY_EVENT_HOST_MEMORY, "", -1, false);
    else if (after(line, "mce: [Hardware Error]: Machine check events logged") ||
             (*line == '{' && strstr(line, "}[Hardware Error]: event severity: ")))
        add_event(r, ASSAY_EVENT_MACHINE_CHECK, "", -1, false);
}

/* A record is "PRIORITY,SEQUENCE,MICROSECONDS,FLAGS;MESSAGE". Lines of properties are indented. */
static void take_record(log_reader *r, const char *line)
{
    const char *comma = strchr(line, ','), *semicolon = strchr(line, ';');
    char *end;

    if (*line == ' ' || !comma || !semicolon || comma > semicolon)
        return;
    r->sequence = (int64_t)(strtoull(comma + 1, &end, 10) & INT64_MAX);
    r->at_s = *end == ',' ? (double)strtoull(end + 1, NULL, 10) / 1e6 : 0;
    r->message = semicolon + 1;
    if (isnan(r->first_s)) {
        r->first_s = r->at_s;
        r->wrapped = r->sequence > 0;
    }
    take_message(r, r->message);
}

/* Returns 0 or an errno. EPIPE says that the records in hand were overwritten; later ones follow.
 */
static int read_records(log_reader *r, int fd)
{
    char buffer[2 * RECORD_BYTES];
    double until_s = assay_now_s() + MAX_READ_S;
    size_t held = 0;

    while (assay_now_s() < until_s) {
        ssize_t got = read(fd, buffer + held, RECORD_BYTES);
        char *line = buffer;

        if (got < 0 && (errno == EPIPE || errno == EINTR))
            continue;
        if (got <= 0)
            return !got || errno == EAGAIN ? 0 : errno;
        held += (size_t)got;
        for (char *end; (end = memchr(line, '\n', held)); line = end + 1) {
            *end = '\0';
            held -= (size_t)(end + 1 - line);
            take_record(r, line);
        }
        held = held < RECORD_BYTES ? held : 0;
        memmove(buffer, line, held);
    }
    return ETIMEDOUT;
}

static const char *time_of(double at_s, double uptime_s)
{
    return assay_time_text((double)time(NULL) - fmax(uptime_s - at_s, 0));
}

assay_kernel_log assay_kernel_log_read(assay_arena *arena, double uptime_s)
{
    const char *path = assay_host_path("/dev/kmsg");
    log_reader r = { arena, .first_s = NAN };
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    int error = fd < 0 ? errno : read_records(&r, fd);

    if (fd >= 0)
        close(fd);
    if (error)
        r.log.trouble = assay_internf("%s: %s%s", path, strerror(error),
                                      error == EPERM || error == EACCES
                                          ? "; run as root, or set kernel.dmesg_restrict to 0"
                                          : "");
    else if (isnan(r.first_s))
        r.log.trouble = assay_internf("%s has no records", path);
    if (r.wrapped)
        r.log.wrapped_at = time_of(r.first_s, uptime_s);
    ASSAY_EACH (open, r.events) {
        open->event.time = time_of(open->at_s, uptime_s);
        open->event.text = assay_intern(open->text);
        if (open->event.count)
            ASSAY_APPEND(arena, r.log.events, open->event);
    }
    return r.log;
}
