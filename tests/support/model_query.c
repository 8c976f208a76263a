/* Random queries, with other steps inside them, held to what the model says they must visit. */
#include "support/model_state.h"

#include <stdlib.h>

typedef struct model_row {
    uint64_t id;
    model_object *object;
    bool owed; /* it has matched ever since the query began */
    bool visited;
} model_row;

typedef struct model_query {
    struct model_query *outer;
    size_t types[3], type_count;
    bool include_inactive;
    model_row *rows; /* every object that may be visited, sorted by id */
    size_t row_count;
} model_query;

static bool matches(const model_query *query, const model_object *object) {
    for (size_t i = 0; i < query->type_count; i++)
        if (!object->values[query->types[i]].present)
            return false;
    return !object->dead && (query->include_inactive || model_active(object));
}

void model_review_queries(model_world *model) {
    for (model_query *query = model->query; query; query = query->outer)
        for (size_t i = 0; i < query->row_count; i++)
            query->rows[i].owed = query->rows[i].owed && matches(query, query->rows[i].object);
}

static int by_id(const void *left, const void *right) {
    uint64_t first = ((const model_row *)left)->id, second = ((const model_row *)right)->id;
    return (first > second) - (first < second);
}

static pf_query_desc invent_query(model_world *model, model_query *query) {
    pf_query_desc desc = {.include_inactive = model_one_in(model, 3)};
    query->include_inactive = desc.include_inactive;
    query->type_count = model_below(model, 4);
    size_t type = model_below(model, MODEL_TYPES);
    for (size_t i = 0; i < query->type_count; i++) {
        query->types[i] = type;
        desc.types[i] = model->types[type].id;
        type = (type + 1 + model_below(model, 3)) % MODEL_TYPES;
    }
    desc.types[query->type_count] = PF_TYPES_END;
    query->rows = model_allocate(model->now.live.count, sizeof *query->rows);
    for (size_t i = 0; i < model->now.live.count; i++) {
        model_object *object = model->now.live.items[i];
        query->rows[query->row_count++] =
            (model_row){object->handle.id, object, matches(query, object), false};
    }
    qsort(query->rows, query->row_count, sizeof *query->rows, by_id);
    return desc;
}

static model_object *visit(model_world *model, const model_query *query, const pf_query *run,
                           size_t index) {
    model_row key = {.id = pf_query_object(run, index).id};
    model_digest_handle(model, (pf_object){key.id});
    model_row *row = bsearch(&key, query->rows, query->row_count, sizeof key, by_id);
    MODEL_REQUIRE(model, row != NULL);
    MODEL_REQUIRE(model, !row->visited);
    MODEL_REQUIRE(model, matches(query, row->object));
    row->visited = true;
    for (size_t i = 0; i < query->type_count; i++)
        if (query->types[i] != MODEL_MARK)
            MODEL_REQUIRE(model, PF_ROW(run, void, i, index) ==
                                     row->object->values[query->types[i]].address);
    return row->object;
}

/* The model has no address for a mark, so it asks the world. */
static bool keeps_row(model_world *model, const model_query *query, const pf_query *run,
                      size_t row, const model_object *object) {
    for (size_t i = 0; !object->dead && i < query->type_count; i++) {
        size_t type = query->types[i];
        const void *address = type == MODEL_MARK
                                  ? pf_get(model->world, object->handle, model->types[type].id)
                                  : object->values[type].address;
        if (!object->values[type].present || address != PF_ROW(run, void, i, row))
            return false;
    }
    return !object->dead;
}

static void visit_run(model_world *model, const model_query *query, const pf_query *run,
                      size_t *edits) {
    model_list objects = {0};
    MODEL_REQUIRE(model, run->count > 0);
    for (size_t row = 0; row < run->count; row++)
        model_append(&objects, visit(model, query, run, row));
    while (*edits > 0 && model_one_in(model, 3)) {
        --*edits;
        model_object *object = objects.items[model_below(model, objects.count)];
        model_step(model, object->dead || model_one_in(model, 2) ? NULL : object);
    }
    for (size_t row = 0; row < objects.count; row++) {
        MODEL_REQUIRE(model, pf_query_alive(run, row) ==
                                 keeps_row(model, query, run, row, objects.items[row]));
        if (!objects.items[row]->dead)
            MODEL_REQUIRE(model, pf_query_object(run, row).id == objects.items[row]->handle.id);
    }
    free(objects.items);
}

void model_run_query(model_world *model) {
    model_query query = {.outer = model->query};
    pf_query_desc desc = invent_query(model, &query);
    size_t edits = model->query_depth < 2 && model_one_in(model, 2) ? 8 : 0;
    bool abandon = model_one_in(model, 10);
    pf_query run;
    if (model_succeeded(model, pf_query_begin(&run, model->world, &desc) == PF_OK)) {
        model->query = &query;
        model->query_depth++;
        while (!(abandon && model_one_in(model, 4)) && pf_query_next(&run))
            visit_run(model, &query, &run, &edits);
        model->query_depth--;
        model->query = query.outer;
        for (size_t i = 0; !abandon && i < query.row_count; i++)
            MODEL_REQUIRE(model, query.rows[i].visited || !query.rows[i].owed);
    }
    free(query.rows);
}
