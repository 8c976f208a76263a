/* A Godot project: its folder, and the files that its paths and uids name. */
#include "import/godot/godot.h"

#include <stdio.h>
#include <sys/stat.h>

static const char *join(import *job, pfi_text folder, pfi_text name) {
    return import_format_text(job, "%.*s/%.*s", (int)folder.length, folder.data, (int)name.length,
                              name.data)
        .data;
}

static pfi_text folder_of(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? (pfi_text){path, (size_t)(slash - path)} : pfi_text_of(".");
}

const char *godot_project_of(import *job, const char *path) {
    struct stat below = {0}, status;
    const char *folder = join(job, folder_of(path), pfi_text_of("."));
    /* The top folder is its own parent. */
    while (stat(folder, &status) == 0 &&
           (status.st_ino != below.st_ino || status.st_dev != below.st_dev)) {
        below = status;
        if (stat(join(job, pfi_text_of(folder), pfi_text_of("project.godot")), &status) == 0)
            return folder;
        folder = join(job, pfi_text_of(folder), pfi_text_of(".."));
    }
    return NULL;
}

typedef struct uid_survey {
    godot_importer *importer;
    const void *scope;
} uid_survey;

/* Reads only the heading, and leaves a faulty file to be reported when it is imported. */
static void note_uid(void *context, const char *path) {
    const uid_survey *survey = context;
    char heading[512] = "";
    FILE *file = fopen(path, "rb");
    if (!file)
        return;
    heading[fread(heading, 1, sizeof heading - 1, file)] = '\0';
    fclose(file);
    heading[strcspn(heading, "]")] = '\0';
    const char *uid = strstr(heading, "uid://");
    if (!uid)
        return;
    void **known =
        import_slot(survey->importer->job, survey->scope, (pfi_text){uid, strcspn(uid, "\"")});
    if (!*known)
        *known = memcpy(import_allocate(survey->importer->job, strlen(path) + 1, 1), path,
                        strlen(path));
}

static const import_file *find_by_uid(godot_scene *scene, pfi_text uid) {
    godot_importer *importer = scene->importer;
    struct stat status;
    if (stat(scene->project, &status) != 0)
        return NULL;
    /* A project is surveyed once, however its folder is spelled. */
    uint64_t identity[] = {(uint64_t)status.st_dev, (uint64_t)status.st_ino};
    void **project =
        import_slot(importer->job, importer, (pfi_text){(char *)identity, sizeof identity});
    if (!*project) {
        *project = scene;
        import_each_file(importer->job, scene->project, ".tscn", note_uid,
                         &(uid_survey){importer, project});
    }
    const char *path = import_find(importer->job, project, uid);
    return path ? import_require(importer->job, path) : NULL;
}

static void locate(godot_scene *scene, godot_resource *resource, pfi_text uid) {
    import *job = scene->importer->job;
    pfi_text path = resource->path;
    if (import_skip(&path, "uid://"))
        uid = resource->path;
    else if (import_skip(&path, "res://"))
        resource->file = import_require(job, join(job, pfi_text_of(scene->project), path));
    else
        resource->file = import_require(job, join(job, folder_of(scene->file->path), path));
    if (!resource->file && uid.data)
        resource->file = find_by_uid(scene, uid);
}

void godot_locate(godot_scene *scene, godot_resource *resource) {
    if (resource->located)
        return;
    resource->located = true;
    const godot_property *heading = resource->section->heading;
    pfi_text uid = godot_find_text(heading, "uid"), path = godot_find_text(heading, "path");
    pfi_text type = godot_find_text(heading, "type");
    resource->path = path.data ? path : uid;
    if (!type.data || pfi_text_is(type, "PackedScene"))
        locate(scene, resource, uid);
}

godot_resource godot_locate_path(godot_scene *scene, pfi_text path) {
    godot_resource resource = {.path = path};
    locate(scene, &resource, (pfi_text){0});
    return resource;
}
