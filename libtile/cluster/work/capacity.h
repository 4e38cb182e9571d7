// What a worker may use of its machine.
#ifndef CLUSTER_WORK_CAPACITY_H
#define CLUSTER_WORK_CAPACITY_H

typedef struct {
    int cores;
    double memory_bytes; // for jobs
    double megahertz;    // 0 if the kernel does not tell
} Capacity;

// The least of the hardware, the CPU affinity, the control groups and a Slurm allocation.
Capacity capacity_measure(void);

// What programs could take now without swapping; infinite if the kernel does not tell.
double capacity_available_bytes(void);

#endif
