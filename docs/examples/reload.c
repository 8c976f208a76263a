/* Hot reload: a live object follows its file, and keeps what the game changed. */
#include "example.h"

#include <time.h>
#include <unistd.h>

/* Stands for the artist's editor, which saves by renaming. */
static void save(const char *text) {
    FILE *file = fopen("draft", "w");
    if (!file || fputs(text, file) < 0 || fclose(file) != 0 ||
        rename("draft", "ship.prefab.yaml") != 0) {
        perror("ship.prefab.yaml");
        exit(1);
    }
}

/* Runs frames until a load has ended. */
static void play(pf_loader *loader, pf_world *world) {
    for (bool ended = false; !ended;) {
        const pf_load_event *events;
        size_t count = pf_loader_poll(loader, &events);
        for (size_t i = 0; i < count; i++) {
            const pf_error *error = &events[i].error;
            if (events[i].kind == PF_LOAD_FAILED)
                printf("line %d: %s\n", error->line, error->message);
            ended |= events[i].kind == PF_LOAD_DONE || events[i].kind == PF_LOAD_FAILED;
        }
        check(pf_world_merge(world));
        nanosleep(&(struct timespec){.tv_nsec = 16000000}, NULL);
    }
}

int main(void) {
    char folder[] = "/tmp/prefab-reload-XXXXXX";
    if (!mkdtemp(folder) || chdir(folder) != 0) {
        perror(folder);
        return 1;
    }
    save("components: {Motion: {velocity: [1, 0, 0], drag: 1}}");

    pf_store *store = pf_store_create(NULL);
    pf_world *world = create_world(store);
    pf_loader *loader = pf_loader_create(store);
    require(pf_loader_load(loader, folder, &(pf_load_desc){.watch = true}));
    play(loader, world);

    pf_motion *motion = pf_get(world, spawn(world, "ship"), PF_MOTION);
    motion->velocity.x = 50;

    save("components: {Motion: {velocity: [2, 0, 0], drag: 2}}");
    play(loader, world);
    printf("velocity %g, drag %g\n", motion->velocity.x, motion->drag);

    save("components: {Motion: {darg: 3}}");
    play(loader, world);
    printf("velocity %g, drag %g\n", motion->velocity.x, motion->drag);

    pf_loader_destroy(loader);
    pf_world_destroy(world);
    pf_store_destroy(store);
    return remove("ship.prefab.yaml") != 0 || rmdir(folder) != 0;
}

/* Output:
 * velocity 50, drag 2
 * line 1: 'Motion' has no field 'darg'; did you mean 'drag'?
 * velocity 50, drag 2
 */
