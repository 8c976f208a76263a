/* Tuning a live object, asking where the value came from, and writing it back to that file. */
#include "example.h"

#include <unistd.h>

static void save(const char *path, const char *text) {
    FILE *file = fopen(path, "w");
    if (!file || fputs(text, file) < 0 || fclose(file) != 0) {
        perror(path);
        exit(1);
    }
}

static void show(const char *path) {
    char text[256] = "";
    FILE *file = fopen(path, "r");
    if (!file || fread(text, 1, sizeof text - 1, file) == 0 || fclose(file) != 0) {
        perror(path);
        exit(1);
    }
    printf("%s", text);
}

int main(void) {
    char folder[] = "/tmp/prefab-apply-XXXXXX";
    if (!mkdtemp(folder) || chdir(folder) != 0) {
        perror(folder);
        return 1;
    }
    save("ship.prefab.yaml", "# Every ship.\n"
                             "components:\n"
                             "  Motion:\n"
                             "    drag: 1.0   # ask before changing\n");
    save("scout.prefab.yaml", "prefab: ship\n");
    pf_store *store = pf_store_create(NULL);
    require(store);
    check(pf_store_load(store, "."));
    pf_world *world = create_world(store);
    pf_object scout = spawn(world, "scout");
    check(pf_field_set(world, scout, "Motion.drag", pf_float(0.25F)));

    pf_differences *differences = pf_differences_of(world, scout);
    require(differences);
    const pf_difference *drag = &differences->items[0];
    pf_origin origin;
    check(pf_blueprint_origin(differences->blueprint, drag->original, drag->field, &origin));
    printf("%s is from line %d of the %s '%s'\n", drag->field, origin.line,
           pf_origin_kind_name(origin.kind), pf_prefab_name(origin.prefab));
    check(pf_apply(world, scout, drag, &(pf_apply_desc){.prefab = origin.prefab}));
    pf_differences_free(differences);
    check(pf_world_merge(world));
    show("ship.prefab.yaml");

    pf_world_destroy(world);
    pf_store_destroy(store);
    return remove("ship.prefab.yaml") || remove("scout.prefab.yaml") || rmdir(folder);
}

/* Output:
 * Motion.drag is from line 4 of the base 'ship'
 * # Every ship.
 * components:
 *   Motion:
 *     drag: 0.25   # ask before changing
 */
