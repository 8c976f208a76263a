/* Replacing the output's files only once all the new ones are on the disk. New types beside old
 * prefabs might not load. */
#include "import/core/job.h"

#include "import/output/output.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

/* Hidden, so that a load passes over it. Always the same, so that the next import takes up what a
 * killed one has left. */
static char *staged_path(import *job, const char *path) {
    const char *name = strrchr(path, '/') + 1;
    return (char *)import_format_text(job, "%.*s.%s.imported", (int)(name - path), path, name)
        .data;
}

bool import_stage(import *job, const char *path, pfi_text content) {
    char *staged = staged_path(job, path);
    bool exists;
    if (destination_check_file(job->desc->output, staged, &exists) != PF_OK ||
        destination_write(staged, content) != PF_OK) {
        job->abandoned = true;
        pfi_error_context("cannot replace '%s'", path);
        return import_last_error(job, NULL);
    }
    /* Not every file system has permissions. */
    struct stat former;
    if (stat(path, &former) == 0)
        (void)chmod(staged, former.st_mode & 0777);
    IMPORT_PUSH(job, &job->staged, path);
    return true;
}

/* A long import leaves time to edit a file after it was staged. */
static void check_unedited(import *job, const char *path) {
    pfi_arena arena = {.allocator = import_allocator()};
    import_stamp stamp = import_read_stamp(job, &arena, path);
    if (stamp.state != IMPORT_ABSENT && stamp.state != IMPORT_INTACT) {
        job->abandoned = true;
        import_error(job, (pfi_place){.file = path}, "it was edited during the import");
    }
    pfi_arena_free(&arena);
}

void import_commit(import *job) {
    for (size_t i = 0; !job->abandoned && i < job->staged.count; i++)
        check_unedited(job, job->staged.items[i]);
    if (job->abandoned) {
        import_error(job, (pfi_place){0}, "no file in '%s' is changed", job->desc->output);
        import_summary *summary = job->summary;
        summary->files = summary->prefabs = summary->objects = 0;
        summary->components = summary->types = 0;
    }
    for (size_t i = 0; i < job->staged.count; i++) {
        const char *path = job->staged.items[i], *staged = staged_path(job, path);
        if (!job->abandoned && rename(staged, path) == 0) {
            job->summary->written++;
            continue;
        }
        if (!job->abandoned)
            import_error(job, (pfi_place){0}, "cannot write '%s': %s", path, strerror(errno));
        (void)remove(staged);
    }
}
