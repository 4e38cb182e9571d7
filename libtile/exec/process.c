#include "exec/process.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/descendants.h"
#include "base/file.h"
#include "base/spawn.h"

enum { CHECK_MILLISECONDS = 50, READ_BYTES = 1 << 16, BYTES_PER_KB = 1024 };

static const double BYTES_PER_MB = 0x1p20;

typedef enum { RUNNING, EXITED, TOO_SLOW, TOO_LARGE, STOPPED } Ending;

typedef struct {
    const Process *process;
    pid_t child;
    int output, signals;
    Ending ending;
    int status;
    Trace *trace;
} ProcessWatch;

static const char *start_remedy(const char *program, int cause)
{
    if (cause == EACCES)
        return "; make it executable with chmod +x";
    if (cause == ENOENT && file_exists(program))
        return "; check its #! line, and save it with Unix line ends";
    return "";
}

// Returns false once there is nothing more to read for now.
static bool take_output(ProcessWatch *watch)
{
    char bytes[READ_BYTES];
    ssize_t got = watch->output < 0 ? -1 : read(watch->output, bytes, sizeof bytes);
    if (got == 0) {
        close(watch->output);
        watch->output = -1;
    }
    if (got <= 0)
        return false;
    tail_add(&watch->trace->tail, bytes, (size_t)got);
    if (watch->process->echo)
        fwrite(bytes, 1, (size_t)got, watch->process->echo);
    return true;
}

static bool note_memory(ProcessWatch *watch, double bytes)
{
    watch->trace->peak_bytes = fmax(watch->trace->peak_bytes, bytes);
    return bytes <= watch->process->limits.bytes;
}

static void take_signal(ProcessWatch *watch)
{
    struct signalfd_siginfo signal;
    if (read(watch->signals, &signal, sizeof signal) > 0 && signal.ssi_signo == SIGTERM)
        watch->ending = STOPPED;
    struct rusage usage;
    int status = 0;
    for (pid_t ended; (ended = wait4(-1, &status, WNOHANG, &usage)) > 0;) {
        if (ended != watch->child)
            continue;
        // A peak between two checks counts too, so that the verdict does not depend on timing.
        bool fits = note_memory(watch, (double)usage.ru_maxrss * BYTES_PER_KB);
        watch->ending = fits ? EXITED : TOO_LARGE;
        watch->status = status;
    }
}

static void watch_child(ProcessWatch *watch)
{
    const Limits *limits = &watch->process->limits;
    double start = clock_seconds();
    double last_check = start;
    while (watch->ending == RUNNING) {
        struct pollfd events[] = {{watch->output, POLLIN, 0}, {watch->signals, POLLIN, 0}};
        poll(events, COUNT_OF(events), CHECK_MILLISECONDS);
        if (events[0].revents)
            take_output(watch);
        if (events[1].revents)
            take_signal(watch);
        double now = clock_seconds();
        if (watch->ending != RUNNING || now - last_check < CHECK_MILLISECONDS * 1e-3)
            continue;
        last_check = now;
        if (now - start > limits->seconds)
            watch->ending = TOO_SLOW;
        else if (!note_memory(watch, descendants_resident_bytes(getpid())))
            watch->ending = TOO_LARGE;
    }
}

static bool check_ending(const ProcessWatch *watch, TileError *error)
{
    const Limits *limits = &watch->process->limits;
    const char *remedy = watch->process->limit_remedy;
    if (watch->ending == TOO_SLOW)
        return fail(error, "passed its time limit of %g s; %s", limits->seconds,
                    remedy ? remedy : "raise it with --time");
    if (watch->ending == TOO_LARGE)
        return fail(error, "passed its memory limit of %.0f MB; %s", limits->bytes / BYTES_PER_MB,
                    remedy ? remedy : "raise it with --memory");
    if (watch->ending == STOPPED)
        return fail(error, "was stopped");
    return spawn_check_status(watch->status, error);
}

static bool start_child(ProcessWatch *watch, TileError *error)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return fail_errno(error, "cannot make a pipe");
    const Process *process = watch->process;
    int results = process->stdout_file
                      ? open(process->stdout_file, O_WRONLY | O_CREAT | O_CLOEXEC, 0666)
                      : ends[1];
    Program program = {process->words,        process->environment, process->folder,
                       {0, results, ends[1]}, SPAWN_OWN_GROUP,      .death_signal = SIGKILL};
    program.descriptors[SHARED_DESCRIPTOR] = process->shared_descriptor;
    bool ok = results >= 0 || fail_errno(error, "%s", process->stdout_file);
    if (ok && !spawn_start(&program, &watch->child, error))
        ok = fail_with_more(error, "%s", start_remedy(process->words->items[0], errno));
    if (results != ends[1])
        close(results);
    close(ends[1]);
    watch->output = ends[0];
    fcntl(watch->output, F_SETFL, O_NONBLOCK);
    return ok;
}

bool process_run(const Process *process, Trace *trace, TileError *error)
{
    sigset_t watched;
    sigemptyset(&watched);
    sigaddset(&watched, SIGCHLD);
    sigaddset(&watched, SIGTERM);
    sigprocmask(SIG_BLOCK, &watched, NULL);
    ProcessWatch watch = {process, .output = -1, .signals = signalfd(-1, &watched, SFD_CLOEXEC),
                          .trace = trace};
    if (watch.signals < 0)
        return fail_errno(error, "cannot watch a process");
    descendants_adopt();
    bool started = start_child(&watch, error);
    if (started) {
        watch_child(&watch);
        kill(-watch.child, SIGKILL);
        descendants_end();
        while (take_output(&watch))
            continue;
    }
    if (watch.output >= 0)
        close(watch.output);
    close(watch.signals);
    return started && check_ending(&watch, error);
}
