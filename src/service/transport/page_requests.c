/* Handing a connection's input to the page, and running the methods that it asks for. */
#include "service/transport/connection.h"

static pf_status call_for_page(void *connection, pfi_text method, pfi_text params,
                               pfi_text *result) {
    pfi_connection *self = connection;
    if (pfi_text_is(method, "auth") || pfi_text_is(method, "subscribe"))
        return PFI_FAIL(PF_ERROR_METHOD, "'%.*s' is not served over HTTP", PFI_SHOW(method));
    self->trusted = true;
    self->hub->traffic.requests++;
    pf_status status = pfi_request_run(self, method, params);
    *result = pfi_written(&self->hub->result);
    return status;
}

bool pfi_page_request_answer(pfi_connection *self) {
    pfi_hub *hub = self->hub;
    pfi_queue *input = &self->input;
    pfi_exchange exchange = {.site = &hub->site,
                             .input = {pfi_queue_front(input), pfi_queue_size(input)},
                             .body_limit = hub->limits.message_size,
                             .call = call_for_page,
                             .connection = self,
                             .reply = &hub->page_reply};
    hub->site.page->answer(&exchange);
    if (exchange.trusted) {
        self->trusted = true;
        self->deadline = 0;
    }
    if (exchange.used == 0)
        return false;
    input->start += exchange.used;
    if (hub->page_reply.status == PF_OK)
        pfi_connection_post(self, pfi_written(&hub->page_reply));
    if (exchange.last || hub->page_reply.status != PF_OK)
        pfi_connection_refuse(self);
    pfi_request_tidy(hub, exchange.used);
    return true;
}
