/* Giving prefabs names that a store can load, and that nothing else has. */
#include "import/core/job.h"

#include "io/io.h"

/* Leaves room, in a file name of 255 bytes, for a number, an ending and a temporary's mark. */
#define LONGEST_PART 200

static pfi_text fold(import *job, pfi_text name) {
    char *folded = import_allocate(job, name.length + 1, 1);
    memcpy(folded, name.data, name.length);
    if (pfi_text_valid(name))
        pfi_folder_fold_case(folded);
    return (pfi_text){folded, name.length};
}

void import_survey(import *job) {
    const char *output = job->desc->output;
    /* The check after the import tells of whatever cannot be listed. */
    pfi_faults faults = {0};
    pfi_task task = {0};
    if (pfi_path_kind_of(output) != PFI_PATH_FOLDER ||
        pfi_folder_open(&job->present, import_allocator(), output) != PF_OK)
        return;
    (void)pfi_folder_list(&job->present, output, &task, &faults);
    for (size_t i = 0; i < job->present.prefabs.count; i++) {
        pfi_listed_file *file = &job->present.prefabs.items[i];
        *import_slot(job, &job->sets.present, fold(job, file->name)) = file;
    }
}

const char *import_output_path(import *job, pfi_text name, const char *kind) {
    return pfi_join_path(&job->arena, job->desc->output,
                         import_format_text(job, "%s.%s.yaml", name.data, kind).data);
}

static char *put_safe_part(char *end, pfi_text part, bool last) {
    char *start = end;
    part = pfi_text_cut(part, LONGEST_PART);
    for (size_t i = 0; i < part.length; i++) {
        unsigned char byte = (unsigned char)part.data[i];
        *end++ = (char)(byte < ' ' || byte == 0x7F || byte == '\\' ? '_' : byte);
    }
    if (end == start)
        *end++ = '_';
    if (*start == '.' || (start[0] == '~' && start[1] == '$'))
        *start = '_';
    if (!last && end[-1] == '~')
        end[-1] = '_';
    if (!last)
        *end++ = '/';
    return end;
}

pfi_text import_safe_name(import *job, pfi_text wanted) {
    wanted = import_copy(job, wanted);
    char *safe = import_allocate(job, wanted.length + 1, 2), *end = safe;
    for (const char *part = wanted.data;; part++) {
        size_t length = strcspn(part, "/");
        end = put_safe_part(end, (pfi_text){part, length}, !part[length]);
        part += length;
        if (!*part)
            return (pfi_text){safe, (size_t)(end - safe)};
    }
}

/* A file that import did not write keeps its name in play, so that writing it is an error. */
static bool is_taken(import *job, const import_input *input, pfi_text name) {
    pfi_text folded = fold(job, name);
    if (import_find(job, &job->sets.names, folded))
        return true;
    const pfi_listed_file *file = import_find(job, &job->sets.present, folded);
    if (!file)
        return false;
    if (!pfi_text_equal(file->name, name) || strcmp(strrchr(file->path, '.'), ".yaml") != 0)
        return true;
    pfi_arena arena = {.allocator = import_allocator()};
    import_stamp stamp = import_read_stamp(job, &arena, file->path);
    bool taken = stamp.origin.data && !import_is_origin(job, input, stamp.origin);
    pfi_arena_free(&arena);
    return taken;
}

bool import_name_is_free(import *job, const import_input *input, pfi_text wanted) {
    return pfi_text_valid(wanted) && pfi_text_equal(import_safe_name(job, wanted), wanted) &&
           !is_taken(job, input, wanted);
}

pfi_text import_claim_name(import *job, const import_input *input, pfi_text wanted) {
    pfi_text safe = import_safe_name(job, wanted), name = safe;
    while (is_taken(job, input, name)) {
        /* Each input counts for itself, since a number that one passes may be another's own. */
        void **slot = import_slot(job, input, fold(job, safe));
        size_t *tried = *slot ? *slot : import_allocate(job, 1, sizeof *tried);
        *slot = tried;
        name = import_format_text(job, "%s_%zu", safe.data, ++*tried + 1);
    }
    *import_slot(job, &job->sets.names, fold(job, name)) = job;
    if (!pfi_text_equal(name, wanted))
        import_warn(job, (pfi_place){.file = input->file.path},
                    "the prefab is named '%s', as '%.*s' %s", name.data, PFI_SHOW(wanted),
                    name.data == safe.data ? "cannot name one" : "clashes with another's name");
    return name;
}
