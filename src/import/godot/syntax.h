/* Godot's text resource format: sections with a heading and properties, whose values are variants.
 */
#ifndef IMPORT_GODOT_SYNTAX_H
#define IMPORT_GODOT_SYNTAX_H

#include "import/core/core.h"

typedef enum godot_kind {
    GODOT_NULL,
    GODOT_BOOL,
    GODOT_INT,
    GODOT_FLOAT,
    GODOT_STRING, /* or a &"name" */
    GODOT_NODE_PATH,
    GODOT_ARRAY,
    GODOT_DICTIONARY, /* keys and values take turns */
    GODOT_OBJECT,     /* the same, and `text` is the class */
    GODOT_CALL        /* `text` names a constructor, and the items are its arguments */
} godot_kind;

typedef struct godot_value {
    godot_kind kind;
    int line, column;
    int64_t integer; /* a boolean too */
    double number;   /* an integer too */
    pfi_text text;
    struct godot_value *first, *next;
    size_t count;
} godot_value;

typedef struct godot_property {
    pfi_text name;
    godot_value *value;
    struct godot_property *next;
} godot_property;

typedef struct godot_section {
    pfi_text tag;
    pfi_place place;
    godot_property *heading, *properties;
    struct godot_section *next;
} godot_section;

/* The sections of a scene, of which the first is gd_scene; or null after an error is reported.
 * They live in `arena`, and point into `content`. */
godot_section *godot_parse(import *job, pfi_arena *arena, const char *path, pfi_text content);

/* The last value of that name, or null. */
const godot_value *godot_find(const godot_property *properties, const char *name);
/* The same for a string or a node path; otherwise its data is null. */
pfi_text godot_find_text(const godot_property *properties, const char *name);
bool godot_is_number(const godot_value *value);
bool godot_is_call(const godot_value *value, const char *name);
/* Reads a constructor's arguments, if they are exactly `count` numbers. */
bool godot_numbers(const godot_value *value, double *numbers, size_t count);

#endif
