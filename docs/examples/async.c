/* Loading on another thread while the frames go on. */
#include "example.h"

#include <time.h>

int main(void) {
    pf_store *store = pf_store_create(NULL);
    pf_world *world = create_world(store);
    pf_loader *loader = pf_loader_create(store);
    require(pf_loader_load(loader, "prefabs", NULL));
    require(pf_loader_load(loader, "no_such_folder", NULL));

    for (int pending = 2; pending > 0;) {
        const pf_load_event *events;
        size_t count = pf_loader_poll(loader, &events);
        for (size_t i = 0; i < count; i++) {
            const pf_load_event *event = &events[i];
            if (!event->finished)
                continue; /* a loading screen would draw event->progress */
            printf("%s: %s\n", event->path,
                   event->kind == PF_LOAD_DONE ? "done" : pf_status_name(event->error.status));
            pending--;
        }
        nanosleep(&(struct timespec){.tv_nsec = 16000000}, NULL); /* the rest of the frame */
    }
    printf("spawned %s\n", pf_name(world, spawn(world, "ships/fighter")));

    pf_loader_destroy(loader);
    pf_world_destroy(world);
    pf_store_destroy(store);
}

/* Output:
 * prefabs: done
 * no_such_folder: io_failure
 * spawned Fighter
 */
