#include "unit.h"

#include <limits.h>

#include "policy/scaling_pilot.h"

static const PilotPatience TIMEOUT = {.boot_seconds = 600, .lease_seconds = 60, .idle_seconds = 30};

static void each_pilot_meets_its_fate(void **state)
{
    (void)state;
    static const struct {
        PilotFacts facts;
        PilotFate fate;
    } CASES[] = {
        {{.sighting = SEEN_QUEUED, .launched_seconds = 1e6}, {.state = PILOT_PENDING}},
        {{.sighting = SEEN_QUEUED, .is_dismissed = true}, {PILOT_DRAINING, .deed = DEED_CANCEL}},
        {{.sighting = SEEN_STUCK}, {PILOT_DRAINING, DEED_CANCEL, .fault = FAULT_STUCK}},
        {{.sighting = SEEN_ENDED}, {PILOT_DRAINING, DEED_END, .fault = FAULT_NEVER_JOINED}},
        {{.launched_seconds = 600}, {.state = PILOT_PENDING}},
        {{.launched_seconds = 601}, {PILOT_DRAINING, DEED_END, .fault = FAULT_LATE}},
        {{.is_dismissed = true}, {PILOT_DRAINING, .deed = DEED_END}},
        {{.sighting = SEEN_RUNNING, .is_dismissed = true}, {.state = PILOT_DRAINING}},
        {{.presence = PRESENCE_WORKING, .held_seconds = 29}, {.state = PILOT_WORKING}},
        {{.presence = PRESENCE_WORKING, .held_seconds = 30},
         {PILOT_WORKING, .proves_itself = true}},
        {{.presence = PRESENCE_WORKING, .joined_seconds = 99, .longest_wait_seconds = 1},
         {.state = PILOT_WORKING}},
        {{SEEN_ENDED, .presence = PRESENCE_WORKING},
         {PILOT_DRAINING, DEED_END, .fault = FAULT_DIED}},
        {{SEEN_ENDED, PRESENCE_WORKING, .is_proven = true}, {PILOT_DRAINING, .deed = DEED_END}},
        {{SEEN_RUNNING, PRESENCE_LOST, .silent_seconds = 120}, {.state = PILOT_DRAINING}},
        {{SEEN_RUNNING, PRESENCE_LOST, .silent_seconds = 121},
         {PILOT_DRAINING, DEED_END, .fault = FAULT_DIED}},
        {{SEEN_RUNNING, .presence = PRESENCE_LEFT}, {.state = PILOT_DRAINING}},
        // The jobs came after it had left, or long before.
        {{.presence = PRESENCE_LEFT, .silent_seconds = 50, .longest_wait_seconds = 40},
         {PILOT_DRAINING, .deed = DEED_END}},
        {{.presence = PRESENCE_LEFT, .silent_seconds = 50, .longest_wait_seconds = 110},
         {PILOT_DRAINING, DEED_END, .fault = FAULT_IDLE}},
        {{.presence = PRESENCE_UNFIT, .joined_seconds = 31},
         {PILOT_DRAINING, DEED_DISMISS, .fault = FAULT_UNFIT}},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        PilotFate fate = scaling_fate(&CASES[i].facts, &TIMEOUT), expected = CASES[i].fate;
        if (fate.state != expected.state || fate.deed != expected.deed ||
            fate.fault != expected.fault || fate.proves_itself != expected.proves_itself)
            fail_msg("case %zu: state %d, deed %d, fault %d", i, fate.state, fate.deed, fate.fault);
    }
}

static PilotFacts any_facts(uint64_t *seed)
{
    return (PilotFacts){
        .sighting = (Sighting)random_below(seed, SEEN_ENDED + 1),
        .presence = (Presence)random_below(seed, PRESENCE_COUNT),
        .is_dismissed = random_below(seed, 2),
        .is_proven = random_below(seed, 2),
        .has_ended_job = random_below(seed, 2),
        .launched_seconds = random_between(seed, 0, 1200),
        .joined_seconds = random_between(seed, 0, 60),
        .silent_seconds = random_between(seed, 0, 240),
        .held_seconds = random_between(seed, 0, 60),
        .longest_wait_seconds = random_below(seed, 2) * random_between(seed, 0, 600),
    };
}

static void no_live_worker_is_killed_and_no_pilot_is_left_over(void **state)
{
    (void)state;
    for (uint64_t round = 0, seed = 1; round < 100000; round++) {
        PilotFacts facts = any_facts(&seed);
        PilotFate fate = scaling_fate(&facts, &TIMEOUT);
        bool is_live = facts.presence != PRESENCE_ABSENT && facts.presence < PRESENCE_LEFT;
        if (facts.sighting == SEEN_ENDED)
            assert_int_equal(fate.deed, DEED_END);
        else if (is_live)
            assert_true(fate.deed == DEED_NONE || fate.deed == DEED_DISMISS);
        assert_true(fate.fault == FAULT_NONE || (fate.deed != DEED_NONE && !facts.is_dismissed));
        facts.is_dismissed = true;
        facts.launched_seconds = facts.silent_seconds = 1e6;
        assert_true(is_live || scaling_fate(&facts, &TIMEOUT).deed >= DEED_CANCEL);
    }
}

// Sixteen at first, five more seconds and then twice as long each time, up to ten minutes.
static void pilots_that_always_die_cost_few_submissions_a_day(void **state)
{
    (void)state;
    for (int life = 1; life < 100; life += 7) {
        Probation probation = {0};
        int submitted = 0, pending = 0;
        for (int now = 0, dies_at = 0; now < 24 * 3600; now++) {
            for (; pending > 0 && now >= dies_at; pending--)
                probation_note_fault(&probation, now);
            int allowed = probation_allowance(&probation, now, pending);
            for (; allowed > 0 && pending < 16; allowed--, pending++, submitted++) {
                probation_note_start(&probation, now);
                dies_at = now + life;
            }
        }
        assert_in_range(submitted, 16 + 24 * 5, 16 + 8 + 24 * 6);
    }
}

static void probation_minds_a_clock_put_back_and_ends_after_a_quiet_hour(void **state)
{
    (void)state;
    Probation probation = {0};
    probation_note_fault(&probation, 1000);
    assert_int_equal(probation_allowance(&probation, 1004, 0), 0);
    assert_int_equal(probation_allowance(&probation, 1005, 0), 1);
    assert_int_equal(probation_allowance(&probation, 1005, 1), 0);
    assert_int_equal(probation_allowance(&probation, 900, 0), 1);
    assert_int_equal(probation_allowance(&probation, 4601, 0), INT_MAX);
}

static void the_cloud_gets_only_what_the_batch_system_cannot_start(void **state)
{
    (void)state;
    for (uint64_t round = 0, seed = 1; round < 10000; round++) {
        int pilots = random_below(&seed, 12);
        PilotRoom room = {random_below(&seed, 12) - 2, random_below(&seed, 12),
                          random_below(&seed, 12)};
        PilotShares expected = {0};
        for (int i = 0; i < pilots; i++) {
            bool has_room = expected.batch < room.batch_max;
            if (expected.cloud < room.cloud_max && !(has_room && expected.batch < room.free_pilots))
                expected.cloud++;
            else
                expected.batch += has_room;
        }
        PilotShares shares = scaling_share(pilots, room);
        assert_int_equal(shares.batch, expected.batch);
        assert_int_equal(shares.cloud, expected.cloud);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_pilot_meets_its_fate),
        cmocka_unit_test(no_live_worker_is_killed_and_no_pilot_is_left_over),
        cmocka_unit_test(pilots_that_always_die_cost_few_submissions_a_day),
        cmocka_unit_test(probation_minds_a_clock_put_back_and_ends_after_a_quiet_hour),
        cmocka_unit_test(the_cloud_gets_only_what_the_batch_system_cannot_start),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
