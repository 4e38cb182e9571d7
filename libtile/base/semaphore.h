// A semaphore whose waits are not disturbed by changes of the date. glibc has sem_clockwait only
// since 2.30.
#ifndef BASE_SEMAPHORE_H
#define BASE_SEMAPHORE_H

#include <pthread.h>
#include <stdbool.h>

// It holds no resource, so nothing releases it.
typedef struct {
    pthread_mutex_t mutex;
    pthread_cond_t posted;
    int count;
} Semaphore;

void semaphore_init(Semaphore *semaphore, int count);
void semaphore_post(Semaphore *semaphore);

// Takes one from the count. Returns false if there was none to take within that time.
bool semaphore_take_within(Semaphore *semaphore, int seconds);

#endif
