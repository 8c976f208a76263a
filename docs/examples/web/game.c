/* Ships that fire, in a browser. main.js calls what is exported here, and draws what it is told.
 */
#include <math.h>
#include <prefab/prefab.h>
#include <stdlib.h>

#define EXPORT(name) __attribute__((export_name(#name))) name

/* A polygon if it has points, and otherwise a circle. */
__attribute__((import_module("page"), import_name("draw_shape"))) void
draw_shape(const pf_matrix *matrix, const pf_vec4 *color, float radius, const pf_vec2 *points,
           size_t point_count);

bool EXPORT(start)(const void *pack, size_t size);
bool EXPORT(spawn)(const char *name, float x, float y);
bool EXPORT(step)(float seconds);
size_t EXPORT(draw)(void);
const char *EXPORT(last_error)(void);
void *EXPORT(allocate)(size_t size);
void EXPORT(release)(void *block);

#define DEGREE (3.14159265f / 180)
#define FARTHEST 40

static pf_store *store;
static pf_world *world;
static float now;

bool start(const void *pack, size_t size) {
    store = pf_store_create(NULL);
    if (store && pf_store_load_pack(store, pack, size) == PF_OK)
        world = pf_world_create(store, NULL);
    return world != NULL;
}

static pf_object place(const char *name, float x, float y) {
    pf_transform at = {.position = {x, y, 0}};
    return pf_instantiate(world, name, &(pf_spawn_desc){.transforms = &at});
}

bool spawn(const char *name, float x, float y) {
    return place(name, x, y).id != 0;
}

/* The pack declares these types, so their fields are read by path. */
static float number(pf_object object, const char *path) {
    double value = 0;
    pf_field_get(world, object, path, PF_F64, &value);
    return (float)value;
}

static bool fire_if_due(pf_object gun, const pf_matrix *at, float seconds) {
    float reload = number(gun, "Gun.reload_seconds");
    if (floorf(now / reload) == floorf((now + seconds) / reload))
        return true;
    const pf_string *shot = pf_field(world, gun, "Gun.shot", NULL);
    int shots = (int)number(gun, "Spread.shots");
    float turned = now * number(gun, "Spin.degrees_per_second");
    for (int i = 0; i < shots; i++) {
        pf_object bullet = place(pf_string_text(*shot), at->m[12], at->m[13]);
        if (!bullet.id)
            return false;
        pf_motion *motion = pf_get(world, bullet, PF_MOTION);
        float angle = (turned + 360 * (float)i / (float)shots) * DEGREE;
        float speed = motion->velocity.y;
        motion->velocity = (pf_vec3){speed * cosf(angle), speed * sinf(angle), 0};
    }
    return true;
}

bool step(float seconds) {
    pf_query query;
    pf_type spread = pf_store_find_type(store, "Spread");
    pf_query_begin(&query, world, &(pf_query_desc){.types = PF_TYPES(PF_GLOBAL_MATRIX, spread)});
    while (pf_query_next(&query))
        for (size_t row = 0; row < query.count; row++)
            if (!fire_if_due(pf_query_object(&query, row), PF_ROW(&query, pf_matrix, 0, row),
                             seconds))
                return false;
    now += seconds;

    pf_query_begin(&query, world, &(pf_query_desc){.types = PF_TYPES(PF_TRANSFORM, PF_MOTION)});
    while (pf_query_next(&query))
        for (size_t row = 0; row < query.count; row++) {
            pf_vec3 at = PF_ROW(&query, pf_transform, 0, row)->position;
            if (hypotf(at.x, at.y) > FARTHEST)
                pf_destroy(world, pf_query_object(&query, row));
        }
    return pf_world_step(world, seconds) == PF_OK && pf_world_propagate(world) == PF_OK;
}

/* Draws each Collider in its Sprite's colour, and gives the number of objects. */
size_t draw(void) {
    pf_query query;
    pf_query_begin(&query, world,
                   &(pf_query_desc){.types = PF_TYPES(PF_GLOBAL_MATRIX, PF_SPRITE, PF_COLLIDER)});
    while (pf_query_next(&query))
        for (size_t row = 0; row < query.count; row++) {
            const pf_collider *shape = PF_ROW(&query, pf_collider, 2, row);
            float x = shape->size.x / 2, y = shape->size.y / 2;
            pf_vec2 corners[] = {{x, y}, {-x, y}, {-x, -y}, {x, -y}};
            bool box = shape->shape == PF_SHAPE_BOX;
            draw_shape(PF_ROW(&query, pf_matrix, 0, row),
                       &PF_ROW(&query, pf_sprite, 1, row)->color, shape->radius,
                       box ? corners : pf_list_items(&shape->points, PF_VEC2),
                       box ? 4 : pf_list_count(&shape->points));
        }
    return pf_world_count(world);
}

const char *last_error(void) {
    return pf_last_error()->message;
}

void *allocate(size_t size) {
    return malloc(size);
}

void release(void *block) {
    free(block);
}
