/* Giving prefabs names that a store can load, and that nothing else has. */
#include "import/core/core.h"

#include <stdio.h>

/* Leaves room, in a file name of 255 bytes, for a number, an ending and a temporary's mark. */
#define LONGEST_PART 200

/* What is known of a name, in any case. */
typedef struct name_use {
    bool claimed;                 /* by this import */
    pfi_text existing, origin;    /* of a prefab in the output folder */
    PFI_ARRAY(pfi_text) numbered; /* those there that have this name with a number */
} name_use;

pfi_text import_fold_case(import *run, pfi_text name) {
    char *folded = import_allocate(run, name.length + 1, 1);
    memcpy(folded, name.data, name.length);
    if (pfi_text_valid(name))
        pfi_folder_fold_case(folded);
    return (pfi_text){folded, name.length};
}

static name_use *use_of(import *run, pfi_text name) {
    return import_intern(run, &run->naming_root, import_fold_case(run, name), sizeof(name_use));
}

void import_reserve_name(import *run, pfi_text name, pfi_text origin) {
    name_use *use = use_of(run, name);
    use->existing = name;
    use->origin = origin;
    size_t end = name.length;
    while (end > 0 && name.data[end - 1] >= '0' && name.data[end - 1] <= '9')
        end--;
    if (origin.length && end > 1 && end < name.length && name.data[end - 1] == '_') {
        use = use_of(run, (pfi_text){name.data, end - 1});
        IMPORT_PUSH(run, &use->numbered, name);
    }
}

pfi_text import_origin(import *run, pfi_text path) {
    char *origin = import_allocate(run, path.length + 1, 3), *end = origin;
    /* Only ASCII, since YAML takes some other characters for line breaks, even in a comment. */
    for (size_t i = 0; i < path.length; i++) {
        unsigned char byte = (unsigned char)path.data[i];
        if (byte < ' ' || byte > '~' || byte == '%')
            end += snprintf(end, sizeof "%00", "%%%02X", byte);
        else
            *end++ = (char)byte;
    }
    return (pfi_text){origin, (size_t)(end - origin)};
}

/* Be it from an import of another source. */
static bool is_origin(import *run, const import_file *file, pfi_text origin) {
    pfi_text whole = import_origin(run, pfi_text_of(file->location));
    if (origin.length >= whole.length)
        return pfi_text_equal(origin, file->origin);
    const char *tail = whole.data + whole.length - origin.length;
    return tail[-1] == '/' && memcmp(tail, origin.data, origin.length) == 0;
}

static char *put_safe_part(char *end, pfi_text part, bool last) {
    char *start = end;
    part = pfi_text_cut(part, LONGEST_PART);
    for (size_t i = 0; i < part.length; i++) {
        unsigned char byte = (unsigned char)part.data[i];
        bool unfit = byte < ' ' || byte == 0x7F || byte == '\\' ||
                     pfi_name_fault((pfi_text){(char[]){(char)byte, '_'}, 2});
        *end++ = (char)(unfit ? '_' : byte);
    }
    if (end == start)
        *end++ = '_';
    if (*start == '.' || (start[0] == '~' && start[1] == '$'))
        *start = '_';
    if (!last && (end[-1] == '~' || pfi_name_fault((pfi_text){(char[]){'_', end[-1]}, 2})))
        end[-1] = '_';
    /* What is left is a device's name, which no suffix mends.  */
    *end = '.';
    end[1] = '_';
    if (pfi_name_fault((pfi_text){start, (size_t)(end - start) + 2}))
        *start = '_';
    end[0] = end[1] = '\0';
    if (!last)
        *end++ = '/';
    return end;
}

pfi_text import_safe_name(import *run, pfi_text wanted) {
    wanted = import_copy(run, wanted);
    char *safe = import_allocate(run, wanted.length + 2, 2), *end = safe;
    for (const char *part = wanted.data;; part++) {
        size_t length = strcspn(part, "/");
        end = put_safe_part(end, (pfi_text){part, length}, !part[length]);
        part += length;
        if (!*part)
            return (pfi_text){safe, (size_t)(end - safe)};
    }
}

static bool is_taken(import *run, const import_file *file, pfi_text name) {
    const name_use *use = use_of(run, name);
    return use->claimed || (use->existing.data && !pfi_text_equal(use->existing, name)) ||
           (use->origin.data && !is_origin(run, file, use->origin));
}

bool import_name_is_free(import *run, const import_file *file, pfi_text wanted) {
    return pfi_text_valid(wanted) && pfi_text_equal(import_safe_name(run, wanted), wanted) &&
           !is_taken(run, file, wanted);
}

pfi_text import_claim_name(import *run, const import_file *file, pfi_text wanted) {
    pfi_text safe = import_safe_name(run, wanted), name = safe;
    /* A number stays when the clash that it came from is over. */
    const name_use *use = use_of(run, safe);
    for (size_t i = 0; !use->existing.data && i < use->numbered.count; i++) {
        pfi_text numbered = use->numbered.items[i];
        if (!is_taken(run, file, numbered) && memcmp(numbered.data, safe.data, safe.length) == 0) {
            use_of(run, numbered)->claimed = true;
            return import_copy(run, numbered);
        }
    }
    while (is_taken(run, file, name)) {
        /* Each file counts for itself, since a number that one passes may be another's own. */
        size_t *tried =
            import_intern(run, &file->name, import_fold_case(run, safe), sizeof *tried);
        name = import_print(run, "%s_%zu", safe.data, ++*tried + 1);
    }
    use_of(run, name)->claimed = true;
    if (!pfi_text_equal(name, wanted))
        import_warn(run, (pfi_place){.file = file->path}, "the prefab is named '%s', as '%.*s' %s",
                    name.data, PFI_SHOW(wanted),
                    name.data == safe.data ? "cannot name one" : "clashes with another's name");
    return name;
}
