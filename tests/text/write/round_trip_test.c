/* Random types, values, names and hierarchies come back from YAML as the very same bytes. */
#include "text/fixture.h"

#include "codec/codec.h"
#include "store/store.h"
#include "text/text.h"

#define TYPE_COUNT 6

typedef struct maker {
    uint64_t state;
    pfi_writer *out;
    const pfi_schema *schema;
    bool null_refs; /* as a default needs */
    char type_names[TYPE_COUNT][64];
} maker;

static const char *const pieces[] = {
    "a", "Ship", "y", "No", "null", "~", "true", "1", "010", "0x1F", "1.10", "1e3", ".inf", ".",
    "..", "...", "---", "-", "- ", "?", "? ", ":", ": ", "#", " #", " ", "  ", "\n", "\n\n", "\r",
    "\t", "'", "\"", "\\", "[", "]", "{", "}", "&", "*", "!", "|", "%", "@", "`", "=", "$ref", "/",
    "\x01", "\x7F", "\xC2\x85", "\xC2\xA0", "\xE2\x80\xA8", "\xEF\xBB\xBF", "\xEF\xBF\xBF", "é",
    "船", "سفينة", "🚀", "several words that take up a good part of a line", "and then a few more",
    /* No type's name has the last three. */
    ",", "<<", ">"};

static uint32_t below(maker *make, size_t limit) {
    return random_below(&make->state, (uint32_t)limit);
}

#define PICK(make, array) (array)[below(make, PFI_COUNT_OF(array))]

static uint64_t random_bits(maker *make) {
    uint64_t bits = 0;
    for (int i = 0; i < 4; i++)
        bits = bits << 16 | below(make, 1 << 16);
    return bits;
}

static void put_word(maker *make, const char *word) {
    pfi_write_text(make->out, pfi_text_of(word));
}

/* At least `least` pieces, and then `suffix`. */
static void put_text(maker *make, size_t least, const char *suffix) {
    static const char *const prose[] = {"lorem ipsum ", "dolor ",  "sit:  amet, ", "# x\n",
                                        "é ",           "end\n\n", "x\n  y",       "--- "};
    text_buffer text = {0};
    uint32_t sort = below(make, 40);
    size_t count = least + (sort == 0 ? 300 : sort < 6 ? below(make, 40) : below(make, 3));
    for (size_t i = 0; i < count; i++)
        buffer_add(&text, sort < 3 || sort > 5 ? PICK(make, pieces)
                                               : prose[below(make, sort == 3 ? 3 : 8)]);
    buffer_add(&text, sort >= 3 && sort <= 5 ? (count % 2 ? "." : ".\n") : "");
    buffer_add(&text, suffix);
    put_word(make, text.text);
    free(text.text);
}

/* Unlike that of any other position. */
static void put_name(maker *make, size_t position) {
    char suffix[32] = "";
    if (position > 0)
        snprintf(suffix, sizeof suffix, "_%zu", position);
    put_text(make, 1, suffix);
}

static void put_float(maker *make, uint32_t size) {
    static const double special[] = {0,   -0.0, 1,    INFINITY, -INFINITY, NAN,      1e21,
                                     0.1, 1e20, 1e-7, 0x1p-149, FLT_MAX,   16777216, 0x1p-130};
    uint64_t bits = random_bits(make);
    double wide;
    float single;
    memcpy(&wide, &bits, sizeof wide);
    memcpy(&single, &bits, sizeof single);
    if (bits % 3 == 0 || isnan(wide) || isnan(single))
        single = (float)(wide = PICK(make, special));
    uint32_t narrow;
    memcpy(&narrow, &single, sizeof narrow);
    if (size == sizeof(double))
        msgpack_pack_double(&make->out->packer, wide);
    else if (pfi_single_fragile(narrow))
        msgpack_pack_double(&make->out->packer, pfi_single_widen(narrow));
    else
        msgpack_pack_float(&make->out->packer, single);
}

static void put_integer(maker *make, bool is_signed, uint32_t size) {
    const uint64_t choices[] = {0, UINT64_MAX, INT64_MAX, (uint64_t)INT64_MIN, random_bits(make)};
    uint64_t bits = PICK(make, choices);
    if (is_signed)
        msgpack_pack_int64(&make->out->packer, (int64_t)bits / ((int64_t)1 << (64 - 8 * size)));
    else
        msgpack_pack_uint64(&make->out->packer, bits >> (64 - 8 * size));
}

static void put_bool(maker *make) {
    pfi_write_raw(make->out, below(make, 2) ? "\xC3" : "\xC2", 1);
}

static void put_value(maker *make, const pfi_type *type, unsigned depth, bool is_key);

static void put_map(maker *make, const pfi_type *type, unsigned depth) {
    enum {
        MOST = 4
    };
    pfi_writer *out = make->out, keys[MOST];
    size_t count = 0;
    bool possible = !make->null_refs || !(type->key->holds & PFI_HOLDS_REFS);
    for (uint32_t tries = possible ? below(make, MOST + 1) : 0; tries > 0; tries--) {
        make->out = &keys[count];
        pfi_writer_init(make->out, out->allocator);
        put_value(make, type->key, depth + 1, true);
        bool repeated = false;
        for (size_t i = 0; i < count; i++)
            repeated |= pfi_text_equal((pfi_text){keys[i].bytes.items, keys[i].bytes.count},
                                       (pfi_text){make->out->bytes.items, make->out->bytes.count});
        if (repeated)
            pfi_writer_free(make->out);
        count += !repeated;
    }
    make->out = out;
    msgpack_pack_map(&out->packer, count);
    for (size_t i = 0; i < count; i++) {
        pfi_write_raw(out, keys[i].bytes.items, keys[i].bytes.count);
        pfi_writer_free(&keys[i]);
        put_value(make, type->element, depth + 1, false);
    }
}

static void put_elements(maker *make, const pfi_type *element, size_t count, unsigned depth) {
    msgpack_pack_array(&make->out->packer, count);
    for (size_t i = 0; i < count; i++)
        put_value(make, element, depth + 1, false);
}

static void put_any(maker *make, const pfi_type *type, unsigned depth, bool is_key) {
    static const pf_type scalars[] = {PF_BOOL, PF_I64, PF_U64, PF_F64, PF_STRING, PF_STRING};
    uint32_t sort = below(make, depth < 5 ? 10 : 7);
    if (sort == 0 && !is_key) {
        msgpack_pack_nil(&make->out->packer);
    } else if (sort == 1 && !make->null_refs) {
        pfi_write_raw(make->out, "\xD6\x01\xA3$id", 6);
    } else if (sort == 2) {
        /* As keys, these differ only by their quotes. */
        static const char *const twins[] = {"\x01", "\xA1\x31", "\xC3", "\xA4true", "\xA4$ref"};
        const char *twin = PICK(make, twins);
        pfi_write_raw(make->out, twin, strlen(twin));
    } else if (sort < 7) {
        put_value(make, make->schema->types[PICK(make, scalars)], depth, is_key);
    } else if (sort == 7) {
        put_elements(make, type, below(make, 4), depth);
    } else {
        put_map(make, type->element, depth);
    }
}

static void put_struct(maker *make, const pfi_type *type, unsigned depth) {
    uint32_t count = depth < 5 ? below(make, type->field_count + 1) : 0;
    msgpack_pack_map(&make->out->packer, count);
    while (count-- > 0) {
        pfi_write_text(make->out, type->fields[count].name.text);
        put_value(make, type->fields[count].type, depth + 1, false);
    }
}

static void put_reference(maker *make, const pfi_type *type, bool is_key) {
    static const char *const paths[] = {".", "..", "../Left", "$id", "a\\:b", "null", "1", "/"};
    if (make->null_refs || (!is_key && below(make, 4) == 0)) {
        msgpack_pack_nil(&make->out->packer);
    } else if (type->kind == PF_KIND_REF) {
        put_text(make, 1, "");
    } else {
        msgpack_pack_array(&make->out->packer, 2);
        put_word(make, PICK(make, paths));
        put_word(make, make->type_names[1 + below(make, TYPE_COUNT - 1)]);
    }
}

static void put_value(maker *make, const pfi_type *type, unsigned depth, bool is_key) {
    pf_kind kind = type->kind;
    if (kind == PF_KIND_BOOL)
        put_bool(make);
    else if (kind == PF_KIND_INT || kind == PF_KIND_UINT)
        put_integer(make, kind == PF_KIND_INT, type->size);
    else if (kind == PF_KIND_FLOAT)
        put_float(make, type->size);
    else if (kind == PF_KIND_ENUM && !is_key && below(make, 8) == 0)
        put_integer(make, true, type->size);
    else if (kind == PF_KIND_ENUM)
        pfi_write_text(make->out, type->values[below(make, type->value_count)].name.text);
    else if (kind == PF_KIND_STRING || kind == PF_KIND_PREFAB)
        put_text(make, 0, "");
    else if (kind == PF_KIND_REF || kind == PF_KIND_COMPONENT_REF)
        put_reference(make, type, is_key);
    else if (kind == PF_KIND_STRUCT)
        put_struct(make, type, depth);
    else if (kind == PF_KIND_MAP)
        put_map(make, type, depth);
    else if (kind == PF_KIND_ANY)
        put_any(make, type, depth, is_key);
    else
        put_elements(make, type->element, type->count ? type->count : below(make, 5), depth);
}

/* It names only the first `known` of the types. */
static void add_expression(maker *make, text_buffer *text, size_t known, unsigned depth) {
    static const char *const names[] = {"bool", "i8",   "i16",  "i32",          "i64",    "u8",
                                        "u16",  "u32",  "u64",  "f32",          "f64",    "vec2",
                                        "vec3", "vec4", "quat", "string",       "string", "prefab",
                                        "ref",  "any",  "any",  "component_ref"};
    uint32_t sort = below(make, depth < 2 ? 10 : 6);
    if (sort < 6) {
        buffer_add(text, sort < 5 ? PICK(make, names) : make->type_names[below(make, known)]);
        return;
    }
    buffer_add(text, sort == 6 ? "list<" : sort == 7 ? "array<" : "map<");
    if (sort > 7) {
        add_expression(make, text, 1, 2);
        buffer_add(text, ", ");
    }
    add_expression(make, text, known, depth + 1);
    buffer_add(text, sort == 7 ? ", 2>" : ">");
}

static void put_member(maker *make, maker *values, size_t owner, uint32_t position) {
    bool renamed = below(make, 4) == 0, more = below(make, 2);
    const pfi_type *type =
        values->schema ? pfi_schema_find(values->schema, pfi_text_of(make->type_names[owner]))
                       : NULL;
    bool has_default = owner > 0 && more && type;
    msgpack_pack_map(&make->out->packer, 1U + (owner > 0 || more) + renamed + has_default);
    put_word(make, "name");
    put_name(make, position);
    if (owner > 0) {
        text_buffer expression = {0};
        add_expression(make, &expression, owner, 0);
        put_word(make, "type");
        put_word(make, expression.text);
        free(expression.text);
    } else if (more) {
        put_word(make, "value");
        msgpack_pack_int32(&make->out->packer, -1 - (int32_t)position);
    }
    if (has_default) {
        put_word(make, "default");
        put_value(values, type->fields[position].type, 2, false);
    }
    if (renamed) {
        put_word(make, "renamed_from");
        msgpack_pack_array(&make->out->packer, 1);
        put_name(make, 100 + position);
    }
}

/* An enum, and then structs. With the schema that they gave, the same again with defaults. */
static void put_types(maker *make, const pfi_schema *schema) {
    maker values = {
        .state = make->state + 1, .out = make->out, .schema = schema, .null_refs = true};
    msgpack_pack_array(&make->out->packer, TYPE_COUNT);
    for (size_t i = 0; i < TYPE_COUNT; i++) {
        snprintf(make->type_names[i], sizeof make->type_names[i], "%zu%.49sT", i,
                 pieces[below(make, PFI_COUNT_OF(pieces) - 3)]);
        uint32_t count = below(make, 7) + (i == 0);
        msgpack_pack_map(&make->out->packer, 2);
        put_word(make, "name");
        put_word(make, make->type_names[i]);
        put_word(make, i == 0 ? "enum" : "fields");
        msgpack_pack_array(&make->out->packer, count);
        for (uint32_t position = 0; position < count; position++)
            put_member(make, &values, i, position);
    }
}

static void put_components(maker *make) {
    uint32_t count = below(make, TYPE_COUNT);
    put_word(make, "components");
    msgpack_pack_map(&make->out->packer, count);
    for (; count > 0; count--) {
        put_word(make, make->type_names[count]);
        put_struct(make, pfi_schema_find(make->schema, pfi_text_of(make->type_names[count])), 0);
    }
}

/* In pre-order. All are nested prefabs, with overrides either before or after their children. */
static void put_entries(maker *make, size_t count, bool deep) {
    struct {
        size_t index;
        bool is_override, takes_overrides, has_switched;
    } path[64];
    size_t depth = 0;
    msgpack_pack_array(&make->out->packer, count);
    for (size_t i = 0; i < count; i++, depth++) {
        bool is_override = false;
        if (i > 0) {
            depth = deep ? depth : 1 + below(make, depth);
            if (!path[depth - 1].is_override && !path[depth - 1].has_switched && below(make, 2)) {
                path[depth - 1].takes_overrides = !path[depth - 1].takes_overrides;
                path[depth - 1].has_switched = true;
            }
            is_override = path[depth - 1].takes_overrides;
        }
        path[depth].index = i;
        path[depth].is_override = is_override;
        path[depth].takes_overrides = !is_override && below(make, 2);
        path[depth].has_switched = false;
        msgpack_pack_map(&make->out->packer, 4U + (i > 0) + is_override);
        if (i > 0) {
            put_word(make, "parent");
            msgpack_pack_uint64(&make->out->packer, path[depth - 1].index);
        }
        if (is_override) {
            put_word(make, "target");
            put_name(make, i);
        }
        put_word(make, "name");
        put_text(make, 0, "");
        put_components(make);
        put_word(make, "active");
        put_bool(make);
        put_word(make, "prefab");
        put_text(make, 1, "");
    }
}

static pfi_source *take_source(pfi_writer *out) {
    pfi_source *source =
        pfi_source_create(out->allocator, "made", out->bytes.items, out->bytes.count, NULL, 0);
    ck_assert_ptr_nonnull(source);
    pfi_writer_clear(out);
    return source;
}

static void assert_comes_back(fixture *f, const pfi_schema *schema, const pfi_source *source,
                              bool is_types) {
    text_buffer yaml = {0};
    ASSERT_OK((is_types ? pfi_types_to_text : pfi_prefab_to_text)(schema, source,
                                                                  (pf_sink){buffer_write, &yaml}));
    ck_assert_ptr_null(strstr(yaml.text, " \n"));
    pfi_text_options options = {
        .allocator = source->allocator, .schema = schema, .max_objects = 99};
    pfi_faults faults = {.log = &f->store->registry.log};
    pfi_text_file file = {"written", {yaml.text, yaml.length}};
    pfi_prefab_document back =
        is_types ? (pfi_prefab_document){.source = pfi_types_from_text(&options, file, &faults)}
                 : pfi_prefab_from_text(&options, file, &faults);
    ck_assert_msg(back.source, "%.1000s", f->log.text);
    ck_assert_msg(pfi_text_equal((pfi_text){source->bytes, source->size},
                                 (pfi_text){back.source->bytes, back.source->size}),
                  "other bytes came from: %.3000s", yaml.text);
    pfi_prefab_document_free(&back);
    free(yaml.text);
}

static void try_seed(uint64_t seed) {
    fixture f;
    fixture_open(&f);
    pfi_writer out;
    pfi_writer_init(&out, &f.store->registry.allocator);
    maker make = {.state = seed, .out = &out};
    put_types(&make, NULL);
    pfi_source *source = take_source(&out);
    pfi_change *change = pfi_change_begin(f.store, "layer");
    const pfi_schema *schema = pfi_change_set_types(change, &source, 1);
    ck_assert_msg(schema, "%.1000s", f.log.text);
    pfi_source_release(source);

    make = (maker){.state = seed, .out = &out, .schema = schema};
    put_types(&make, schema);
    source = take_source(&out);
    assert_comes_back(&f, schema, source, true);
    pfi_source_release(source);

    msgpack_pack_map(&out.packer, 2);
    put_word(&make, "aliases");
    msgpack_pack_array(&out.packer, 1);
    put_name(&make, 0);
    put_word(&make, "nodes");
    put_entries(&make, seed % 8 == 0 ? 40 : 6, seed % 8 == 0);
    source = take_source(&out);
    assert_comes_back(&f, schema, source, false);
    pfi_source_release(source);

    pfi_change_abandon(change);
    pfi_writer_free(&out);
    fixture_close(&f);
}

START_TEST(what_is_written_loads_as_the_same_bytes) {
    for (uint64_t seed = 1; seed <= 24; seed++)
        try_seed(24 * (uint64_t)_i + seed);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, what_is_written_loads_as_the_same_bytes, 0, 8);
}
