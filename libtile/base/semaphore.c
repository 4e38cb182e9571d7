#include "base/semaphore.h"

#include <time.h>

void semaphore_init(Semaphore *semaphore, int count)
{
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&semaphore->posted, &attributes);
    pthread_condattr_destroy(&attributes);
    pthread_mutex_init(&semaphore->mutex, NULL);
    semaphore->count = count;
}

void semaphore_post(Semaphore *semaphore)
{
    pthread_mutex_lock(&semaphore->mutex);
    semaphore->count++;
    pthread_cond_signal(&semaphore->posted);
    pthread_mutex_unlock(&semaphore->mutex);
}

bool semaphore_take_within(Semaphore *semaphore, int seconds)
{
    struct timespec deadline;
    clock_gettime(CLOCK_MONOTONIC, &deadline);
    deadline.tv_sec += seconds;
    pthread_mutex_lock(&semaphore->mutex);
    int failure = 0;
    while (semaphore->count == 0 && failure == 0)
        failure = pthread_cond_timedwait(&semaphore->posted, &semaphore->mutex, &deadline);
    bool is_taken = semaphore->count > 0;
    if (is_taken)
        semaphore->count--;
    pthread_mutex_unlock(&semaphore->mutex);
    return is_taken;
}
