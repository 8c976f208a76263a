/* The cases, and what all subjects share. */
#include "bench/harness/harness.h"

#define ALL (~0U)
#define BULLET (1U << BENCH_BULLET)
#define SHIP (1U << BENCH_SHIP)
#define LEVEL (1U << BENCH_LEVEL)

const bench_case_info bench_cases[BENCH_CASE_COUNT] = {
    [BENCH_BATCH] = {"batch", "one call makes every instance", ALL, true},
    [BENCH_TRANSFORMS] = {"transforms", "a batch with a transform per instance", ALL, true},
    [BENCH_PARENT] = {"parent", "a batch under one parent", ALL, true},
    [BENCH_CALLS] = {"calls", "a call per instance", ALL, true},
    [BENCH_BY_NAME] = {"by_name", "a call per instance, by name", ALL, true},
    [BENCH_CLONE] = {"clone", "a batch of clones of a live instance", ALL, true},
    [BENCH_CLONE_CALLS] = {"clone_calls", "a call per clone of a live instance", ALL, true},
    [BENCH_CHURNED] = {"churned", "a batch, after a random half of twice as many was destroyed",
                       ALL, true},
    [BENCH_FIRST_USE] = {"first_use", "a new world and a batch in it, compiling the prefab", ALL,
                         true},
    [BENCH_DESTROY] = {"destroy", "destroying what a batch made, a call per instance", ALL, true},
    [BENCH_GET] = {"get", "getting every object's Transform, in random order", BULLET | SHIP,
                   false},
    [BENCH_SWEEP] = {"sweep", "moving every object with a Transform and a Motion", BULLET | SHIP,
                     false},
    [BENCH_EDITED] = {"edited", "spawning each, giving it a Turret, destroying its first child",
                      SHIP, true},
    [BENCH_CLONE_EDITED] = {"clone_edited", "a call per clone of an edited instance", SHIP, true},
    [BENCH_GET_EDITED] = {"get_edited", "get, on edited instances", SHIP, false},
    [BENCH_SWEEP_EDITED] = {"sweep_edited", "sweep, on edited instances", SHIP, false},
    [BENCH_FIRST_EDIT] = {"first_edit", "giving each new instance a Turret and destroying a leaf",
                          LEVEL, false},
    [BENCH_BY_HAND] = {"by_hand", "creating objects and adding the same components", BULLET,
                       false},
    [BENCH_GET_BY_HAND] = {"get_by_hand", "get, on objects made by hand", BULLET, false},
    [BENCH_SWEEP_BY_HAND] = {"sweep_by_hand", "sweep, on objects made by hand", BULLET, false},
    [BENCH_ONE_THREAD] = {"one_thread", "spawning by name and destroying, over and over", SHIP,
                          false},
    [BENCH_TWO_THREADS] = {"two_threads", "the same in two worlds of one store at once", SHIP,
                           false},
};

void bench_shuffle(uint32_t *items, size_t count, uint64_t *state) {
    for (; count > 1; count--) {
        *state = *state * 6364136223846793005U + 1442695040888963407U;
        size_t other = (size_t)(((*state >> 32) * count) >> 32);
        uint32_t item = items[other];
        items[other] = items[count - 1];
        items[count - 1] = item;
    }
}

void bench_keep(float result) {
    static volatile float kept;
    kept = result;
    (void)kept;
}
