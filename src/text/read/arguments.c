/* Reading parameters and arguments. */
#include "text/read/reader.h"

/* The type is another file's to say, so each scalar stays text. */
static void write_untyped(pfi_yaml_reader *out, pfi_yaml *node, unsigned depth) {
    if (node->kind == PFI_YAML_SCALAR) {
        pfi_yaml_pack_text(out, node->text, node);
    } else if (depth == PFI_MAX_TYPE_DEPTH) {
        PFI_YAML_FAULT(out, node, PF_ERROR_LIMIT, "an argument nests deeper than the limit of %d",
                       PFI_MAX_TYPE_DEPTH);
    } else if (node->kind == PFI_YAML_SEQUENCE) {
        msgpack_pack_array(&out->writer.packer, node->count);
        for (size_t i = 0; i < node->count; i++)
            write_untyped(out, node->items[i], depth + 1);
    } else {
        pfi_open_map map = pfi_yaml_open_map(out);
        for (size_t pair = 0; pair < node->count; pair++) {
            pfi_yaml *key = pfi_yaml_key(node, pair);
            if (pfi_report_split_number(out, node, pair) ||
                !pfi_yaml_require(out, key, PFI_YAML_SCALAR, "a name"))
                continue;
            pfi_yaml_pack_key(out, key->text, key);
            write_untyped(out, pfi_yaml_value(node, pair), depth + 1);
        }
        pfi_yaml_close_map(out, map);
    }
}

void pfi_yaml_read_arguments(pfi_yaml_reader *out, pfi_yaml *node) {
    if (!pfi_yaml_require(out, node, PFI_YAML_MAPPING, "a mapping of values by parameter"))
        return;
    if (node->kind == PFI_YAML_MAPPING)
        write_untyped(out, node, 0);
    else
        msgpack_pack_map(&out->writer.packer, 0);
}

static void write_declaration(pfi_yaml_reader *out, pfi_yaml *node) {
    enum {
        TYPE,
        DESCRIPTION,
        DEFAULT,
        BIND
    };
    static const char *const keys[] = {"type", "description", "default", "bind"};
    if (!pfi_yaml_require(out, node, PFI_YAML_MAPPING, "a mapping with 'type' and 'bind'"))
        return;
    pfi_open_map map = pfi_yaml_open_map(out);
    for (size_t pair = 0; pair < node->count; pair++) {
        pfi_yaml *name = pfi_yaml_key(node, pair), *value = pfi_yaml_value(node, pair);
        size_t key = pfi_report_split_number(out, node, pair)
                         ? PFI_COUNT_OF(keys)
                         : pfi_yaml_keyword(out, name, keys, PFI_COUNT_OF(keys), "a parameter");
        if (key == PFI_COUNT_OF(keys))
            continue;
        pfi_yaml_pack_key(out, name->text, name);
        if (key == TYPE)
            pfi_yaml_pack_name(out, value, "a type");
        else if (key == BIND)
            pfi_yaml_pack_names(out, value, "a binding, such as Left:Sprite.color");
        else if (key == DEFAULT || pfi_yaml_require(out, value, PFI_YAML_SCALAR, "text"))
            write_untyped(out, value, 1);
    }
    pfi_yaml_close_map(out, map);
}

void pfi_yaml_read_parameters(pfi_yaml_reader *out, pfi_yaml *node) {
    if (!pfi_yaml_require(out, node, PFI_YAML_MAPPING, "a mapping of parameters by name"))
        return;
    pfi_open_map map = pfi_yaml_open_map(out);
    for (size_t pair = 0; pair < node->count; pair++) {
        pfi_yaml *name = pfi_yaml_key(node, pair);
        if (name->text.length == 0 || strpbrk(name->text.data, ".:=\\"))
            PFI_YAML_FAULT(out, name, PF_ERROR_FORMAT,
                           "a parameter needs a name, with none of . : = \\ in it");
        pfi_yaml_pack_key(out, name->text, name);
        write_declaration(out, pfi_yaml_value(node, pair));
    }
    pfi_yaml_close_map(out, map);
}

static pf_status refuse_reference(void *context, const msgpack_object *packed, bool keep,
                                  pf_object *result) {
    (void)context, (void)packed, (void)keep, (void)result;
    return PFI_FAIL(PF_ERROR_TYPE, "there is no object to refer to yet");
}

pf_status pfi_argument_from_text(pfi_heap *heap, const pfi_type *type, const char *yaml,
                                 void *value) {
    pfi_yaml_reader out;
    pfi_faults faults = {0};
    pfi_reader reader = {0};
    msgpack_object packed;
    pfi_yaml *node = pfi_yaml_reader_begin(&out, heap->allocator, heap->schema,
                                           (pfi_text_file){"", pfi_text_of(yaml)}, &faults);
    if (node)
        pfi_yaml_read_value(&out, type, node);
    pf_status status = pfi_yaml_reader_succeeded(&out) ? pfi_read(&reader, out.writer.bytes.items,
                                                                  out.writer.bytes.count, &packed)
                                                       : pfi_faults_finish(&faults);
    if (status == PF_OK)
        status = pfi_decode(&(pfi_decoder){.heap = heap, .read_ref = refuse_reference}, type,
                            value, &packed);
    pfi_reader_free(&reader);
    pfi_yaml_reader_end(&out);
    return status;
}
