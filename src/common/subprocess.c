#include "common/subprocess.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/signals.h"
#include "common/surroundings.h"
#include "common/util.h"

#define SIGNAL_LAG_S 3.0 /* by which the supervisor's stop signal may follow a worker's */

/* A worker that saw a launcher's variables could be taken for a rank. */
static char **environment_without_mpi(void)
{
    static const char *const prefixes[] = { "OMPI_", "PMIX_", "PMI_", "HYDRA_", "I_MPI_" };
    size_t count = 0, kept = 0;
    char **variables;

    while (environ[count])
        count++;
    variables = assay_new(count + 1, sizeof *variables);
    for (size_t i = 0; i < count; i++) {
        bool keep = true;

        for (size_t k = 0; k < ASSAY_COUNT_OF(prefixes); k++)
            keep = keep && strncmp(environ[i], prefixes[k], strlen(prefixes[k])) != 0;
        if (keep)
            variables[kept++] = environ[i];
    }
    return variables;
}

/* Returns 0 or an errno. The worker has a process group of its own, so Ctrl-C does not reach it. */
static int spawn(assay_process *process, const char *backend, int socket_fd)
{
    char program[] = "assay", command[] = ASSAY_WORKER_COMMAND, name[32], supervisor[24];
    char *argv[] = { program, command, name, supervisor, NULL };
    char **variables = environment_without_mpi();
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    int problem;

    assay_print_to(name, sizeof name, "%s", backend);
    assay_print_to(supervisor, sizeof supervisor, "%ld", (long)getpid());
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, process->log_fd, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, process->log_fd, STDERR_FILENO);
    posix_spawn_file_actions_adddup2(&actions, socket_fd, ASSAY_WORKER_FD);
    problem = posix_spawn(&process->pid, "/proc/self/exe", &actions, &attributes, argv, variables);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    free(variables);
    return problem;
}

static void forget(assay_process *process)
{
    assay_channel_close(&process->channel);
    close(process->log_fd);
    process->pid = 0;
}

int assay_process_start(assay_process *process, const char *backend, assay_err *err)
{
    int ends[2] = { -1, -1 }, problem;

    *process = (assay_process){ .backend = backend,
                                .log_fd = memfd_create("assay-worker-log", MFD_CLOEXEC) };
    if (process->log_fd < 0 || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
        problem = errno;
    else
        problem = spawn(process, backend, ends[1]);
    close(ends[1]);
    process->channel.fd = ends[0];
    if (!problem)
        return 0;
    forget(process);
    return assay_fail_as(err, ASSAY_ERR_SELF,
                         "cannot start a worker process: %s; check this user's limits (ulimit -a)",
                         strerror(problem));
}

void assay_process_wait(assay_process *const *processes, size_t count, double until_s)
{
    /* Short, so that a signal that comes just before the wait is not missed for long. */
    double wait_s = fmin(fmax(until_s - assay_now_s(), 0), 0.1);
    struct pollfd *fds = assay_new(count, sizeof *fds);

    for (size_t i = 0; i < count; i++)
        fds[i] = (struct pollfd){ .fd = processes[i]->channel.fd, .events = POLLIN };
    if (!assay_stop_signal())
        poll(fds, count, (int)ceil(wait_s * 1e3));
    free(fds);
}

int assay_process_recv(assay_process *process, double until_s, assay_message *message)
{
    int got;

    while (!(got = assay_channel_receive(&process->channel, false, message)) &&
           assay_now_s() < until_s && !assay_stop_signal())
        assay_process_wait(&process, 1, until_s);
    return got;
}

/* Leaves it a zombie, so that its ID cannot pass to another process before the group is killed. */
static bool await_death(const assay_process *process, bool interruptible, siginfo_t *how)
{
    double until_s = assay_now_s() + ASSAY_STOP_GRACE_S;

    do {
        *how = (siginfo_t){ 0 };
        if (waitid(P_PID, (id_t)process->pid, how, WEXITED | WNOHANG | WNOWAIT) || how->si_pid)
            return true;
        poll(NULL, 0, 2);
    } while (assay_now_s() < until_s && !(interruptible && assay_stop_signal()));
    return false;
}

bool assay_process_kill(assay_process *process)
{
    siginfo_t how;
    bool dead;

    if (!process->pid)
        return true;
    kill(-process->pid, SIGKILL); /* with any compiler that it started */
    dead = await_death(process, false, &how);
    waitpid(process->pid, NULL, WNOHANG);
    forget(process);
    return dead;
}

void assay_process_let_go(const assay_process *process)
{
    if (process->pid)
        shutdown(process->channel.fd, SHUT_WR);
}

void assay_process_dismiss(assay_process *process)
{
    siginfo_t how;

    if (!process->pid)
        return;
    assay_process_let_go(process);
    await_death(process, true, &how);
    assay_process_kill(process);
}

/* The end of what it printed, on one line. */
static void last_words(const assay_process *process, char *text, size_t size)
{
    off_t end = lseek(process->log_fd, 0, SEEK_END), room = (off_t)size - 1;
    ssize_t length = pread(process->log_fd, text, size - 1, end > room ? end - room : 0);

    while (length > 0 && text[length - 1] == '\n')
        length--;
    text[length > 0 ? length : 0] = '\0';
    for (char *newline = strchr(text, '\n'); newline; newline = strchr(newline, '\n'))
        *newline = ' ';
}

/* A batch system signals every process of a job, in no particular order. */
static void await_stop_signal(void)
{
    double until_s = assay_now_s() + SIGNAL_LAG_S;

    while (!assay_stop_signal() && assay_now_s() < until_s)
        poll(NULL, 0, 10);
}

/* Returns the remedy if the way in which a worker died clears the device, and else NULL. */
static const char *describe_death(const siginfo_t *how, char *cause, size_t size)
{
    struct rlimit cpu = { RLIM_INFINITY, RLIM_INFINITY };

    if (how->si_code == CLD_EXITED) {
        assay_print_to(cause, size, "exited with status %d", how->si_status);
        /* 127 is the dynamic loader's. */
        return how->si_status == ASSAY_EXIT_SELF || how->si_status == 127
                   ? "check this user's limits (ulimit -a)"
                   : NULL;
    }
    assay_print_to(cause, size, "was stopped (%s)", strsignal(how->si_status));
    switch (how->si_status) {
    case SIGKILL:
        assay_print_to(cause, size, "was killed");
        getrlimit(RLIMIT_CPU, &cpu);
        return cpu.rlim_max != RLIM_INFINITY
                   ? "raise the CPU time limit (ulimit -t) or, if the host ran out of memory, ask "
                     "for a smaller size"
                   : "if nobody did that, the host ran out of memory: ask for a smaller size";
    case SIGXCPU:
        return "raise ulimit -t";
    case SIGXFSZ:
        return "raise ulimit -f";
    case SIGINT:
    case SIGTERM:
    case SIGHUP:
        await_stop_signal();
        return "to stop a run, signal the process that you started";
    default:
        assay_print_to(cause, size, "crashed (%s)", strsignal(how->si_status));
        return NULL;
    }
}

void assay_process_explain(assay_process *process, assay_err *err)
{
    char words[400], cause[96] = "stopped answering";
    const char *remedy = NULL;
    siginfo_t how;

    if (await_death(process, true, &how) && how.si_pid)
        remedy = describe_death(&how, cause, sizeof cause);
    last_words(process, words, sizeof words);
    assay_err_set(err, remedy ? ASSAY_ERR_SELF : ASSAY_ERR_FAILED, "the worker process %s%s%s%s",
                  cause, *words ? " after printing \"" : "", words, *words ? "\"" : "");
    if (!remedy)
        remedy = assay_blame_surroundings(err, process->backend)
                     ? "allow it more, and run again"
                     : "if it happens again, suspect the driver and see the kernel's log (dmesg)";
    assay_err_add_remedy(err, "%s", remedy);
    assay_process_kill(process);
}
