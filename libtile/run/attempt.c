#include "run/attempt.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "grid/work.h"
#include "run/store.h"

// Not the tool's own name, so that killing the tool by name leaves this process to clean up.
#define PROCESS_NAME "tile-job"

static bool make_in_work_area(Job *job, const ExecuteOptions *options, TileError *error)
{
    sigset_t stop;
    sigemptyset(&stop);
    sigaddset(&stop, SIGTERM);
    sigprocmask(SIG_BLOCK, &stop, NULL);
    WorkArea work;
    bool ok = work_area_open(job->subject.archive, &work, error) &&
              job_execute(job, work.folder, options, error) &&
              store_publish(job, work.folder, error);
    work_area_close(&work);
    return ok;
}

static bool make(Job *job, const ExecuteOptions *options, bool is_forced, TileError *error)
{
    ArchiveLock lock;
    if (!archive_lock(job->subject.archive, job->key, &lock, error))
        return false;
    bool ok = (!is_forced && store_find(job, error)) || make_in_work_area(job, options, error);
    archive_unlock(&lock);
    return ok;
}

// Leaves the tool's pipes and process group, and arranges to be told of its death.
static bool detach(pid_t parent)
{
    int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    signal(SIGTERM, SIG_DFL);
    signal(SIGTTOU, SIG_IGN);
    prctl(PR_SET_NAME, PROCESS_NAME);
    return dup2(nothing, STDIN_FILENO) >= 0 && dup2(nothing, STDOUT_FILENO) >= 0 &&
           setpgid(0, 0) == 0 && prctl(PR_SET_PDEATHSIG, SIGTERM) == 0 && getppid() == parent;
}

bool attempt_start(Attempt *attempt, Job *job, const ExecuteOptions *options, bool is_forced,
                   TileError *error)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return fail_errno(error, "cannot make a pipe");
    // If it were inherited as ignored, exit statuses would be lost.
    signal(SIGCHLD, SIG_DFL);
    pid_t parent = getpid();
    pid_t process = fork();
    if (process == 0) {
        if ((detach(parent) || fail_errno(error, "cannot start the job")) &&
            make(job, options, is_forced, error))
            _exit(EXIT_SUCCESS);
        dprintf(ends[1], "%s", error->message);
        _exit(EXIT_FAILURE);
    }
    bool ok = process > 0 || fail_errno(error, "cannot start a process");
    close(ends[1]);
    if (ok)
        *attempt = (Attempt){job, process, ends[0]};
    else
        close(ends[0]);
    return ok;
}

bool attempt_finish(Attempt *attempt, TileError *error)
{
    int status = 0;
    *error = (TileError){""};
    TEMP_FAILURE_RETRY(waitpid(attempt->process, &status, 0));
    ssize_t got = read(attempt->verdict, error->message, sizeof error->message - 1);
    close(attempt->verdict);
    if (WIFSIGNALED(status))
        return fail(error, "the job was killed by signal %d (%s)", WTERMSIG(status),
                    strsignal(WTERMSIG(status)));
    if (status != 0)
        return got <= 0 && fail(error, "the job ended with status %d", WEXITSTATUS(status));
    return store_find(attempt->job, error) ||
           fail_within(error, "another run replaced the product; run this again");
}
