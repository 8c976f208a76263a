/* A fixed world, made with the runtime's public calls alone, so that it can be built for any
 * platform. Its handles depend on chunks, the quarantine and the order of queries. */
#ifndef TESTS_CHECKSUM_SCRIPT_H
#define TESTS_CHECKSUM_SCRIPT_H

#include <prefab/prefab.h>

#include <math.h>
#include <string.h>

#define SCRIPT_CHECKSUM 0xA431FDB7ECE13762U
#define SCRIPT_OBJECTS 700U

/* Over 64 bytes with 64-bit pointers, and under that with 32-bit ones. */
typedef struct Pack {
    pf_list items, friends;
    pf_map prices;
} Pack;

/* The same fields in two orders, and so with different padding. */
typedef struct Loose {
    bool flag;
    double mass;
    int16_t rank;
    pf_string title;
    uint8_t level;
    int64_t score;
    float heat;
    pf_component_ref part;
    pf_any extra;
    pf_string labels[600];
    void *body;
} Loose;

typedef struct Tight {
    void *body;
    pf_string labels[600];
    pf_any extra;
    pf_component_ref part;
    pf_string title;
    int64_t score;
    double mass;
    float heat;
    int16_t rank;
    uint8_t level;
    bool flag;
} Tight;

#define REGISTER_UNIT(store, Struct)                                                              \
    PF_REGISTER_AS(store, "Unit", Struct, NULL, PF_FIELD(Struct, flag, "bool"),                   \
                   PF_FIELD(Struct, mass, "f64"), PF_FIELD(Struct, rank, "i16"),                  \
                   PF_FIELD(Struct, title, "string"), PF_FIELD(Struct, level, "u8"),              \
                   PF_FIELD(Struct, score, "i64"), PF_FIELD(Struct, heat, "f32"),                 \
                   PF_FIELD(Struct, part, "component_ref"), PF_FIELD(Struct, extra, "any"),       \
                   PF_FIELD(Struct, labels, "array<string, 600>"),                                \
                   PF_FIELD(Struct, body, "pointer"))

typedef struct script {
    pf_world *world;
    pf_type unit, pack;
    uint64_t random;
    size_t failures;
    pf_object originals[3], objects[SCRIPT_OBJECTS];
} script;

static uint32_t script_random(script *self, uint32_t limit) {
    self->random = self->random * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(self->random >> 33) % limit;
}

static void script_set(script *self, pf_object object, const char *path, pf_value value) {
    self->failures += pf_field_set(self->world, object, path, value) != PF_OK;
}

static void script_fill(script *self, pf_object object, pf_object other) {
    Pack *pack = pf_add(self->world, object, self->pack);
    self->failures += !pack || !pf_list_append(self->world, &pack->items, pf_text("rope")) ||
                      !pf_list_append(self->world, &pack->friends, pf_ref(other)) ||
                      !pf_map_put(self->world, &pack->prices, pf_text("tea"), pf_float(-1.5));
}

/* One object of a few bytes, two of some KiB, and a tall tree. */
static void script_make_originals(script *self) {
    pf_world *world = self->world;
    pf_object small = self->originals[0] = pf_create(world, "Small", (pf_object){0});
    self->failures += !pf_add(world, small, PF_SPRITE) || !pf_add(world, small, PF_TRANSFORM);
    script_set(self, small, "Sprite.texture", pf_text("a rather long name.png"));

    pf_object large = self->originals[1] = pf_create(world, "Large", (pf_object){0});
    script_fill(self, pf_create(world, "Bag", large), large);
    self->failures += !pf_add(world, large, self->unit);
    script_set(self, large, "Unit.flag", pf_bool(true));
    script_set(self, large, "Unit.mass", pf_float(0.1));
    script_set(self, large, "Unit.rank", pf_int(-300));
    script_set(self, large, "Unit.title", pf_text("Caf\xC3\xA9"));
    script_set(self, large, "Unit.level", pf_uint(200));
    script_set(self, large, "Unit.score", pf_int(-5000000000));
    script_set(self, large, "Unit.heat", pf_float(NAN));
    script_set(self, large, "Unit.extra", pf_bool(true));
    script_set(self, large, "Unit.labels.599", pf_text("last"));
    script_set(self, large, "Unit.part",
               pf_data(PF_COMPONENT_REF, &(pf_component_ref){large, self->unit}));

    pf_object tall = self->originals[2] = pf_create(world, "Tall", (pf_object){0});
    for (int i = 0; i < 150; i++)
        self->failures +=
            !pf_add(world, pf_create(world, "Leaf", tall), i % 3 ? PF_TRANSFORM : PF_COLLIDER);
}

/* Writes the order of a query into the world. */
static void script_number_rows(script *self) {
    int32_t number = 0;
    pf_query query;
    self->failures += pf_query_begin(&query, self->world,
                                     &(pf_query_desc){.types = PF_TYPES(PF_SPRITE)}) != PF_OK;
    while (pf_query_next(&query))
        for (size_t row = 0; row < query.count; row++)
            PF_ROW(&query, pf_sprite, 0, row)->layer = number++;
}

static void script_step(script *self) {
    pf_world *world = self->world;
    pf_object *object = &self->objects[script_random(self, SCRIPT_OBJECTS)];
    pf_object other = self->objects[script_random(self, SCRIPT_OBJECTS)];
    uint32_t choice = script_random(self, 40);
    if (!pf_alive(world, *object))
        *object = pf_clone(world, self->originals[choice ? choice % 2 : 2], NULL);
    else if (choice < 16)
        self->failures += pf_destroy(world, *object) != PF_OK;
    else if (choice < 30 && pf_get(world, *object, self->pack))
        self->failures += pf_remove(world, *object, self->pack) != PF_OK;
    else if (choice < 30)
        script_fill(self, *object, pf_alive(world, other) ? other : *object);
    else if (choice < 32)
        self->failures += pf_group_add(world, choice % 2 ? "red" : "blue", *object) != PF_OK;
    else if (choice == 32)
        self->failures += pf_set_active(world, *object, false) != PF_OK;
    else if (choice == 33)
        (void)pf_attach(world, *object, other, PF_ATTACH_KEEP_LOCAL);
    else if (choice == 34 && pf_get(world, *object, PF_SPRITE))
        self->failures +=
            pf_schedule(world, *object, 0.75F, "Sprite.color.x", pf_float(0.5)) != PF_OK;
}

/* Gives 0 if a call has failed. The other way has other ids and offsets. */
static uint64_t script_run(bool other_way) {
    pf_store *store = pf_store_create(NULL);
    script self = {.unit = other_way ? REGISTER_UNIT(store, Tight) : 0};
    self.pack = PF_REGISTER(store, Pack, PF_FIELD(Pack, items, "list<string>"),
                            PF_FIELD(Pack, friends, "list<ref>"),
                            PF_FIELD(Pack, prices, "map<string, f64>"));
    if (!other_way)
        self.unit = REGISTER_UNIT(store, Loose);
    self.world = pf_world_create(store, NULL);
    script_make_originals(&self);
    for (int frame = 0; frame < 12; frame++) {
        for (int i = 0; i < 500; i++)
            script_step(&self);
        script_number_rows(&self);
        self.failures += pf_world_step(self.world, 0.25F) != PF_OK;
    }
    uint64_t checksum = self.failures ? 0 : pf_world_checksum(self.world);
    pf_world_destroy(self.world);
    pf_store_destroy(store);
    return checksum;
}

#endif
