/* An input as files in a temporary folder, and importing those. */
#include "fuzz/harness.h"

#include "import/import.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define PATH_SIZE 1024
#define NAME_SIZE 40
#define MOST_FILES 12
#define MARK "%%% "

static char home[PATH_SIZE], source[PATH_SIZE];

static void join(char path[PATH_SIZE], const char *folder, const char *name) {
    REQUIRE(snprintf(path, PATH_SIZE, "%s/%s", folder, name) < PATH_SIZE);
}

static void empty_folder(const char *folder) {
    DIR *listing = opendir(folder);
    REQUIRE(listing);
    for (struct dirent *entry; (entry = readdir(listing));) {
        if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0)
            continue;
        char path[PATH_SIZE];
        join(path, folder, entry->d_name);
        if (unlink(path) != 0) {
            empty_folder(path);
            REQUIRE(rmdir(path) == 0);
        }
    }
    closedir(listing);
}

static void remove_home(void) {
    empty_folder(home);
    rmdir(home);
}

static void write_file(const char *name, const uint8_t *bytes, size_t size) {
    char path[PATH_SIZE];
    join(path, source, name);
    FILE *file = fopen(path, "wb");
    REQUIRE(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0);
}

/* The length of the line that starts a file, or 0. A name cannot lead out of the folder. */
static size_t read_heading(const uint8_t *at, size_t size, char name[NAME_SIZE]) {
    size_t start = strlen(MARK);
    if (size <= start || memcmp(at, MARK, start) != 0)
        return 0;
    size_t length = size - start < NAME_SIZE ? size - start : NAME_SIZE - 1;
    memcpy(name, at + start, length);
    name[length] = '\0';
    length = strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_.");
    if (length == 0 || name[0] == '.' || name[length] != '\n')
        return 0;
    name[length] = '\0';
    return start + length + 1;
}

const char *fuzz_write_files(const uint8_t *data, size_t size, const char *first_name) {
    if (!*home) {
        const char *temporary = getenv("TMPDIR");
        join(home, temporary ? temporary : "/tmp", "prefab-fuzz-XXXXXX");
        REQUIRE(mkdtemp(home) && atexit(remove_home) == 0);
        /* By this name Unity's importer knows the project, and looks no further up. */
        join(source, home, "Assets");
    }
    empty_folder(home);
    REQUIRE(mkdir(source, S_IRWXU) == 0);
    char name[NAME_SIZE], next[NAME_SIZE];
    snprintf(name, sizeof name, "%s", first_name);
    size_t start = 0;
    for (size_t at = 0, files = 1; at < size && files < MOST_FILES; at++) {
        size_t heading = data[at] == MARK[0] ? read_heading(data + at, size - at, next) : 0;
        if (!heading)
            continue;
        write_file(name, data + start, at - start);
        memcpy(name, next, sizeof name);
        start = at + heading;
        at = start - 1;
        files++;
    }
    write_file(name, data + start, size - start);
    return source;
}

typedef struct outcome {
    size_t errors, written;
} outcome;

static void hear(void *user, pf_severity severity, const pf_error *problem) {
    if (severity == PF_SEVERITY_ERROR && strstr(problem->file, "/output/"))
        fprintf(stderr, "the import's result fails its check: %s\n", problem->message);
    ((outcome *)user)->errors += severity == PF_SEVERITY_ERROR;
}

static void ignore_progress(void *user, double done) {
    (void)user, (void)done;
}

static void take_summary(void *user, const import_summary *summary) {
    ((outcome *)user)->written = summary->written;
}

static outcome import_into(const import_format *format, const char *folder, const char *output) {
    outcome result = {0};
    const import_format *const formats[] = {format, NULL};
    bool imported = import_run(&(import_desc){.source = folder,
                                              .output = output,
                                              .formats = formats,
                                              .log = {hear, &result},
                                              .progress = ignore_progress,
                                              .summarize = take_summary});
    REQUIRE(imported == (result.errors == 0));
    return result;
}

void fuzz_import(const import_format *format, const char *folder) {
    char output[PATH_SIZE];
    join(output, home, "output");
    if (import_into(format, folder, output).errors > 0)
        return;
    outcome again = import_into(format, folder, output);
    REQUIRE(again.errors == 0 && again.written == 0);
    pf_store *store = fuzz_store();
    if (pf_store_load(store, output) == PF_OK)
        fuzz_use_store(store);
    pf_store_destroy(store);
}
