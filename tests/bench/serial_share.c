// serial_share COMMAND: runs a shell command, and prints for how long at most one thread could run,
// among all the processes that it starts. The command's output is dropped.
//
// A thread that waits for a core counts as able to run. So two cores can show what 32 would have to
// do, if the command is asked for 32 threads and nothing else runs. Time in which every thread
// waits, as for a disk, counts as serial too. The share is Amdahl's: of the time on one core.
#include <dirent.h>
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/cpu.h"
#include "base/text.h"

enum { SAMPLE_MICROSECONDS = 2000, MANY_CORES = 32, MAX_TEXT = 4096 };

typedef struct {
    double serial;
    double stalled;       // no thread could run
    double on_many_cores; // if each thread that could run had had a core, up to MANY_CORES
} Seconds;

// The text is empty if the thread has ended.
static void read_thread_file(DIR *threads, const char *thread, const char *name,
                             char text[MAX_TEXT])
{
    text_format(text, MAX_TEXT, "%s/%s", thread, name);
    int descriptor = openat(dirfd(threads), text, O_RDONLY);
    ssize_t length = descriptor < 0 ? 0 : read(descriptor, text, MAX_TEXT - 1);
    text[length > 0 ? length : 0] = '\0';
    if (descriptor >= 0)
        close(descriptor);
}

// NOLINTNEXTLINE(misc-no-recursion): it follows a tree of processes
static int count_runnable(pid_t process)
{
    char text[MAX_TEXT];
    text_format(text, sizeof text, "/proc/%d/task", process);
    DIR *threads = opendir(text);
    if (!threads)
        return 0;
    int count = 0;
    for (const struct dirent *entry; (entry = readdir(threads));) {
        if (entry->d_name[0] == '.')
            continue;
        read_thread_file(threads, entry->d_name, "stat", text);
        const char *name_end = strrchr(text, ')');
        count += name_end && text_starts_with(name_end, ") R");
        read_thread_file(threads, entry->d_name, "children", text);
        char *at = text;
        for (pid_t child; (child = (pid_t)strtol(at, &at, 10)) > 0;)
            count += count_runnable(child);
    }
    closedir(threads);
    return count;
}

static void add_sample(Seconds *seconds, double interval, int runnable, int cores)
{
    if (runnable <= 1)
        seconds->serial += interval;
    if (runnable == 0) {
        seconds->stalled += interval;
        seconds->on_many_cores += interval;
    } else {
        seconds->on_many_cores += interval * fmin(runnable, cores) / fmin(runnable, MANY_CORES);
    }
}

static pid_t start(const char *command)
{
    pid_t child = fork();
    if (child != 0)
        return child;
    // A thread that spins while it waits would seem to have work.
    setenv("OMP_WAIT_POLICY", "passive", 1);
    if (freopen("/dev/null", "w", stdout))
        execlp("bash", "bash", "-o", "pipefail", "-c", command, NULL);
    _exit(EXIT_FAILURE);
}

static double seconds_of(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec * 1e-6;
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("usage: serial_share COMMAND\n", stderr);
        return 2;
    }
    int cores = cpu_count();
    double before = clock_seconds();
    pid_t child = start(argv[1]);
    Seconds seconds = {0};
    struct rusage usage = {0};
    int status = -1;
    while (child > 0 && wait4(child, &status, WNOHANG, &usage) == 0) {
        int runnable = count_runnable(child);
        usleep(SAMPLE_MICROSECONDS);
        double now = clock_seconds();
        add_sample(&seconds, now - before, runnable, cores);
        before = now;
    }
    if (status != 0) {
        fprintf(stderr, "serial_share: failed: %s\n", argv[1]);
        return EXIT_FAILURE;
    }
    double on_one_core = seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime) + seconds.stalled;
    printf("%.1f%%: %.2f s of %.2f s on one core; %d cores would take %.2f s\n",
           100 * seconds.serial / on_one_core, seconds.serial, on_one_core, MANY_CORES,
           seconds.on_many_cores);
    return EXIT_SUCCESS;
}
