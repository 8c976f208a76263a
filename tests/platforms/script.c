/* One scripted game, whose files must be the same on every platform. It needs only the runtime.
 *
 *     script play PACK FOLDER    plays, and writes a pack, saves and checksums into FOLDER
 *     script nudge PACK FOLDER   the same, with the last bit of one float changed
 *     script open FROM FOLDER    plays on from the pack and each save that `play` wrote into FROM
 */
#include <inttypes.h>
#include <math.h>
#include <prefab/prefab.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ROUNDS 6
#define FRAMES 20
#define ROOTS 96
#define COUNT(array) ((uint32_t)(sizeof(array) / sizeof *(array)))
#define MUST(condition) must(condition, #condition, __LINE__)
#define OK(call) MUST((call) == PF_OK)

/* Its size and offsets depend on the platform. */
typedef struct Cargo {
    bool sealed;
    void *body;
    double mass;
    pf_string label;
    int64_t worth;
    pf_list route;
    pf_map prices;
    pf_any note;
} Cargo;

typedef struct game {
    pf_world *world;
    pf_type cargo;
    uint64_t random;
    pf_object roots[ROOTS];
} game;

static const char *folder;
static FILE *checksums;

static void must(bool holds, const char *text, int line) {
    if (holds)
        return;
    fprintf(stderr, "script.c:%d: %s: %s\n", line, text, pf_last_error()->message);
    exit(1);
}

static FILE *open_file(const char *in, const char *name, const char *mode) {
    char path[1024];
    snprintf(path, sizeof path, "%s%s%s", in, name[0] ? "/" : "", name);
    FILE *file = fopen(path, mode);
    if (!file) {
        perror(path);
        exit(1);
    }
    return file;
}

static bool write_bytes(void *file, const void *bytes, size_t size) {
    return fwrite(bytes, 1, size, file) == size;
}

/* The bytes last until the next call. */
static const void *read_file(const char *in, const char *name, size_t *size) {
    static char bytes[1 << 22];
    FILE *file = open_file(in, name, "rb");
    *size = fread(bytes, 1, sizeof bytes, file);
    MUST(feof(file) && fclose(file) == 0);
    return bytes;
}

static void save(pf_world *world, const char *name) {
    FILE *file = open_file(folder, name, "wb");
    OK(pf_world_save(world, (pf_sink){write_bytes, file}, NULL));
    MUST(fclose(file) == 0);
}

static void restore(pf_world *world, const char *in, const char *name) {
    size_t size;
    const void *bytes = read_file(in, name, &size);
    pf_restored *restored = pf_world_restore(world, bytes, size, NULL);
    MUST(restored && restored->root_count > 0 && restored->warning_count == 0);
    pf_restored_free(restored);
}

static uint64_t mix(uint64_t hash, const void *bytes, size_t size) {
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const unsigned char *)bytes)[i]) * 0x100000001B3U;
    return hash;
}

/* A world's checksum leaves out what is derived, so global transforms get a hash of their own. */
static void record(pf_world *world, const char *event) {
    uint64_t globals = 0;
    pf_query query;
    OK(pf_world_propagate(world));
    OK(pf_query_begin(&query, world, &(pf_query_desc){.types = PF_TYPES(PF_GLOBAL_MATRIX)}));
    while (pf_query_next(&query))
        for (size_t row = 0; row < query.count; row++) {
            pf_transform global;
            OK(pf_global_transform(world, pf_query_object(&query, row), &global));
            globals = mix(globals, &global, sizeof global);
            globals = mix(globals, PF_ROW(&query, pf_matrix, 0, row), sizeof(pf_matrix));
        }
    fprintf(checksums, "%s: %u objects, checksum %016" PRIx64 ", globals %016" PRIx64 "\n", event,
            (unsigned)pf_world_count(world), pf_world_checksum(world), globals);
}

/* Call it once in a statement: the order of arguments differs between compilers. */
static uint32_t below(game *self, uint32_t limit) {
    self->random = self->random * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(self->random >> 33) % limit;
}

static float fraction(game *self) {
    return (float)below(self, 2000001) / 1e6f - 1;
}

static pf_vec3 vector(game *self, float size) {
    float x = fraction(self), y = fraction(self), z = fraction(self);
    return (pf_vec3){x * size, y * size, z * size};
}

static pf_object spawn(game *self) {
    static const char *const names[] = {"ships/drone",    "ships/ace",      "fighter",
                                        "ships/carrier",  "ships/raider",   "levels/belt",
                                        "weapons/rocket", "world/power_up", "levels/siege"};
    uint32_t which = below(self, COUNT(names));
    pf_vec3 axis = vector(self, 0.5f);
    float w = sqrtf(1 - axis.x * axis.x - axis.y * axis.y - axis.z * axis.z);
    pf_transform at = {vector(self, 30), {axis.x, axis.y, axis.z, w}, {1.25f, 0.9f, -1.1f}};
    pf_argument arguments[] = {
        {.name = "shots", .value = pf_uint(below(self, 300))},
        {.name = "tint", .value = pf_data(PF_VEC4, &(pf_vec4){axis.x, 0.1f, 1e-40f, 1})}};
    pf_spawn_desc desc = {.strategy = (pf_strategy)below(self, 4),
                          .transforms = &at,
                          .arguments = arguments,
                          .argument_count = which == 0 ? COUNT(arguments) : 0};
    pf_object root = pf_instantiate(self->world, names[which], &desc);
    MUST(root.id != 0);
    return root;
}

static void load_cargo(game *self, pf_object object, pf_object other) {
    static const double numbers[] = {0.1, -0.0, 5e-324, 1e308, INFINITY, NAN, 16777217, 1.5};
    pf_world *world = self->world;
    Cargo *cargo = pf_add(world, object, self->cargo);
    MUST(cargo != NULL);
    cargo->sealed = !cargo->sealed;
    cargo->body = cargo;
    cargo->mass = numbers[below(self, COUNT(numbers))];
    cargo->worth = INT64_MIN + below(self, 1000);
    char key[32];
    snprintf(key, sizeof key, "th\xC3\xA9 %" PRIu32, below(self, 40));
    OK(pf_string_set(world, &cargo->label, key));
    MUST(pf_list_insert(world, &cargo->route, 0, pf_ref(other)) != NULL);
    if (pf_map_remove(world, &cargo->prices, pf_text(key)) != PF_OK)
        MUST(pf_map_put(world, &cargo->prices, pf_text(key), pf_float(fraction(self))) != NULL);
    pf_list *note = pf_any_set_list(world, &cargo->note);
    MUST(pf_list_append(world, note, pf_uint(UINT64_MAX)) &&
         pf_list_append(world, note, pf_float(cargo->mass)) &&
         pf_list_append(world, note, pf_ref(object)));
}

/* What a ship leaves behind is in shared data. */
static void burst(game *self, pf_object ship) {
    typedef struct Blast {
        pf_string debris;
        uint16_t pieces;
    } Blast;
    pf_world *world = self->world;
    const pf_string *name = pf_field(world, ship, "Explosive.blast", NULL);
    if (name) {
        const Blast *blast = pf_shared(world, pf_string_text(*name),
                                       pf_store_find_type(pf_world_store(world), "Blast"));
        MUST(blast != NULL);
        OK(pf_spawn(world, pf_string_text(blast->debris), blast->pieces, NULL, NULL));
    }
    OK(pf_destroy(world, ship));
}

static void act(game *self) {
    pf_world *world = self->world;
    pf_object *root = &self->roots[below(self, ROOTS)], other = self->roots[below(self, ROOTS)];
    if (!pf_alive(world, *root) || !pf_alive(world, other)) {
        if (!pf_alive(world, *root))
            *root = spawn(self);
        return;
    }
    pf_object child = pf_first_child(world, *root), part = child.id ? child : *root;
    pf_vec3 push = vector(self, 9);
    switch (below(self, 11)) {
    case 0:
        burst(self, *root);
        break;
    case 1:
        *root = pf_clone(world, other, &(pf_spawn_desc){.strategy = (pf_strategy)below(self, 4)});
        MUST(root->id != 0);
        break;
    case 2:
        OK(pf_set(world, part, PF_MOTION, &(pf_motion){push, {0, -9.81f, 0}, fabsf(push.x)}));
        break;
    case 3: {
        pf_status status = pf_attach(world, part, other, PF_ATTACH_KEEP_GLOBAL);
        MUST(status == PF_OK || status == PF_ERROR_CYCLE);
        break;
    }
    case 4:
        OK(pf_detach(world, part, PF_ATTACH_KEEP_GLOBAL));
        break;
    case 5:
        MUST(pf_add(world, part, PF_SPRITE) != NULL);
        OK(pf_schedule(world, part, fabsf(push.x) / 7, "Sprite.color.y", pf_float(push.y)));
        break;
    case 6:
        OK(pf_group_add(world, push.x < 0 ? "red" : "blue", part));
        OK(pf_set_active(world, part, push.y < 5));
        break;
    case 7:
        OK(pf_rename(world, part, "\xE8\x88\xB9/1"));
        if (pf_get(world, part, PF_COLLIDER))
            OK(pf_remove(world, part, PF_COLLIDER));
        break;
    case 8:
        if (pf_field(world, *root, "Hull", NULL))
            OK(pf_field_set(world, *root, "Hull.resist.ion", pf_float(push.z)));
        else
            OK(pf_destroy(world, part));
        break;
    default:
        load_cargo(self, part, other);
    }
}

static void play_round(game *self) {
    for (int frame = 0; frame < FRAMES; frame++) {
        for (int i = 0; i < 12; i++)
            act(self);
        OK(pf_world_step(self->world, 1.0f / 60));
    }
}

static game begin(const char *in, const char *pack) {
    pf_store *store = pf_store_create(NULL);
    game self = {.random = 1};
    self.cargo = PF_REGISTER(
        store, Cargo, PF_FIELD(Cargo, sealed, "bool"), PF_FIELD(Cargo, body, "pointer"),
        PF_FIELD(Cargo, mass, "f64"), PF_FIELD(Cargo, label, "string"),
        PF_FIELD(Cargo, worth, "i64"), PF_FIELD(Cargo, route, "list<ref>"),
        PF_FIELD(Cargo, prices, "map<string, f32>"), PF_FIELD(Cargo, note, "any"));
    size_t size;
    const void *bytes = read_file(in, pack, &size);
    OK(pf_store_load_pack(store, bytes, size));
    self.world = pf_world_create(store, NULL);
    MUST(self.cargo && self.world);
    pf_store_destroy(store);
    return self;
}

static void play_on_from(const char *in, const char *name) {
    char later[64];
    game self = begin(in, "store.pfpack");
    restore(self.world, in, name);
    record(self.world, name);
    pf_world_roots(self.world, self.roots, ROOTS);
    play_round(&self);
    snprintf(later, sizeof later, "after-%s", name);
    record(self.world, later);
    save(self.world, later);
    pf_world_destroy(self.world);
}

static const char *save_name(int round) {
    static char name[32];
    snprintf(name, sizeof name, "%d.pfsave", round);
    return name;
}

static void play(const char *pack, bool nudged) {
    game self = begin(pack, "");
    FILE *file = open_file(folder, "store.pfpack", "wb");
    OK(pf_store_write_pack(pf_world_store(self.world), (pf_sink){write_bytes, file}, NULL));
    MUST(fclose(file) == 0);
    pf_transform at = {.position.z = nudged ? nextafterf(1, 2) : 1};
    OK(pf_spawn(self.world, "world/asteroid", 1, NULL, &(pf_spawn_desc){.transforms = &at}));

    pf_snapshot *snapshot = pf_snapshot_create(self.world);
    for (int round = 0; round < ROUNDS; round++) {
        game before = self;
        OK(pf_snapshot_take(snapshot));
        play_round(&self);
        uint64_t first_time = pf_world_checksum(self.world);
        OK(pf_snapshot_restore(snapshot));
        record(self.world, "rolled back");
        self = before;
        play_round(&self);
        MUST(first_time != 0 && pf_world_checksum(self.world) == first_time);
        record(self.world, "played");
        save(self.world, save_name(round));
    }
    pf_snapshot_destroy(snapshot);
    pf_world_destroy(self.world);
}

int main(int argc, char **argv) {
    MUST(argc == 4);
    folder = argv[3];
    checksums = open_file(folder, "checksums.txt", "wb");
    if (strcmp(argv[1], "open") == 0)
        for (int round = 0; round < ROUNDS; round++)
            play_on_from(argv[2], save_name(round));
    else
        play(argv[2], strcmp(argv[1], "nudge") == 0);
    return fclose(checksums) != 0;
}
