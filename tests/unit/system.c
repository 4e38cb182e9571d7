// What stands in for calls that an old C library or kernel lacks.
#include "unit.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/descriptors.h"
#include "base/semaphore.h"
#include "old_kernel.h"

// There are more than one listing of /proc/self/fd holds.
enum { FIRST_CLOSED = 10, DESCRIPTOR_COUNT = 500, LONG_WAIT_SECONDS = 600 };

static bool only_the_first_stay_open(void)
{
    int model = open("/dev/null", O_RDONLY);
    for (int i = 0; i < DESCRIPTOR_COUNT; i++)
        if (dup2(model, i) != i)
            return false;
    descriptors_close_from(FIRST_CLOSED);
    for (int i = 0; i < DESCRIPTOR_COUNT; i++)
        if ((fcntl(i, F_GETFD) >= 0) != (i < FIRST_CLOSED))
            return false;
    return true;
}

static void descriptors_are_closed_on_new_and_old_kernels(void **state)
{
    (void)state;
    for (int is_old = 0; is_old <= 1; is_old++) {
        pid_t child = fork();
        if (child == 0)
            _exit(!((!is_old || hide_newer_system_calls()) && only_the_first_stay_open()));
        int status = -1;
        assert_int_equal(waitpid(child, &status, 0), child);
        assert_int_equal(status, 0);
    }
}

static void *post(void *semaphore)
{
    semaphore_post(semaphore);
    return NULL;
}

static void a_semaphore_gives_what_was_posted_and_no_more(void **state)
{
    (void)state;
    Semaphore semaphore;
    semaphore_init(&semaphore, 1);
    assert_true(semaphore_take_within(&semaphore, 0));
    assert_false(semaphore_take_within(&semaphore, 0));
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, post, &semaphore), 0);
    assert_true(semaphore_take_within(&semaphore, LONG_WAIT_SECONDS));
    pthread_join(thread, NULL);
    assert_false(semaphore_take_within(&semaphore, 0));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(descriptors_are_closed_on_new_and_old_kernels),
        cmocka_unit_test(a_semaphore_gives_what_was_posted_and_no_more),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
