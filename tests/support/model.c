/* One run of the model: its world, the loop of steps, and the check for leaks. */
#include "support/model_state.h"

#include <inttypes.h>
#include <stdlib.h>

void model_fail(const model_world *model, const char *condition, const char *file, int line) {
    ck_abort_msg("%s:%d: %s is false at step %zu (%s) of seed %" PRIu64 ", %s; last error: %s",
                 file, line, condition, model->now.step, model->operation, model->options.seed,
                 model->options.mix_strategies ? "mixed"
                                               : pf_strategy_name(model->options.strategy),
                 pf_last_error()->message);
    abort();
}

static uint64_t setting(const char *name, uint64_t otherwise) {
    const char *text = getenv(name);
    return text ? strtoull(text, NULL, 10) : otherwise;
}

model_options model_options_for(int seed, size_t steps) {
    return (model_options){.seed = setting("PREFAB_MODEL_SEED", 1) * 1000 + (uint64_t)seed,
                           .steps = (size_t)setting("PREFAB_MODEL_STEPS", steps),
                           .compare_every = 25,
                           .population = 400};
}

static void open_model(model_world *model) {
    model->store =
        pf_store_create(&(pf_store_desc){.allocator = test_allocator_use(&model->counts)});
    MODEL_REQUIRE(model, model->store != NULL);
    model_load_content(model);
    model_open_host(model, model->hosts,
                    pf_world_create(model->store, &(pf_world_desc){.user = model->hosts}));
}

static void close_model(model_world *model) {
    model->operation = "closing";
    model_close_host(&model->hosts[0]);
    model_close_host(&model->hosts[1]);
    pf_store_destroy(model->store);
    folder_destroy(&model->folder);
    MODEL_REQUIRE(model, model->counts.blocks == 0);
    for (size_t i = 0; i < MODEL_PREFABS; i++)
        model_collect(&model->now.live, model->prefabs[i]);
    model_free_course(&model->now);
    free(model->destroyed.items);
}

static void play_next_step(model_world *model) {
    const model_options *options = &model->options;
    size_t step = ++model->now.step;
    if (options->reload_every && step % options->reload_every == 0)
        model_reload(model);
    model_step(model, NULL);
    model_free_objects(&model->destroyed);
    bool last = step == options->steps, thorough = last || step % options->compare_every == 0;
    if (thorough)
        model_compare(model);
    if (last || step % 500 == 0)
        model_digest_json(model);
    if (!options->trace)
        return;
    model_digest_state(model, thorough);
    if (options->rollbacks)
        MODEL_REQUIRE(model, model->now.digest == options->trace[step - 1]);
    else
        options->trace[step - 1] = model->now.digest;
}

uint64_t model_run(const model_options *options) {
    model_world model = {.options = *options, .now.random = options->seed, .operation = "opening"};
    open_model(&model);
    model_ring *ring = options->rollbacks ? model_ring_create(&model) : NULL;
    while (model.now.step < options->steps) {
        if (ring)
            model_wander(ring);
        play_next_step(&model);
    }
    if (ring)
        model_ring_destroy(ring);
    close_model(&model);
    return model.now.digest;
}
