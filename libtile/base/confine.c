#include "base/confine.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/landlock.h"

enum {
    TO_READ = LANDLOCK_READ_FILE,
    TO_WRITE = TO_READ | LANDLOCK_WRITE_FILE,
    TO_ARRANGE = LANDLOCK_REFER | LANDLOCK_REMOVE_DIR | LANDLOCK_REMOVE_FILE | LANDLOCK_MAKE_DIR |
                 LANDLOCK_MAKE_REG | LANDLOCK_MAKE_SYM,
    NEVER_ALLOWED =
        LANDLOCK_MAKE_CHAR | LANDLOCK_MAKE_BLOCK | LANDLOCK_MAKE_FIFO | LANDLOCK_MAKE_SOCK,
    TRUNCATE_VERSION = 3,
};

// Landlock governs truncating since Linux 6.2. Before that, only the call that takes a path can be
// forbidden.
static uint64_t right_to_truncate(void)
{
    long version = syscall(LANDLOCK_CREATE_RULESET, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION);
    return version >= TRUNCATE_VERSION ? LANDLOCK_TRUNCATE : 0;
}

bool confine_begin(Confinement *confinement, TileError *error)
{
    const LandlockRuleset governed = {.handled_access_fs = TO_WRITE | TO_ARRANGE | NEVER_ALLOWED |
                                                           right_to_truncate()};
    confinement->has_network = false;
    confinement->rules = (int)syscall(LANDLOCK_CREATE_RULESET, &governed, sizeof governed, 0);
    return confinement->rules >= 0 ||
           fail_errno(error, "cannot be confined without Landlock, as in Linux 5.19 and later");
}

void confine_allow(const Confinement *confinement, const char *path, ConfineAccess access)
{
    LandlockPathRule rule = {TO_READ, open(path, O_PATH | O_CLOEXEC)};
    struct stat status;
    if (rule.parent_fd < 0)
        return;
    if (access == CONFINE_WRITE && fstat(rule.parent_fd, &status) == 0)
        rule.allowed_access =
            TO_WRITE | right_to_truncate() | (S_ISDIR(status.st_mode) ? TO_ARRANGE : 0);
    syscall(LANDLOCK_ADD_RULE, confinement->rules, LANDLOCK_RULE_PATH_BENEATH, &rule, 0);
    close(rule.parent_fd);
}

// Even with the network, no local socket is open, since that may lead to the catalogue.
static bool forbid_calls(bool has_network)
{
    const uint32_t for_internet = has_network ? SECCOMP_RET_ALLOW : SECCOMP_RET_ERRNO | EACCES;
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_truncate, 5, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_socket, 0, 5),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[0])),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, AF_INET, 1, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, AF_INET6, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, for_internet),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EACCES),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    const struct sock_fprog filter = {COUNT_OF(steps), steps};
    return prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0;
}

bool confine_enforce(Confinement *confinement, TileError *error)
{
    bool ok =
        (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && forbid_calls(confinement->has_network) &&
         syscall(LANDLOCK_RESTRICT_SELF, confinement->rules, 0) == 0) ||
        fail_errno(error, "cannot be confined");
    close(confinement->rules);
    return ok;
}
