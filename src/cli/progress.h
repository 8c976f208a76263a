/* A progress bar on standard error, if that is a terminal. */
#ifndef CLI_PROGRESS_H
#define CLI_PROGRESS_H

#include <stdbool.h>

/* Start one all zero. */
typedef struct cli_progress {
    bool visible;
    int percent;
} cli_progress;

/* `done` goes from 0 to 1. */
void cli_progress_show(cli_progress *progress, double done);
/* Call it before printing anything else. */
void cli_progress_clear(cli_progress *progress);

#endif
