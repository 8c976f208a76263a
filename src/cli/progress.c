/* A progress bar on standard error, if that is a terminal. */
#include "cli/progress.h"

#include <stdio.h>
#include <unistd.h>

#define WIDTH 40

void cli_progress_show(cli_progress *progress, double done) {
    int percent = (int)(done * 100);
    if ((progress->visible && percent == progress->percent) || !isatty(STDERR_FILENO))
        return;
    *progress = (cli_progress){true, percent};
    char bar[WIDTH + 1] = {0};
    for (int i = 0; i < WIDTH; i++)
        bar[i] = i < percent * WIDTH / 100 ? '#' : '.';
    fprintf(stderr, "\r[%s] %3d%%", bar, percent);
}

void cli_progress_clear(cli_progress *progress) {
    if (progress->visible)
        fputs("\r\033[K", stderr);
    progress->visible = false;
}
