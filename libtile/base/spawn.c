#include "base/spawn.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/descriptors.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"
#include "base/text_buffer.h"

// The child writes errno here if it cannot become the program.
enum { FAILURE_DESCRIPTOR = SPAWN_DESCRIPTORS, FIRST_SPARE_DESCRIPTOR };
enum { POLL_MICROSECONDS = 5000, MAX_CAPTURED_BYTES = 1 << 28 };

// Each is first copied out of the way, since its number may be another's place.
static bool arrange_descriptors(const Program *program, int *failure)
{
    *failure = fcntl(*failure, F_DUPFD, FIRST_SPARE_DESCRIPTOR);
    int copies[SPAWN_DESCRIPTORS];
    for (int i = 0; i < SPAWN_DESCRIPTORS; i++) {
        int source = program->descriptors[i] ? program->descriptors[i]
                                             : open("/dev/null", O_RDWR | O_CLOEXEC);
        copies[i] = fcntl(source, F_DUPFD, FIRST_SPARE_DESCRIPTOR);
    }
    for (int i = 0; i < SPAWN_DESCRIPTORS; i++)
        if (dup3(copies[i], i, i > STDERR_FILENO && !program->descriptors[i] ? O_CLOEXEC : 0) < 0)
            return false;
    *failure = dup3(*failure, FAILURE_DESCRIPTOR, O_CLOEXEC);
    descriptors_close_from(FIRST_SPARE_DESCRIPTOR);
    return true;
}

static bool enter_group(SpawnGroup group)
{
    if (group != SPAWN_OWN_SESSION)
        return group == SPAWN_SAME_GROUP || setpgid(0, 0) == 0;
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    return setsid() >= 0;
}

// A change of user clears the death signal, so that is set last. It returns only on failure.
static void become(const Program *program, pid_t parent, int *failure)
{
    sigset_t none;
    sigemptyset(&none);
    if (!arrange_descriptors(program, failure) || !enter_group(program->group) ||
        (program->folder && chdir(program->folder) != 0) ||
        (program->prepare && !program->prepare(program->context)) ||
        prctl(PR_SET_PDEATHSIG, program->death_signal) != 0 || getppid() != parent)
        return;
    sigprocmask(SIG_SETMASK, &none, NULL);
    char *const *arguments = program->arguments->items;
    execvpe(arguments[0], arguments, program->environment ? program->environment->items : environ);
}

// Copying the address space with fork would be a twentieth of a short job. After vfork the child
// shares our memory until it has become the program, so it makes only system calls.
// NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork)
static pid_t start_process(const Program *program, int failure)
{
    pid_t parent = getpid();
    pid_t child = program->prepare ? fork() : vfork();
    if (child != 0)
        return child;
    int moved = failure;
    become(program, parent, &moved);
    (void)!write(moved, &errno, sizeof errno);
    _exit(EXIT_FAILURE);
}
// NOLINTEND(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork)

bool spawn_start(const Program *program, pid_t *child, TileError *error)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return fail_errno(error, "cannot make a pipe");
    *child = start_process(program, ends[1]);
    int cause = *child < 0 ? errno : 0;
    close(ends[1]);
    if (TEMP_FAILURE_RETRY(read(ends[0], &cause, sizeof cause)) > 0)
        waitpid(*child, NULL, 0);
    close(ends[0]);
    errno = cause;
    return cause == 0 || fail_errno(error, "cannot start %s", program->arguments->items[0]);
}

bool spawn_wait(pid_t child, double seconds, int *status)
{
    double deadline = clock_seconds() + seconds;
    while (TEMP_FAILURE_RETRY(waitpid(child, status, isinf(seconds) ? 0 : WNOHANG)) == 0) {
        if (clock_seconds() >= deadline)
            return false;
        usleep(POLL_MICROSECONDS);
    }
    return true;
}

bool spawn_check_status(int status, TileError *error)
{
    if (WIFSIGNALED(status))
        return fail(error, "was killed by signal %d (%s)", WTERMSIG(status),
                    strsignal(WTERMSIG(status)));
    return status == 0 || fail(error, "ended with status %d", WEXITSTATUS(status));
}

static bool read_back(int file, char **text, TileError *error)
{
    char path[PATH_MAX];
    return path_format(path, error, "/proc/self/fd/%d", file) &&
           file_read(path, MAX_CAPTURED_BYTES, text, NULL, error);
}

static bool run_on_files(const Program *program, const char *input, double seconds,
                         ProgramResult *result, TileError *error)
{
    const int *files = program->descriptors;
    size_t size = input ? strlen(input) : 0;
    if (files[STDIN_FILENO] < 0 || files[STDOUT_FILENO] < 0 || files[STDERR_FILENO] < 0 ||
        (input && !file_write_at(files[STDIN_FILENO], input, size, 0)))
        return fail_errno(error, "cannot make a file in memory");
    pid_t child = 0;
    if (!spawn_start(program, &child, error))
        return false;
    bool has_ended = spawn_wait(child, seconds, &result->status);
    if (!has_ended)
        kill(program->group == SPAWN_SAME_GROUP ? child : -child, SIGKILL);
    return read_back(files[STDOUT_FILENO], &result->output, error) &&
           read_back(files[STDERR_FILENO], &result->messages, error) &&
           (has_ended ||
            fail(error, "%s: gave no answer in %g s", program->arguments->items[0], seconds));
}

// With files in place of pipes, a process that the program leaves behind holds nothing up.
bool spawn_capture(const Program *program, const char *input, double seconds, ProgramResult *result,
                   TileError *error)
{
    Program captured = *program;
    *result = (ProgramResult){0};
    for (int i = STDIN_FILENO; i <= STDERR_FILENO; i++)
        captured.descriptors[i] = memfd_create("stream", MFD_CLOEXEC);
    bool ok = run_on_files(&captured, input, seconds, result, error);
    for (int i = STDIN_FILENO; i <= STDERR_FILENO; i++)
        close(captured.descriptors[i]);
    return ok;
}

void program_result_free(ProgramResult *result)
{
    free(result->output);
    free(result->messages);
}

bool spawn_copy(bool (*function)(void *context), void *context, pid_t *child, TileError *error)
{
    *child = fork();
    if (*child == 0)
        _exit(function(context) ? EXIT_SUCCESS : EXIT_FAILURE);
    return *child > 0 || fail_errno(error, "cannot start a process");
}

StringList environment_copy(bool (*is_dropped)(const char *variable))
{
    StringList kept = {.items = memory_new(1, sizeof(char *))};
    for (char **variable = environ; *variable; variable++)
        if (!is_dropped || !is_dropped(*variable))
            list_add(&kept, *variable);
    return kept;
}

void environment_set(StringList *environment, const char *name, const char *value)
{
    for (size_t i = 0; i < environment->count; i++) {
        char **variable = &environment->items[i];
        if (text_starts_with(*variable, name) && (*variable)[strlen(name)] == '=') {
            free(*variable);
            *variable = text_new("%s=%s", name, value);
            return;
        }
    }
    list_add_format(environment, "%s=%s", name, value);
}
