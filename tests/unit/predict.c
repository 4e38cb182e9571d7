// The prediction of run times, and its correction by past errors.
#include "unit.h"

#include "policy/predict.h"

static void run_time_follows_each_speed_and_the_past_error(void **state)
{
    (void)state;
    Policy policy = policy_defaults();
    NodeSpeeds speeds = {.cpu = 2, .memory = 0.5, .disk = 0.25};
    assert_near(predict_seconds(&policy, &speeds, 100), 40 + 20 + 40);
    assert_near(predict_seconds(&policy, &(NodeSpeeds){0}, 100), 100);
    assert_true(predict_correction(&policy, &speeds, 100, 1e9) < 1.5);
    assert_near(predict_correction(&policy, &speeds, 0, 100), 1);
    for (int job = 0; job < 100; job++)
        speeds.correction = predict_correction(&policy, &speeds, 100, 300);
    assert_near(predict_seconds(&policy, &speeds, 10), 30);
}

static void corrections_do_not_drift_over_many_orders(void **state)
{
    (void)state;
    Policy policy = policy_defaults();
    uint64_t seed = 4;
    NodeSpeeds nodes[] = {{.cpu = 2}, {.cpu = 2}};
    double rate = 1;
    for (int order = 0; order < 200; order++) {
        double sum = 0;
        for (int job = 0; job < 50; job++) {
            NodeSpeeds *node = &nodes[job % 2];
            double seconds = (job % 2 ? 3 : 1) * random_between(&seed, 0.5, 1.5);
            sum += predict_reference_seconds(&policy, node, seconds);
            node->correction = predict_correction(&policy, node, rate, seconds);
            rate = sum / (job + 1);
        }
    }
    assert_in_range(100 * nodes[0].correction, 35, 65);
    assert_in_range(100 * nodes[1].correction, 105, 195);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(run_time_follows_each_speed_and_the_past_error),
        cmocka_unit_test(corrections_do_not_drift_over_many_orders),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
