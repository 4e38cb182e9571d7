// The rules that judge a node bad or slow.
#include "unit.h"

#include "policy/health.h"

static void a_node_is_judged_by_its_last_results(void **state)
{
    (void)state;
    Policy policy = policy_defaults();
    assert_false(health_is_bad(&policy, ""));
    assert_false(health_is_bad(&policy, "1111"));
    assert_true(health_is_bad(&policy, "11111"));
    assert_true(health_is_bad(&policy, "1010101010"));
    assert_false(health_is_bad(&policy, "10101010100"));
    policy.health_errors = 0;
    assert_false(health_is_bad(&policy, "000"));
    policy.health_errors = 0.07;
    policy.health_results = 100;
    assert_true(health_is_bad(&policy, "1111111"));
}

static void a_node_that_decays_is_caught_and_tested_ever_less_often(void **state)
{
    (void)state;
    Policy policy = policy_defaults();
    assert_false(health_is_slow(&policy, 0.01, 0));
    double speed = 1, record = health_recorded_speed(speed, 0);
    while (speed > 0.01 && !health_is_slow(&policy, speed, record)) {
        record = health_recorded_speed(speed, record);
        speed *= 0.9;
    }
    assert_true(speed > 0.2 && speed < 0.4);
    assert_near(health_retest_seconds(60, 0), 60);
    assert_near(health_retest_seconds(60, 2), 240);
    assert_near(health_retest_seconds(60, 1000), 960);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_node_is_judged_by_its_last_results),
        cmocka_unit_test(a_node_that_decays_is_caught_and_tested_ever_less_often),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
