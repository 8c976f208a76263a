/* Times spawning with the amalgamation and with the library in turns, and prints the median of
 * the rounds' ratios. Usage: ratio PACK PREFAB... */
#include "spawner.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

/* Each world lies elsewhere in memory, which alone can favour a build, so there are many. */
#define WORLDS 20
#define ROUNDS 20

extern const spawner_calls amalgamation_spawner, library_spawner;
static const spawner_calls *const builds[2] = {&amalgamation_spawner, &library_spawner};

/* The first spawn warms the caches, which the other build has just used. */
static double nanoseconds(const spawner_calls *build, int way) {
    struct timespec start, end;
    build->spawn[way]();
    build->destroy();
    clock_gettime(CLOCK_MONOTONIC, &start);
    build->spawn[way]();
    clock_gettime(CLOCK_MONOTONIC, &end);
    build->destroy();
    return (double)(end.tv_sec - start.tv_sec) * 1e9 + (double)(end.tv_nsec - start.tv_nsec);
}

static int compare(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median_ratio(const char *pack, const char *name, int way) {
    double ratios[WORLDS * ROUNDS];
    size_t count = 0;
    for (int world = 0; world < WORLDS; world++) {
        builds[world % 2]->open(pack, name);
        builds[1 - world % 2]->open(pack, name);
        for (int round = 0; round < ROUNDS; round++) {
            double times[2];
            times[round % 2] = nanoseconds(builds[round % 2], way);
            times[1 - round % 2] = nanoseconds(builds[1 - round % 2], way);
            ratios[count++] = times[0] / times[1];
        }
        builds[0]->close();
        builds[1]->close();
    }
    qsort(ratios, count, sizeof *ratios, compare);
    return ratios[count / 2];
}

int main(int argc, char **argv) {
    printf("Time of %d spawns with the amalgamation, over that with the library:\n", INSTANCES);
    printf("%-20s %8s %8s\n", "prefab", "singly", "together");
    for (int at = 2; at < argc; at++) {
        double singly = median_ratio(argv[1], argv[at], 0);
        printf("%-20s %8.2f %8.2f\n", argv[at], singly, median_ratio(argv[1], argv[at], 1));
    }
    return 0;
}
