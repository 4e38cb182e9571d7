#!/bin/sh
# The job that `tilescale --backend slurm` submits. Its arguments are tilework's command line.
# For a site that needs more, such as modules, change a copy and name it with --script.

# The worker takes no job that would outlast this one.
end=$(SLURM_TIME_FORMAT=%s squeue --noheader --jobs="$SLURM_JOB_ID" --format='%l %e')
case $end in
[0-9]*' '[0-9]*) set -- "$@" --time-limit=$((${end#* } - $(date +%s))) ;;
esac

# With exec, Slurm's signals reach the worker, which then drains.
exec "$@" --name="$SLURMD_NODENAME"
