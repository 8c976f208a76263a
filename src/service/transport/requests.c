/* Running a connection's request, and answering it in MessagePack-RPC. */
#include "service/transport/connection.h"

#define KEPT_RESULT_SIZE ((size_t)1 << 20)

static pf_status authenticate(pfi_connection *self, const msgpack_object *params) {
    PFI_TRY(pfi_token_check(&self->hub->token, params));
    self->trusted = true;
    self->deadline = 0;
    pfi_write_flag(&self->hub->result, true);
    return PF_OK;
}

pf_status pfi_request_run(pfi_connection *self, pfi_text method, pfi_text packed) {
    pfi_hub *hub = self->hub;
    bool is_auth = pfi_text_is(method, "auth");
    if (!self->trusted && !is_auth)
        return PFI_FAIL(PF_ERROR_DENIED, "this server needs a token: call auth with it first");
    if (!pfi_text_valid(method))
        return PFI_FAIL(PF_ERROR_METHOD, "the method's name is not UTF-8, or has a NUL in it");
    msgpack_object params;
    PFI_TRY(pfi_read(&hub->reader, packed.data, packed.length, &params));
    if (params.type != MSGPACK_OBJECT_ARRAY)
        return PFI_FAIL(PF_ERROR_ARGUMENT, "the parameters must be an array, not %s",
                        pfi_packed_kind_name(&params));
    /* Before anything changes, so that a short answer cannot be lost. */
    PFI_TRY(PFI_RESERVE(hub->allocator, &self->output.bytes, PFI_ENVELOPE_SIZE));
    PFI_TRY(is_auth
                ? authenticate(self, &params)
                : pfi_service_call(hub->service, &self->caller, method, &params, &hub->result));
    return hub->result.status;
}

void pfi_request_tidy(pfi_hub *hub, size_t request_size) {
    pfi_writer *writers[] = {&hub->result, &hub->page_reply};
    for (size_t i = 0; i < PFI_COUNT_OF(writers); i++) {
        pfi_writer_clear(writers[i]);
        if (writers[i]->bytes.capacity > KEPT_RESULT_SIZE)
            pfi_writer_free(writers[i]);
    }
    if (request_size > PFI_READ_SIZE)
        pfi_reader_free(&hub->reader);
    else
        pfi_reader_clear(&hub->reader);
}

void pfi_request_answer(pfi_connection *self) {
    pfi_hub *hub = self->hub;
    const pfi_frame *frame = &self->frame;
    const char *message = pfi_queue_front(&self->input);
    size_t size = (size_t)frame->scanned.size;
    pfi_text method = {message + frame->method_at, frame->params_at - frame->method_at};
    hub->traffic.requests++;
    pf_status status = pfi_request_run(
        self, method, (pfi_text){message + frame->params_at, size - frame->params_at});
    if (status == PF_ERROR_DENIED && pfi_text_is(method, "auth")) {
        pfi_connection_refuse(self);
    } else {
        if (frame->is_request && status == PF_OK) {
            pfi_envelope envelope;
            pfi_connection_post(self,
                                pfi_envelope_success(&envelope, pfi_connection_request_id(self)));
            pfi_connection_post(self, pfi_written(&hub->result));
        } else if (frame->is_request) {
            pfi_connection_post_error(self);
        }
        self->input.start += size;
    }
    self->frame = (pfi_frame){0};
    pfi_request_tidy(hub, size);
}
