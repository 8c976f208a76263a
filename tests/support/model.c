/* One run of the model: its world, its hooks, the loop of steps, and the check for leaks. */
#include "support/model_state.h"

#include <inttypes.h>
#include <stdlib.h>

void model_fail(const model_world *model, const char *condition, const char *file, int line) {
    ck_abort_msg("%s:%d: %s is false at step %zu (%s) of seed %" PRIu64 ", %s; last error: %s",
                 file, line, condition, model->step, model->operation, model->options.seed,
                 model->options.mix_strategies ? "mixed"
                                               : pf_strategy_name(model->options.strategy),
                 pf_last_error()->message);
    abort();
}

static void relight(const pf_hook_event *event) {
    model_world *model = event->user;
    MODEL_REQUIRE(model, event->component == pf_get(event->world, event->object, event->type));
    ((model_lamp *)event->component)->lit = pf_active_in_hierarchy(event->world, event->object);
}

static void lamp_created(const pf_hook_event *event) {
    ((model_world *)event->user)->hooked_lamps++;
    relight(event);
}

static void lamp_destroyed(const pf_hook_event *event) {
    model_world *model = event->user;
    MODEL_REQUIRE(model, model->hooked_lamps > 0);
    model->hooked_lamps--;
    relight(event);
}

static void lamp_switched(const pf_hook_event *event, bool active) {
    model_world *model = event->user;
    model_lamp *lamp = event->component;
    MODEL_REQUIRE(model, lamp->lit != active);
    lamp->lit = active;
}

static void free_objects(model_list *list) {
    while (list->count > 0)
        model_free(list->items[--list->count]);
}

static void open_model(model_world *model) {
    model->store =
        pf_store_create(&(pf_store_desc){.allocator = test_allocator_use(&model->counts)});
    MODEL_REQUIRE(model, model->store != NULL);
    model_load_content(model);
    model->world = pf_world_create(model->store, &(pf_world_desc){.user = model});
    MODEL_REQUIRE(model, model->world != NULL);
    pf_hooks hooks = {.create = lamp_created,
                      .destroy = lamp_destroyed,
                      .changed = relight,
                      .active_changed = lamp_switched};
    if (model->options.hooks)
        ASSERT_OK(pf_world_set_hooks(model->world, model->types[MODEL_LAMP].id, &hooks));
}

static void close_model(model_world *model) {
    model->operation = "closing";
    pf_world_destroy(model->world);
    pf_store_destroy(model->store);
    MODEL_REQUIRE(model, model->hooked_lamps == 0);
    MODEL_REQUIRE(model, model->counts.blocks == 0);
    for (size_t i = 0; i < MODEL_PREFABS; i++)
        model_collect(&model->live, model->prefabs[i]);
    free_objects(&model->live);
    free(model->live.items);
    free(model->destroyed.items);
    for (size_t i = 0; i < MODEL_GROUPS; i++)
        free(model->groups[i].items);
}

uint64_t model_run(const model_options *options) {
    model_world model = {.options = *options, .random = options->seed, .operation = "opening"};
    open_model(&model);
    for (model.step = 1; model.step <= options->steps; model.step++) {
        model_step(&model, NULL);
        free_objects(&model.destroyed);
        bool last = model.step == options->steps;
        if (last || model.step % options->compare_every == 0)
            model_compare(&model);
        if (last || model.step % 500 == 0)
            model_digest_json(&model);
    }
    close_model(&model);
    return model.digest;
}
