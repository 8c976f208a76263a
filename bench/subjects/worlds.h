/* The whole worlds that the snapshot suite copies. */
#ifndef BENCH_WORLDS_H
#define BENCH_WORLDS_H

#include "bench/harness/harness.h"

/* Each keeps its own in the trial's `state`. */
typedef struct bench_world {
    pf_world *(*open)(bench_trial *trial);
    /* Plays a frame, without matrices or drawing, as a rollback replays one. */
    bool (*advance)(bench_trial *trial);
    /* After the world has gone back by one frame, its handles do too. */
    void (*rewind)(bench_trial *trial);
    /* Sets the digest and the readings. */
    bool (*check)(bench_trial *trial);
    void (*close)(bench_trial *trial);
} bench_world;

extern const bench_world bench_game_world, bench_custom_world;

/* Adds to each list and map of a `custom` object, and fails unless all have left its slot. */
bool bench_grow_containers(pf_world *world, pf_object object);

#endif
