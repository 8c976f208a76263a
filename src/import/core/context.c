/* An import's memory, its index, its text, and its reports. */
#include "import/core/core.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct indexed {
    const void *owner;
    pfi_text key;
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

const pf_allocator import_heap = {.allocate = allocate, .release = release};

void *import_allocate(import *run, size_t count, size_t size) {
    run->allocated += count * size;
    return or_exit(pfi_arena_allocate(&run->arena, count ? count : 1, size));
}

static void *allocate_in_arena(void *run, size_t size) {
    return import_allocate(run, size, 1);
}

static void release_nothing(void *run, void *block) {
    (void)run, (void)block;
}

import *import_create(const import_desc *desc){import *run = allocate(NULL, sizeof *run);
*run = (import){
    .desc = desc,
    .arena.allocator = &import_heap,
    .allocator = {.allocate = allocate_in_arena, .release = release_nothing, .user = run}};
pfi_writer_init(&run->writer, &import_heap);
return run;
}

void import_destroy(import *run) {
    pfi_writer_free(&run->writer);
    pfi_table_free(&import_heap, &run->index);
    pfi_arena_free(&run->arena);
    free(run);
}

/* It starts smaller than pfi_array_grow, as most arrays here are tiny and none is freed. */
void import_make_room(import *run, void *items, size_t count, size_t *capacity, size_t size) {
    if (count < *capacity)
        return;
    *capacity = count ? 2 * count : 2;
    void *old, *larger = import_allocate(run, *capacity, size);
    memcpy((void *)&old, items, sizeof old);
    if (count)
        memcpy(larger, old, count * size);
    memcpy(items, (void *)&larger, sizeof larger);
}

/* qsort takes no null, even for no items. */
void import_sort(void *items, size_t count, size_t size,
                 int (*compare)(const void *, const void *)) {
    if (count)
        qsort(items, count, size, compare);
}

static char *duplicate(import *run, pfi_text text) {
    return memcpy(import_allocate(run, text.length + 1, 1), text.length ? text.data : "",
                  text.length);
}

pfi_text import_copy(import *run, pfi_text text) {
    static const char replacement[] = "\xEF\xBF\xBD";
    if (text.length == 0 || pfi_text_valid(text))
        return (pfi_text){duplicate(run, text), text.length};
    char *mended = import_allocate(run, text.length + 1, sizeof replacement - 1), *end = mended;
    for (size_t at = 0; at < text.length;) {
        size_t valid = pfi_text_valid_length((pfi_text){text.data + at, text.length - at});
        memcpy(end, text.data + at, valid);
        end += valid;
        at += valid;
        if (at++ < text.length) {
            memcpy(end, replacement, sizeof replacement);
            end += sizeof replacement - 1;
        }
    }
    pfi_text result = {mended, (size_t)(end - mended)};
    import_warn(run, (pfi_place){.file = run->current},
                "a NUL or bytes that are not UTF-8 are replaced in '%.*s'", PFI_SHOW(result));
    return result;
}

pfi_text import_vprint(import *run, const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    int length = vsnprintf(NULL, 0, format, again);
    va_end(again);
    size_t size = length < 0 ? 1 : (size_t)length + 1;
    char *text = import_allocate(run, size, 1);
    vsnprintf(text, size, format, arguments);
    return (pfi_text){text, size - 1};
}

pfi_text import_print(import *run, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    pfi_text text = import_vprint(run, format, arguments);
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

pfi_text import_take(pfi_text *text, char end) {
    const char *found = text->length ? memchr(text->data, end, text->length) : NULL;
    pfi_text taken = {text->data, found ? (size_t)(found - text->data) : text->length};
    size_t used = taken.length + (found != NULL);
    *text = (pfi_text){text->data + used, text->length - used};
    return taken;
}

static int small_letter(char byte) {
    return byte >= 'A' && byte <= 'Z' ? byte | 0x20 : byte;
}

bool import_ends_with(pfi_text text, const char *ending) {
    size_t length = strlen(ending);
    if (text.length < length)
        return false;
    for (const char *at = text.data + text.length - length; *ending; at++, ending++)
        if (small_letter(*at) != small_letter(*ending))
            return false;
    return true;
}

bool import_is_among(pfi_text text, const char *const *words) {
    while (*words && !pfi_text_is(text, *words))
        words++;
    return *words != NULL;
}

uint64_t import_digest(uint64_t digest, pfi_text text, uint8_t end) {
    for (size_t i = 0; i <= text.length; i++)
        digest = (digest ^ (i < text.length ? (uint8_t)text.data[i] : end)) * 0x100000001B3U;
    return digest;
}

uint32_t import_short_digest(uint64_t digest) {
    return (uint32_t)(digest ^ (digest >> 32));
}

static uint64_t hash_of(const void *owner, pfi_text key) {
    return pfi_hash_word((uintptr_t)owner) ^
           pfi_hash_bytes(key.length ? key.data : "", key.length);
}

static bool same_key(const void *item, const void *key) {
    const indexed *a = item, *b = key;
    return a->owner == b->owner && pfi_text_equal(a->key, b->key);
}

void *import_find(const import *run, const void *owner, pfi_text key) {
    const indexed *found =
        pfi_table_find(&run->index, hash_of(owner, key), same_key, &(indexed){owner, key, NULL});
    return found ? found->item : NULL;
}

void **import_slot(import *run, const void *owner, pfi_text key) {
    uint64_t hash = hash_of(owner, key);
    indexed *found = pfi_table_find(&run->index, hash, same_key, &(indexed){owner, key, NULL});
    if (!found) {
        found = import_allocate(run, 1, sizeof *found);
        *found = (indexed){owner, {duplicate(run, key), key.length}, NULL};
        (void)pfi_table_insert(&import_heap, &run->index, hash, found);
    }
    return &found->item;
}

void *import_intern(import *run, const void *owner, pfi_text key, size_t size) {
    void **slot = import_slot(run, owner, key);
    if (!*slot)
        *slot = import_allocate(run, 1, size);
    return *slot;
}

bool import_mark(import *run, const void *owner, pfi_text key) {
    void **slot = import_slot(run, owner, key);
    bool added = !*slot;
    *slot = run;
    return added;
}

bool import_report(import *run, pf_severity severity, pfi_place place, const char *format, ...) {
    ++*(severity == PF_SEVERITY_ERROR ? &run->summary.errors : &run->summary.warnings);
    va_list arguments;
    va_start(arguments, format);
    pf_error problem = {.status = PF_ERROR_FORMAT,
                        .message = import_vprint(run, format, arguments).data,
                        .file = place.file,
                        .line = place.line,
                        .column = place.column};
    va_end(arguments);
    if (!run->quiet)
        run->desc->log.write(run->desc->log.user, severity, &problem);
    return false;
}

bool import_last_error(import *run, const char *file) {
    const pf_error *error = pf_last_error();
    pfi_place place = {error->file && *error->file ? error->file : file, error->line,
                       error->column};
    return import_error(run, place, "%s", error->message);
}

void import_left_out(import *run, const char *what_and_why, size_t count) {
    if (count == 0)
        return;
    pfi_text text = pfi_text_of(what_and_why);
    import_omission *omission = import_intern(run, &run->omissions, text, sizeof *omission);
    if (omission->count == 0) {
        omission->what_and_why = duplicate(run, text);
        IMPORT_PUSH(run, &run->omissions, omission);
    }
    omission->count += count;
}
