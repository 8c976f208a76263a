/* The parts of a JSON Schema. Each function gives a new reference, or null for lack of memory, and
 * takes over the JSON that it is given, which may be null for that reason. */
#ifndef CODEGEN_JSON_SCHEMA_H
#define CODEGEN_JSON_SCHEMA_H

#include "store/store.h"

#include <jansson.h>

/* A pattern for a number in quotes. */
#define SCHEMA_NUMBER                                                                             \
    "^\\s*[-+]?(([0-9]+\\.?[0-9]*|\\.[0-9]+)([eE][-+]?[0-9]+)?|0[xX][0-9a-fA-F]+|0[oO][0-7]+)"    \
    "\\s*$"

typedef struct schema_writer {
    const pfi_schema *types;
    pfi_arena arena;
    json_t *definitions;
    bool failed; /* for lack of memory */
} schema_writer;

void schema_put(schema_writer *out, json_t *object, const char *key, json_t *value);
void schema_append(schema_writer *out, json_t *array, json_t *value);
/* In the arena; "" after a failure. */
PFI_PRINTF(2, 3) const char *schema_format(schema_writer *out, const char *format, ...);

/* A regular expression for the text, which in a field path may have escapes. */
const char *schema_literal(schema_writer *out, const char *text, bool in_path);

json_t *schema_reference(schema_writer *out, const char *definition);
json_t *schema_described(json_t *schema, const char *description);
/* A mapping with no other keys, or an empty value. */
json_t *schema_mapping(json_t *properties);
json_t *schema_list(json_t *item);

/* Names to choose from. An editor offers the current ones, and accepts the former ones too. */
typedef struct schema_names {
    json_t *current, *former;
} schema_names;

schema_names schema_names_start(void);
void schema_names_add(schema_writer *out, schema_names names, const pfi_name *name);
/* `what` ends the message "Expected ...". If they are `numbered`, any integer will do too. */
json_t *schema_choice(schema_writer *out, schema_names names, bool numbered, const char *what);
/* Just one name, or a former one. */
json_t *schema_name(schema_writer *out, const pfi_name *name);
/* Puts the value under the name, and under each former name without offering that. */
void schema_put_named(schema_writer *out, json_t *properties, const pfi_name *name, json_t *value);

/* The definition that lists the prefabs, or with a struct the shared data of that type. */
const char *schema_names_definition(schema_writer *out, const pfi_type *data);
/* Every way to write a value of the type. `range` may be null. */
json_t *schema_value(schema_writer *out, const pfi_type *type, const pf_range *range);
/* The same, with the type's name and the description, or else the type's, for an editor to show.
 */
json_t *schema_typed(schema_writer *out, const pfi_type *type, const pf_range *range,
                     const char *description);

#endif
