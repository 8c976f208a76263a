/* One build of the runtime, as the program that compares two of them sees it. */
#ifndef TESTS_AMALGAMATION_SPAWNER_H
#define TESTS_AMALGAMATION_SPAWNER_H

#define INSTANCES 256

typedef struct spawner_calls {
    /* Makes a world with room for the instances. */
    void (*open)(const char *pack, const char *name);
    /* Both spawn them: by name and one at a time, and in one call. */
    void (*spawn[2])(void);
    void (*destroy)(void);
    void (*close)(void);
} spawner_calls;

#endif
