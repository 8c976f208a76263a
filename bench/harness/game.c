/* What every subject's `game` world has in common, and what a run on it must have done. */
#include "bench/harness/harness.h"

#include <math.h>

#define SHIP_TURRETS 3
#define SHIP_SPRITES 7

pf_transform bench_game_placement(size_t number) {
    size_t row = number / 100;
    float half_turn = (float)(number % 31) / 10;
    return (pf_transform){{(float)(number % 100), (float)row, 3},
                          {0, 0, sinf(half_turn), cosf(half_turn)},
                          {2, 0.5F, 1}};
}

static size_t count_sprites(const bench_game *game) {
    return game->levels * game->level_objects + game->ships * SHIP_SPRITES + game->bullets;
}

static size_t count_objects(const bench_workload *workload, bench_case which) {
    const bench_game *game = &workload->game;
    switch (which) {
    case BENCH_PLAYER:
        return 1;
    case BENCH_TURRETS:
    case BENCH_TURRETS_SCATTERED:
        return game->levels * game->level_turrets + game->ships * SHIP_TURRETS;
    case BENCH_MOVERS:
        return game->ships + game->bullets;
    case BENCH_SPRITES:
        return count_sprites(game);
    case BENCH_WALK:
        return game->levels * game->level_objects;
    case BENCH_TAG:
    case BENCH_REPARENT:
    case BENCH_HOOKED:
        return game->bullets;
    default:
        return workload->objects_each;
    }
}

/* By queries, walks, edits and hooks. Matrices and snapshots count none. */
static size_t count_visits(const bench_workload *workload, bench_case which) {
    switch (which) {
    case BENCH_MATRICES:
    case BENCH_MATRICES_MOVERS:
    case BENCH_TAKE:
    case BENCH_ROLLBACK:
        return 0;
    case BENCH_TAG:
    case BENCH_HOOKED:
        return 2 * workload->game.bullets;
    case BENCH_FRAME:
        return count_objects(workload, BENCH_MOVERS) + count_objects(workload, BENCH_TURRETS) +
               count_objects(workload, BENCH_PLAYER) + count_objects(workload, BENCH_SPRITES);
    default:
        return count_objects(workload, which);
    }
}

void bench_game_size_up(bench_trial *trial) {
    trial->objects = count_objects(trial->workload, trial->which);
    trial->repeats = trial->which == BENCH_PLAYER ? BENCH_PLAYER_REPEATS : 1;
}

bool bench_game_has_matrices(bench_case which) {
    return which == BENCH_MATRICES || which == BENCH_MATRICES_MOVERS || which == BENCH_FRAME;
}

bench_game_reading *bench_game_check(bench_trial *trial, size_t objects, size_t visited,
                                     uint64_t sum) {
    size_t expected = trial->repeats * count_visits(trial->workload, trial->which);
    if (visited != expected || objects != trial->workload->objects_each) {
        char message[200];
        snprintf(message, sizeof message,
                 "in case %s, %s made %zu visits for %zu and left %zu objects for %zu",
                 bench_cases[trial->which].name, trial->subject->name, visited, expected, objects,
                 trial->workload->objects_each);
        pf_fail(PF_ERROR_CALLBACK, message);
        return NULL;
    }
    bench_game_reading *readings = bench_allocate(objects, sizeof *readings);
    trial->digest = sum + 1;
    trial->readings = (float *)readings;
    trial->reading_count = objects * sizeof *readings / sizeof(float);
    return readings;
}
