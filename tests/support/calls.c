/* Calling a service with values that are written as text. */
#include "support/calls.h"

#include "base/base.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#define TICKET_LENGTH 34

typedef struct printer {
    test_service *service;
    char *text;
    size_t size;
} printer;

PFI_PRINTF(2, 3) static void print(printer *out, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(out->text, out->size, format, arguments);
    va_end(arguments);
    out->size -= strlen(out->text);
    out->text += strlen(out->text);
}

static void print_string(printer *out, pfi_text text) {
    test_service *self = out->service;
    if (text.length != TICKET_LENGTH || text.data[TICKET_LENGTH / 2] != '-') {
        print(out, "'%.*s'", (int)text.length, text.data);
        return;
    }
    size_t number = 0;
    while (number < self->ticket_count && !pfi_text_is(text, self->tickets[number]))
        number++;
    ck_assert_uint_lt(number, PFI_COUNT_OF(self->tickets));
    memcpy(self->tickets[number], text.data, text.length);
    self->ticket_count += number == self->ticket_count;
    print(out, "$%zu", number);
}

static void print_object(printer *out, const msgpack_object *object) {
    char number[PFI_NUMBER_SIZE];
    if (object->type == MSGPACK_OBJECT_STR) {
        print_string(out, pfi_packed_text(object));
    } else if (object->type == MSGPACK_OBJECT_ARRAY) {
        print(out, "[");
        for (uint32_t i = 0; i < object->via.array.size; i++) {
            print(out, "%s", i ? "," : "");
            print_object(out, &object->via.array.ptr[i]);
        }
        print(out, "]");
    } else if (object->type == MSGPACK_OBJECT_MAP) {
        print(out, "{");
        for (uint32_t i = 0; i < object->via.map.size; i++) {
            print(out, "%s", i ? "," : "");
            print_object(out, &object->via.map.ptr[i].key);
            print(out, ":");
            print_object(out, &object->via.map.ptr[i].val);
        }
        print(out, "}");
    } else if (object->type == MSGPACK_OBJECT_FLOAT32 || object->type == MSGPACK_OBJECT_FLOAT64) {
        pfi_format_double(object->via.f64, number);
        print(out, "%s", number);
    } else {
        msgpack_object_print_buffer(number, sizeof number, *object);
        print(out, "%s", object->type == MSGPACK_OBJECT_NIL ? "null" : number);
    }
}

static void print_packed(printer out, const char *bytes, size_t size) {
    pfi_reader reader = {0};
    msgpack_object object;
    if (pfi_read(&reader, bytes, size, &object) == PF_OK)
        print_object(&out, &object);
    else
        print(&out, "unreadable: %s", pf_last_error()->message);
    pfi_reader_free(&reader);
}

static void hear(void *context, const char *bytes, size_t size) {
    test_service *self = context;
    size_t used = strlen(self->news);
    print_packed((printer){self, self->news + used, sizeof self->news - used}, bytes, size);
}

static const char *pack_text(test_service *self, pfi_writer *out, const char *at);

static const char *pack_collection(test_service *self, pfi_writer *out, const char *at) {
    bool map = *at++ == '{';
    size_t count = 0;
    pfi_writer items;
    pfi_writer_init(&items, out->allocator);
    for (; *at != ']' && *at != '}'; count++) {
        at = pack_text(self, &items, at);
        at += strspn(at, ",: ");
    }
    (map ? msgpack_pack_map : msgpack_pack_array)(&out->packer, map ? count / 2 : count);
    pfi_write_raw(out, items.bytes.items, items.bytes.count);
    pfi_writer_free(&items);
    return at + 1;
}

static const char *pack_text(test_service *self, pfi_writer *out, const char *at) {
    if (*at == '[' || *at == '{')
        return pack_collection(self, out, at);
    if (*at == '\'') {
        size_t length = strcspn(at + 1, "'");
        pfi_write_text(out, (pfi_text){at + 1, length});
        return at + length + 2;
    }
    pfi_text word = {at, strcspn(at, ",: ]}")};
    ck_assert_uint_gt(word.length, 0);
    if (*at == '$')
        pfi_write_text(out, pfi_text_of(self->tickets[strtoul(at + 1, NULL, 10)]));
    else if (pfi_text_is(word, "null"))
        msgpack_pack_nil(&out->packer);
    else if (*at == 't' || *at == 'f')
        (*at == 't' ? msgpack_pack_true : msgpack_pack_false)(&out->packer);
    else if (memchr(at, '.', word.length))
        msgpack_pack_double(&out->packer, strtod(at, NULL));
    else
        msgpack_pack_int64(&out->packer, strtoll(at, NULL, 10));
    return at + word.length;
}

pf_status service_call(test_service *self, const char *method, const char *params) {
    pf_allocator allocator = pfi_allocator_or_default((pf_allocator){0});
    char text[4096];
    pfi_writer request;
    pfi_reader reader = {0};
    msgpack_object array;
    snprintf(text, sizeof text, "[%s]", params);
    pfi_writer_init(&request, &allocator);
    pack_text(self, &request, text);
    ASSERT_OK(pfi_read(&reader, request.bytes.items, request.bytes.count, &array));
    self->result[0] = self->news[0] = '\0';
    pfi_writer_free(&self->packed);
    pf_status status =
        pfi_service_call(self->service, &self->caller, pfi_text_of(method), &array, &self->packed);
    if (status == PF_OK)
        print_packed((printer){self, self->result, sizeof self->result}, self->packed.bytes.items,
                     self->packed.bytes.count);
    else
        ck_assert_int_eq(status, pf_last_error()->status);
    pfi_reader_free(&reader);
    pfi_writer_free(&request);
    return status;
}

void service_expect(test_service *self, const char *method, const char *params,
                    const char *result) {
    ck_assert_msg(service_call(self, method, params) == PF_OK, "%s(%s): %s", method, params,
                  pf_last_error()->message);
    ck_assert_msg(strcmp(self->result, result) == 0, "%s(%s) gave %.1500s", method, params,
                  self->result);
}

void service_restart(test_service *self, pf_server_desc desc) {
    pfi_service_destroy(self->service);
    desc.folder = self->folder.path;
    self->service = pfi_service_create(self->store, &desc,
                                       (pfi_transport){.broadcast = hear, .context = self});
    ck_assert_ptr_nonnull(self->service);
}

test_service *service_open(void) {
    static pf_allocator counted;
    test_service *self = calloc(1, sizeof *self);
    ck_assert_ptr_nonnull(self);
    self->folder = folder_create();
    folder_write(
        &self->folder, "game.types.yaml",
        "Pilot:\n  fields:\n    gun: ref\n    eye: component_ref\n    items: list<string>\n"
        "    ranks: 'map<i32, string>'\n    note: any\n"
        "    heat: {type: f32, default: 0.1, transient: true}\n");
    folder_write(&self->folder, "bullet.prefab.yaml",
                 "# Small.\ncomponents: {Motion: {drag: 0.4}}\n");
    folder_write(&self->folder, "ship.prefab.yaml",
                 "components: {Pilot: {gun: Gun}}\nchildren: [{name: Gun}]\n");
    folder_write(&self->folder, "ace.prefab.yml", "prefab: ship\n");
    counted = test_allocator_use(&self->memory);
    pfi_writer_init(&self->packed, &counted);
    self->store = pf_store_create(&(pf_store_desc){.allocator = counted});
    ASSERT_OK(pf_store_load(self->store, self->folder.path));
    service_restart(self, (pf_server_desc){0});
    return self;
}

void service_close(test_service *self) {
    pfi_service_destroy(self->service);
    pfi_writer_free(&self->packed);
    pf_store_destroy(self->store);
    ck_assert_uint_eq(self->memory.blocks, 0);
    folder_destroy(&self->folder);
    free(self);
}
