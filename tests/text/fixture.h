/* A store whose log is kept, a world, and a way to see objects as JSON. */
#ifndef TESTS_TEXT_FIXTURE_H
#define TESTS_TEXT_FIXTURE_H

#include "support/allocator.h"
#include "support/folder.h"
#include "support/suite.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct text_buffer {
    char *text;
    size_t length, capacity;
} text_buffer;

typedef struct fixture {
    test_allocator memory;
    pf_store *store;
    pf_world *world;
    size_t errors, warnings;
    text_buffer log; /* a line each: "file:line:column: message" */
    text_buffer json;
} fixture;

/* It calls Check only to fail, as every assertion that passes costs a write. */
static inline bool buffer_write(void *user, const void *bytes, size_t size) {
    text_buffer *buffer = user;
    if (!buffer->text || buffer->length + size >= buffer->capacity) {
        buffer->capacity = 2 * (buffer->length + size + 1);
        char *larger = realloc(buffer->text, buffer->capacity);
        if (!larger)
            abort();
        buffer->text = larger;
    }
    memcpy(buffer->text + buffer->length, bytes, size);
    buffer->length += size;
    buffer->text[buffer->length] = '\0';
    return true;
}

static inline void buffer_add(text_buffer *buffer, const char *text) {
    buffer_write(buffer, text, strlen(text));
}

static inline void fixture_hear(void *user, pf_severity severity, const pf_error *problem) {
    fixture *f = user;
    char line[4096];
    snprintf(line, sizeof line, "%s:%d:%d: %s\n", problem->file, problem->line, problem->column,
             problem->message);
    buffer_add(&f->log, line);
    *(severity == PF_SEVERITY_ERROR ? &f->errors : &f->warnings) += 1;
}

static inline void fixture_open_with(fixture *f, pf_store_limits limits) {
    *f = (fixture){0};
    buffer_add(&f->log, "");
    f->store = pf_store_create(&(pf_store_desc){
        .allocator = test_allocator_use(&f->memory), .log = {fixture_hear, f}, .limits = limits});
    f->world = pf_world_create(f->store, NULL);
    ck_assert_ptr_nonnull(f->world);
}

static inline void fixture_open(fixture *f) {
    fixture_open_with(f, (pf_store_limits){0});
}

static inline void fixture_close(fixture *f) {
    pf_world_destroy(f->world);
    pf_store_destroy(f->store);
    free(f->log.text);
    free(f->json.text);
    ck_assert_uint_eq(f->memory.blocks, 0);
}

static inline pf_object fixture_spawn(fixture *f, const char *name) {
    pf_object root = pf_instantiate(f->world, name, NULL);
    ck_assert_msg(root.id != 0, "%s", pf_last_error()->message);
    return root;
}

/* Valid until the next call. */
static inline const char *json_of_many(fixture *f, const pf_object *roots, size_t count) {
    f->json.length = 0;
    ASSERT_OK(pf_write_json(f->world, roots, count, (pf_sink){buffer_write, &f->json}));
    return f->json.text;
}

static inline const char *json_of(fixture *f, pf_object root) {
    return json_of_many(f, &root, 1);
}

#define ASSERT_CONTAINS(text, part)                                                               \
    do {                                                                                          \
        const char *whole = (text);                                                               \
        ck_assert_msg(strstr(whole, part), "'%s' is not in: %.1500s", part, whole);               \
    } while (0)

#endif
