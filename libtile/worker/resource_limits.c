// A limit that is not set reads as NaN, which fmin passes over.
#include "worker/resource_limits.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/cpu.h"
#include "base/file.h"
#include "base/proc_file.h"
#include "base/text.h"

#define GROUPS_FOLDER "/sys/fs/cgroup"

static const double BYTES_PER_KB = 0x1p10;
static const double BYTES_PER_MB = 0x1p20;
static const double KILOHERTZ_PER_MEGAHERTZ = 1000;
static const double SHARE_FOR_JOBS = 0.9; // of the hardware's memory; the system needs the rest

typedef struct {
    double cores, bytes;
} ResourceBounds;

static double positive_in(const char *folder, const char *file, int place)
{
    char *text = proc_read("%s/%s", folder, file);
    double number = proc_field(text, place);
    free(text);
    return number > 0 ? number : NAN;
}

// Each limit has a file in version 2 of control groups, and another in version 1.
static void apply_group(const char *folder, ResourceBounds *bounds)
{
    double cores = fmin(positive_in(folder, "cpu.max", 0) / positive_in(folder, "cpu.max", 1),
                        positive_in(folder, "cpu.cfs_quota_us", 0) /
                            positive_in(folder, "cpu.cfs_period_us", 0));
    double bytes =
        fmin(fmin(positive_in(folder, "memory.max", 0), positive_in(folder, "memory.high", 0)),
             positive_in(folder, "memory.limit_in_bytes", 0));
    bounds->cores = fmin(bounds->cores, ceil(cores));
    bounds->bytes = fmin(bounds->bytes, bytes);
}

// Lines are NUMBER:CONTROLLERS:PATH. The groups above a process's own limit it too.
static void apply_groups(ResourceBounds *bounds)
{
    char *text = proc_read("/proc/self/cgroup");
    for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
        strsep(&line, ":");
        const char *controllers = strsep(&line, ":");
        char folder[PATH_MAX];
        if (!line || !text_format(folder, sizeof folder, GROUPS_FOLDER "/%s%s", controllers, line))
            continue;
        do
            apply_group(folder, bounds);
        while (path_up(folder) && text_starts_with(folder, GROUPS_FOLDER));
    }
    free(text);
}

static double positive_variable(const char *name)
{
    double number = proc_field(getenv(name), 0);
    return number > 0 ? number : NAN;
}

// Slurm need not enforce what it has allocated.
static void apply_slurm(ResourceBounds *bounds)
{
    double cores =
        fmin(positive_variable("SLURM_CPUS_ON_NODE"), positive_variable("SLURM_CPUS_PER_TASK"));
    double megabytes = fmin(positive_variable("SLURM_MEM_PER_NODE"),
                            positive_variable("SLURM_MEM_PER_CPU") * cores);
    bounds->cores = fmin(bounds->cores, cores);
    bounds->bytes = fmin(bounds->bytes, megabytes * BYTES_PER_MB);
}

// /proc/cpuinfo gives the clock of the moment, which is low on an idle machine.
static double clock_megahertz(void)
{
    double max = positive_in("/sys/devices/system/cpu/cpu0/cpufreq", "cpuinfo_max_freq", 0);
    return max > 0 ? max / KILOHERTZ_PER_MEGAHERTZ
                   : fmax(proc_labelled("/proc/cpuinfo", "cpu MHz"), 0);
}

ResourceLimits resource_limits_measure(void)
{
    double installed = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    ResourceBounds bounds = {cpu_count(), installed * SHARE_FOR_JOBS};
    apply_groups(&bounds);
    apply_slurm(&bounds);
    return (ResourceLimits){(int)fmax(bounds.cores, 1), floor(bounds.bytes), clock_megahertz()};
}

double available_memory_bytes(void)
{
    return fmin(proc_labelled("/proc/meminfo", "MemAvailable") * BYTES_PER_KB, INFINITY);
}
