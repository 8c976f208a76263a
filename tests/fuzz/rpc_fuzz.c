/* Requests, through the framing into a service that has no socket and no folder.
 *
 * The first byte is skipped, so that a short array of requests is also a stream of them. The
 * string
 * "@a" stands for the first handle or cursor that was given out, "@b" for the second, and so on.
 */
#include "fuzz/harness.h"

#include "service/framing.h"
#include "service/methods.h"

#define TICKETS 26
#define MESSAGE_SIZE 4096

typedef struct session {
    pfi_service *service;
    pfi_caller caller;
    pfi_reader reader;
    pfi_writer result;
    char tickets[TICKETS][PFI_HANDLE_LENGTH];
    size_t ticket_count;
} session;

static void each_string(session *self, msgpack_object *value,
                        void (*visit)(session *, msgpack_object_str *)) {
    if (value->type == MSGPACK_OBJECT_STR)
        visit(self, &value->via.str);
    for (size_t i = 0; value->type == MSGPACK_OBJECT_ARRAY && i < value->via.array.size; i++)
        each_string(self, &value->via.array.ptr[i], visit);
    for (size_t i = 0; value->type == MSGPACK_OBJECT_MAP && i < value->via.map.size; i++) {
        each_string(self, &value->via.map.ptr[i].key, visit);
        each_string(self, &value->via.map.ptr[i].val, visit);
    }
}

static void keep_ticket(session *self, msgpack_object_str *text) {
    if (text->size == PFI_HANDLE_LENGTH && self->ticket_count < TICKETS)
        memcpy(self->tickets[self->ticket_count++], text->ptr, PFI_HANDLE_LENGTH);
}

static void give_ticket(session *self, msgpack_object_str *text) {
    if (text->size == 2 && text->ptr[0] == '@' &&
        (size_t)(text->ptr[1] - 'a') < self->ticket_count)
        *text = (msgpack_object_str){PFI_HANDLE_LENGTH, self->tickets[text->ptr[1] - 'a']};
}

static void ignore_news(void *context, const char *bytes, size_t size) {
    (void)context, (void)bytes, (void)size;
}

static void answer(session *self, const char *message, const pfi_frame *frame) {
    pfi_text method = {message + frame->method_at, frame->params_at - frame->method_at};
    msgpack_object value;
    pfi_reader_clear(&self->reader);
    if (!pfi_text_valid(method) ||
        pfi_read(&self->reader, message + frame->params_at, frame->size - frame->params_at,
                 &value) != PF_OK ||
        value.type != MSGPACK_OBJECT_ARRAY)
        return;
    each_string(self, &value, give_ticket);
    pfi_writer_clear(&self->result);
    if (pfi_service_call(self->service, &self->caller, method, &value, &self->result) != PF_OK) {
        pfi_envelope envelope;
        pfi_envelope_failure(&envelope, (pfi_text){message + frame->id_at, frame->id_size});
        REQUIRE(pfi_read(&self->reader, envelope.bytes, envelope.size, &value) == PF_OK);
    } else if (self->result.status == PF_OK) {
        REQUIRE(pfi_read(&self->reader, self->result.bytes.items, self->result.bytes.count,
                         &value) == PF_OK);
        each_string(self, &value, keep_ticket);
    }
}

/* A message must be framed alike whether it comes at once or byte by byte. */
static bool scan(pfi_frame *frame, const char *bytes, size_t size) {
    pfi_frame slow = {0};
    pfi_frame_state state = PFI_FRAME_PARTIAL;
    for (size_t i = 1; i <= size && state == PFI_FRAME_PARTIAL; i++)
        state = pfi_frame_scan(&slow, bytes, i, MESSAGE_SIZE);
    REQUIRE(state == pfi_frame_scan(frame, bytes, size, MESSAGE_SIZE));
    REQUIRE(state != PFI_FRAME_WHOLE || slow.size == frame->size);
    return state == PFI_FRAME_WHOLE;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
    return fuzz_mutate_packed(data, size, capacity, seed);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static pf_store *store;
    if (!store)
        store = fuzz_fixture_store();
    pf_world *world = pf_world_create(store, NULL);
    pfi_traffic traffic = {0};
    pf_server_desc desc = {
        .world = world, .limits = {.reply_size = 1 << 16, .objects = FUZZ_OBJECTS, .worlds = 3}};
    session self = {
        .service = pfi_service_create(store, &desc, (pfi_transport){&traffic, ignore_news, NULL})};
    REQUIRE(self.service);
    pfi_writer_init(&self.result, &fuzz_allocator);
    for (size_t at = 1; at < size;) {
        pfi_frame frame = {0};
        if (!scan(&frame, (const char *)data + at, size - at))
            break;
        answer(&self, (const char *)data + at, &frame);
        at += frame.size;
    }
    pfi_service_destroy(self.service);
    pfi_writer_free(&self.result);
    pfi_reader_free(&self.reader);
    fuzz_use_world(world);
    pf_world_destroy(world);
    return 0;
}
