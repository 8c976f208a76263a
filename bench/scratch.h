/* Temporary folders for generated stores. A failure sets the last error. */
#ifndef BENCH_SCRATCH_H
#define BENCH_SCRATCH_H

#include <stdbool.h>
#include <stdio.h>

#define BENCH_PATH_SIZE 4096

/* The new folder's path, or null. */
char *bench_scratch_create(void);
/* Removes the folder with its files, and frees the path. Null is ignored. */
void bench_scratch_destroy(char *folder);

void bench_scratch_path(char path[BENCH_PATH_SIZE], const char *folder, const char *name);
/* For writing. */
FILE *bench_scratch_open(const char *folder, const char *name);
bool bench_scratch_close(FILE *file);

/* Writes "p<number>", a prefab of four objects, of which every fourth is a variant of the one
 * before. `edition` goes into one of its values. */
bool bench_scratch_write_prefab(const char *folder, size_t number, int edition);
/* A new folder with `count` of those, and their types. */
char *bench_scratch_store(size_t count);

#endif
