/* An import's memory, its text, its index of names, and its reports. */
#include "import/core/job.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct indexed {
    const void *owner;
    pfi_text name;
    void *item;
} indexed;

static void *or_exit(void *block) {
    if (!block) {
        fputs("prefab: error: out of memory\n", stderr);
        exit(1);
    }
    return block;
}

static void *allocate(void *user, size_t size) {
    (void)user;
    return or_exit(malloc(size ? size : 1));
}

static void release(void *user, void *block) {
    (void)user;
    free(block);
}

const pf_allocator *import_allocator(void) {
    static const pf_allocator allocator = {.allocate = allocate, .release = release};
    return &allocator;
}

void *import_allocate(import *job, size_t count, size_t size) {
    job->allocated += count * size;
    return or_exit(pfi_arena_allocate(&job->arena, count ? count : 1, size));
}

size_t import_allocated(const import *job) {
    return job->allocated;
}

void import_make_room(import *job, void *items, size_t count, size_t *capacity, size_t size) {
    if (count < *capacity)
        return;
    *capacity = count ? 2 * count : 2;
    void *old, *larger = import_allocate(job, *capacity, size);
    memcpy((void *)&old, items, sizeof old);
    if (count)
        memcpy(larger, old, count * size);
    memcpy(items, (void *)&larger, sizeof larger);
}

static char *duplicate(import *job, pfi_text text) {
    job->allocated += text.length;
    return or_exit(pfi_arena_duplicate(&job->arena, text.length ? text.data : "", text.length));
}

pfi_text import_copy(import *job, pfi_text text) {
    static const char replacement[] = "\xEF\xBF\xBD";
    if (text.length == 0 || pfi_text_valid(text))
        return (pfi_text){duplicate(job, text), text.length};
    char *mended = import_allocate(job, text.length + 1, sizeof replacement - 1), *end = mended;
    for (size_t at = 0; at < text.length;) {
        size_t valid = pfi_text_valid_length((pfi_text){text.data + at, text.length - at});
        memcpy(end, text.data + at, valid);
        end += valid;
        at += valid;
        if (at++ < text.length)
            end = stpcpy(end, replacement);
    }
    pfi_text result = {mended, (size_t)(end - mended)};
    import_warn(job, (pfi_place){.file = job->current},
                "a NUL or bytes that are not UTF-8 are replaced in '%.*s'", PFI_SHOW(result));
    return result;
}

PFI_PRINTF(2, 0) static pfi_text format_text(import *job, const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    int length = vsnprintf(NULL, 0, format, again);
    va_end(again);
    size_t size = length < 0 ? 1 : (size_t)length + 1;
    char *text = import_allocate(job, size, 1);
    vsnprintf(text, size, format, arguments);
    return (pfi_text){text, size - 1};
}

pfi_text import_format_text(import *job, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    pfi_text text = format_text(job, format, arguments);
    va_end(arguments);
    return text;
}

bool import_skip(pfi_text *text, const char *start) {
    size_t length = strlen(start);
    if (text->length < length || memcmp(text->data, start, length) != 0)
        return false;
    *text = (pfi_text){text->data + length, text->length - length};
    return true;
}

uint64_t import_digest(uint64_t digest, pfi_text text, uint8_t end) {
    for (size_t i = 0; i <= text.length; i++)
        digest = (digest ^ (i < text.length ? (uint8_t)text.data[i] : end)) * 0x100000001B3U;
    return digest;
}

uint32_t import_short_digest(uint64_t digest) {
    return (uint32_t)(digest ^ (digest >> 32));
}

int import_compare_text(pfi_text a, pfi_text b) {
    size_t shared = a.length < b.length ? a.length : b.length;
    int order = shared ? memcmp(a.data, b.data, shared) : 0;
    return order ? order : (a.length > b.length) - (a.length < b.length);
}

static uint64_t hash_of(const indexed *key) {
    return pfi_hash_word((uintptr_t)key->owner) ^
           pfi_hash_bytes(key->name.length ? key->name.data : "", key->name.length);
}

static bool same_key(const void *item, const void *key) {
    const indexed *a = item, *b = key;
    return a->owner == b->owner && pfi_text_equal(a->name, b->name);
}

void *import_find(const import *job, const void *owner, pfi_text name) {
    indexed key = {owner, name, NULL};
    const indexed *found = pfi_table_find(&job->index, hash_of(&key), same_key, &key);
    return found ? found->item : NULL;
}

void **import_slot(import *job, const void *owner, pfi_text name) {
    indexed key = {owner, name, NULL};
    uint64_t hash = hash_of(&key);
    indexed *found = pfi_table_find(&job->index, hash, same_key, &key);
    if (!found) {
        found = import_allocate(job, 1, sizeof *found);
        *found = (indexed){owner, {duplicate(job, name), name.length}, NULL};
        (void)pfi_table_insert(import_allocator(), &job->index, hash, found);
    }
    return &found->item;
}

PFI_PRINTF(4, 0)
static void report(import *job, pf_severity severity, pfi_place place, const char *format,
                   va_list arguments) {
    ++*(severity == PF_SEVERITY_ERROR ? &job->summary->errors : &job->summary->warnings);
    if (job->quiet)
        return;
    pf_error problem = {.status = PF_ERROR_FORMAT,
                        .message = format_text(job, format, arguments).data,
                        .file = place.file,
                        .line = place.line,
                        .column = place.column};
    job->desc->log.write(job->desc->log.user, severity, &problem);
}

bool import_error(import *job, pfi_place place, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    report(job, PF_SEVERITY_ERROR, place, format, arguments);
    va_end(arguments);
    return false;
}

void import_warn(import *job, pfi_place place, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    report(job, PF_SEVERITY_WARNING, place, format, arguments);
    va_end(arguments);
}

bool import_last_error(import *job, const char *file) {
    const pf_error *error = pf_last_error();
    pfi_place place = {error->file && *error->file ? error->file : file, error->line,
                       error->column};
    return import_error(job, place, "%s", error->message);
}

void import_left_out(import *job, const char *what_and_why, size_t count) {
    if (count == 0)
        return;
    pfi_text text = pfi_text_of(what_and_why);
    void **slot = import_slot(job, &job->sets.omissions, text);
    import_omission *omission = *slot;
    if (!omission) {
        *slot = omission = import_allocate(job, 1, sizeof *omission);
        omission->what_and_why = duplicate(job, text);
        IMPORT_PUSH(job, &job->omissions, omission);
    }
    omission->count += count;
}
