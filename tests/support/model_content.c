/* The model's component types, and random prefabs on both sides of the storage's thresholds. */
#include "support/growing_text.h"
#include "support/model_state.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct Tether {
    float number;
    pf_string text;
    pf_object target;
    pf_list list;
} Tether;

typedef struct Web {
    float number;
    pf_string text;
    pf_object target, kept, passing;
    pf_list list;
    pf_map map;
    pf_any extra;
} Web;

typedef struct Slab {
    float filling[40];
    float number;
    pf_string text, note;
    pf_object target;
} Slab;

static model_type describe(const model_world *model, pf_type id, size_t number) {
    MODEL_REQUIRE(model, id != 0);
    model_type type = {.name = pf_store_type_name(model->store, id), .id = id, .number = number};
    type.text = type.target = type.kept = type.passing = type.list = type.map = MODEL_ABSENT;
    return type;
}

static void register_types(model_world *model) {
    pf_store *store = model->store;
    model_type *types = model->types;
    types[MODEL_TRANSFORM] = describe(model, PF_TRANSFORM, offsetof(pf_transform, position));
    types[MODEL_MOTION] = describe(model, PF_MOTION, offsetof(pf_motion, velocity));
    types[MODEL_SPRITE] = describe(model, PF_SPRITE, offsetof(pf_sprite, color));
    types[MODEL_SPRITE].default_number = 1;
    types[MODEL_SPRITE].text = offsetof(pf_sprite, texture);

    pf_type id = PF_REGISTER(store, Slab, PF_FIELD(Slab, filling, "array<f32, 40>"),
                             PF_FIELD(Slab, number, "f32"), PF_FIELD(Slab, text, "string"),
                             PF_FIELD(Slab, note, "string"), PF_FIELD(Slab, target, "ref"));
    types[MODEL_SLAB] = describe(model, id, offsetof(Slab, number));
    types[MODEL_SLAB].text = offsetof(Slab, text);
    types[MODEL_SLAB].target = offsetof(Slab, target);

    id = PF_REGISTER_AS(store, "Lamp", model_lamp, NULL, PF_FIELD(model_lamp, number, "f32"),
                        PF_FIELD_WITH(model_lamp, lit, "bool", PF_FIELD_TRANSIENT));
    types[MODEL_LAMP] = describe(model, id, offsetof(model_lamp, number));

    id = PF_REGISTER(store, Tether, PF_FIELD(Tether, number, "f32"),
                     PF_FIELD(Tether, text, "string"), PF_FIELD(Tether, target, "ref"),
                     PF_FIELD(Tether, list, "list<ref>"));
    types[MODEL_TETHER] = describe(model, id, offsetof(Tether, number));
    types[MODEL_TETHER].text = offsetof(Tether, text);
    types[MODEL_TETHER].target = offsetof(Tether, target);
    types[MODEL_TETHER].list = offsetof(Tether, list);

    id = PF_REGISTER(store, Web, PF_FIELD(Web, number, "f32"), PF_FIELD(Web, text, "string"),
                     PF_FIELD(Web, target, "ref"), PF_FIELD_WITH(Web, kept, "ref", PF_FIELD_KEEP),
                     PF_FIELD_WITH(Web, passing, "ref", PF_FIELD_TRANSIENT),
                     PF_FIELD(Web, list, "list<ref>"), PF_FIELD(Web, map, "map<ref, i32>"),
                     PF_FIELD(Web, extra, "any"));
    types[MODEL_WEB] = describe(model, id, offsetof(Web, number));
    types[MODEL_WEB].text = offsetof(Web, text);
    types[MODEL_WEB].target = offsetof(Web, target);
    types[MODEL_WEB].kept = offsetof(Web, kept);
    types[MODEL_WEB].passing = offsetof(Web, passing);
    types[MODEL_WEB].list = offsetof(Web, list);
    types[MODEL_WEB].map = offsetof(Web, map);

    id = pf_store_register_struct(store, &(pf_struct_desc){.name = "Mark", .alignment = 1});
    types[MODEL_MARK] = describe(model, id, MODEL_ABSENT);
}

static void invent_value(model_world *model, const model_type *type, model_value *value,
                         size_t objects) {
    value->present = true;
    if (type->number != MODEL_ABSENT)
        value->number = (float)model_below(model, 100);
    if (type->text != MODEL_ABSENT && !model_one_in(model, 4))
        snprintf(value->text, sizeof value->text, "stored%zu", model_below(model, 100));
    if (type->target != MODEL_ABSENT)
        value->target.id = model_below(model, objects + 1);
    if (type->list != MODEL_ABSENT)
        value->list_count = model_below(model, 5);
    for (size_t i = 0; i < value->list_count; i++)
        value->list[i].id = model_below(model, objects + 1);
    if (type->map != MODEL_ABSENT)
        value->key_count = model_below(model, objects < MODEL_ELEMENTS ? objects + 1 : 12);
    size_t first = model_below(model, objects);
    for (size_t i = 0; i < value->key_count; i++) {
        value->keys[i].id = 1 + (first + i) % objects;
        value->scores[i] = (int32_t)model_below(model, 100);
    }
}

typedef struct prefab_plan {
    size_t objects;
    size_t type_limit; /* a low one leaves out containers and transient fields */
    bool flat;         /* nearly every object is a child of the root */
} prefab_plan;

static model_object *invent_prefab(model_world *model, prefab_plan plan) {
    model_object *root = NULL;
    model_list all = {0};
    for (size_t i = 0; i < plan.objects; i++) {
        model_object *object = model_allocate(0, sizeof *object);
        object->handle.id = i + 1;
        object->home.id = 1;
        object->id = i;
        object->active = i == 0 || !model_one_in(model, 12);
        if (i == 0 || !model_one_in(model, 5))
            snprintf(object->name, sizeof object->name, "part%zu", model_below(model, 30));
        for (size_t type = 0; type < plan.type_limit; type++)
            if (model_one_in(model, plan.objects < 4 ? 2 : 3))
                invent_value(model, &model->types[type], &object->values[type], plan.objects);
        if (!root)
            root = object;
        else if (plan.flat && !model_one_in(model, 12))
            model_move(object, root, NULL);
        else
            model_move(object, all.items[model_below(model, i)], NULL);
        model_append(&all, object);
    }
    free(all.items);
    return root;
}

static void write_reference(growing_text *file, pf_object reference) {
    if (reference.id)
        text_print(file, "$n%zu", (size_t)reference.id - 1);
    else
        text_print(file, "null");
}

static void write_value(growing_text *file, const model_type *type, const model_value *value,
                        size_t edition) {
    int number = (int)value->number;
    text_print(file, "%s: {", type->name);
    if (type->id == PF_TRANSFORM)
        text_print(file, "position: [%d, 0, 0]", number);
    else if (type->id == PF_MOTION)
        text_print(file, "velocity: [%d, 0, 0]", number);
    else if (type->id == PF_SPRITE)
        text_print(file, "color: [%d, 1, 1, 1], texture: '%s', layer: %zu", number, value->text,
                   edition);
    else if (type->number != MODEL_ABSENT)
        text_print(file, "number: %d", number);
    if (type->target != MODEL_ABSENT) {
        text_print(file, ", text: '%s', target: ", value->text);
        write_reference(file, value->target);
    }
    if (type->list != MODEL_ABSENT) {
        text_print(file, ", list: [");
        for (size_t i = 0; i < value->list_count; i++) {
            write_reference(file, value->list[i]);
            text_print(file, ", ");
        }
        text_print(file, "]");
    }
    if (type->map != MODEL_ABSENT) {
        text_print(file, ", map: {");
        for (size_t i = 0; i < value->key_count; i++) {
            write_reference(file, value->keys[i]);
            text_print(file, ": %d, ", value->scores[i]);
        }
        text_print(file, "}");
    }
    text_print(file, "}, ");
}

static void write_object(growing_text *file, const model_world *model,
                         const model_object *object) {
    text_print(file, "{id: n%zu, name: '%s', active: %s, components: {", object->id, object->name,
               object->active ? "true" : "false");
    for (size_t type = 0; type < MODEL_TYPES; type++)
        if (object->values[type].present)
            write_value(file, &model->types[type], &object->values[type], model->edition);
    /* So every other edition changes the structure, and the rest only values. */
    if (model->edition >= 2 && (object->id + model->edition / 2) % 3 == 0)
        text_print(file, "Collider: {points: [[%zu, 1]]}", model->edition);
    text_print(file, "}, children: [\n");
    for (size_t i = 0; i < object->children.count; i++) {
        write_object(file, model, object->children.items[i]);
        text_print(file, ",\n");
    }
    text_print(file, "]}");
}

static void load_prefabs(model_world *model) {
    for (size_t i = 0; i < MODEL_PREFABS; i++) {
        char name[32];
        growing_text text = {0};
        write_object(&text, model, model->prefabs[i]);
        snprintf(name, sizeof name, "p%zu.prefab.yaml", i);
        folder_write(&model->folder, name, text.data);
        free(text.data);
    }
    MODEL_REQUIRE(model, pf_store_load(model->store, model->folder.path) == PF_OK);
}

void model_reload(model_world *model) {
    model->edition++;
    load_prefabs(model);
}

void model_load_content(model_world *model) {
    static const prefab_plan plans[MODEL_PREFABS] = {
        {1, MODEL_LAMP, false},   {1, MODEL_TYPES, false},  {3, MODEL_LAMP, false},
        {7, MODEL_TYPES, false},  {64, MODEL_TYPES, false}, {65, MODEL_TYPES, false},
        {150, MODEL_TYPES, true}, {90, MODEL_LAMP, true}};
    register_types(model);
    model->folder = folder_create();
    for (size_t i = 0; i < MODEL_PREFABS; i++)
        model->prefabs[i] = invent_prefab(model, plans[i]);
    load_prefabs(model);
    for (size_t i = 0; i < MODEL_PREFABS; i++) {
        char name[32];
        snprintf(name, sizeof name, "p%zu", i);
        model->prefabs[i]->prefab = pf_store_find_prefab(model->store, name);
    }
}
