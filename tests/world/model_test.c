/* Random sequences of operations agree with a naive model, and the strategies with each other. */
#include "support/model.h"
#include "support/suite.h"

#define STEPS 1500

START_TEST(every_strategy_agrees_with_the_model_and_the_reference) {
    model_options options = model_options_for(_i, STEPS);
    options.hooks = _i % 2;
    options.strategy = PF_CLONE_SERIALIZED;
    uint64_t reference = model_run(&options);
    for (int strategy = PF_CLONE_COMPILED; strategy < PF_CLONE_SERIALIZED; strategy++) {
        options.strategy = (pf_strategy)strategy;
        ck_assert_msg(model_run(&options) == reference, "%s differs from serialized",
                      pf_strategy_name(options.strategy));
    }
}
END_TEST

START_TEST(a_small_world_agrees_after_every_step) {
    model_options options = model_options_for(100 + _i, STEPS);
    options.hooks = _i % 2;
    options.mix_strategies = true;
    options.compare_every = 1;
    options.population = 40;
    model_run(&options);
}
END_TEST

START_TEST(failing_allocations_change_nothing) {
    model_options options = model_options_for(200 + _i, STEPS);
    options.hooks = _i % 2;
    options.mix_strategies = true;
    options.failures = true;
    model_run(&options);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, every_strategy_agrees_with_the_model_and_the_reference, 0, 2);
    tcase_add_loop_test(tests, a_small_world_agrees_after_every_step, 0, 2);
    tcase_add_loop_test(tests, failing_allocations_change_nothing, 0, 2);
}
