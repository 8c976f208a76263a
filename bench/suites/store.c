/* Opening a store and instantiating one prefab: a pack against YAML, at two sizes. */
#include "bench/suites/suites.h"

#define ROUNDS 9
#define LARGE_COUNT 10000

enum {
    SMALL,
    LARGE,
    SIZE_COUNT
};
enum {
    YAML,
    PACK,
    FORM_COUNT
};

typedef struct opening {
    char path[BENCH_PATH_SIZE];
    double samples[ROUNDS], median, bytes;
} opening;

/* As at a game's start, every sample gets its memory fresh from the system. Otherwise a small
 * store would reuse the last one's pages while a large one paid for new ones. */
static bool sample(opening *form, size_t round) {
    bench_release_free_pages();
    long long bytes = bench_memory_now().bytes;
    double start = bench_milliseconds();
    pf_store *store = bench_load_store(form->path, (pf_log){0});
    pf_world *world = store ? pf_world_create(store, NULL) : NULL;
    bool spawned = world && pf_instantiate(world, "p3", NULL).id;
    form->samples[round] = bench_milliseconds() - start;
    form->bytes = (double)(bench_memory_now().bytes - bytes);
    pf_world_destroy(world);
    pf_store_destroy(store);
    return spawned;
}

static bool write_forms(opening forms[FORM_COUNT], char **folder, size_t count) {
    *folder = bench_scratch_store(count);
    pf_store *store = *folder ? bench_load_store(*folder, (pf_log){0}) : NULL;
    if (!store)
        return false;
    bench_scratch_path(forms[YAML].path, *folder, ".");
    bench_scratch_path(forms[PACK].path, *folder, "all.pfpack");
    bool saved = pf_store_write_pack_file(store, forms[PACK].path, NULL) == PF_OK;
    pf_store_destroy(store);
    return saved;
}

static void report(bench_results *results, const opening *small, const opening *large,
                   size_t count) {
    bench_add_figure(results, "prefabs", (double)count, "");
    bench_add_figure(results, "open as YAML and instantiate one", large[YAML].median, "ms");
    bench_add_figure(results, "open as a pack and instantiate one", large[PACK].median, "ms");
    bench_add_figure(results, "pack's time, of YAML's",
                     100 * large[PACK].median / large[YAML].median, "%");
    bench_add_figure(results, "memory of the open pack", large[PACK].bytes / 1e6, "MB");
    bench_add_figure(results, "pack's time, over a tenth as many",
                     large[PACK].median / small[PACK].median, "x");
    bench_add_figure(results, "pack's memory, over a tenth as many",
                     large[PACK].bytes / small[PACK].bytes, "x");
    bench_add_figure(results, "YAML's time, over a tenth as many",
                     large[YAML].median / small[YAML].median, "x");
    bench_add_figure(results, "YAML's memory, over a tenth as many",
                     large[YAML].bytes / small[YAML].bytes, "x");
}

bool bench_suite_store(bench_results *results, double scale) {
    opening forms[SIZE_COUNT][FORM_COUNT];
    char *folders[SIZE_COUNT] = {NULL};
    size_t tenth = bench_scaled(LARGE_COUNT / 10, scale, 4);
    bool measured = write_forms(forms[SMALL], &folders[SMALL], tenth) &&
                    write_forms(forms[LARGE], &folders[LARGE], 10 * tenth);
    for (size_t round = 0; round < ROUNDS; round++)
        for (size_t i = 0; measured && i < SIZE_COUNT * FORM_COUNT; i++)
            measured = sample(&forms[i / FORM_COUNT][i % FORM_COUNT], round);
    for (size_t i = 0; measured && i < SIZE_COUNT * FORM_COUNT; i++) {
        opening *form = &forms[i / FORM_COUNT][i % FORM_COUNT];
        form->median = bench_median(form->samples, ROUNDS);
    }
    if (measured)
        report(results, forms[SMALL], forms[LARGE], 10 * tenth);
    bench_scratch_destroy(folders[SMALL]);
    bench_scratch_destroy(folders[LARGE]);
    return measured;
}
