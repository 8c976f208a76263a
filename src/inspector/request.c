/* Reading the head of an HTTP request, with http-parser. */
#include "inspector/request.h"

#include <http_parser.h>

typedef struct reading {
    pfi_request *request;
    pfi_text *value; /* of the header whose name came last, if it is one that matters */
    bool whole;
} reading;

static int take_target(http_parser *parser, const char *at, size_t length) {
    reading *self = parser->data;
    const char *query = memchr(at, '?', length);
    self->request->path = (pfi_text){at, query ? (size_t)(query - at) : length};
    return 0;
}

static int take_name(http_parser *parser, const char *at, size_t length) {
    reading *self = parser->data;
    pfi_text name = {at, length};
    self->value = pfi_text_is_word(name, "host")            ? &self->request->host
                  : pfi_text_is_word(name, "origin")        ? &self->request->origin
                  : pfi_text_is_word(name, "authorization") ? &self->request->authorization
                                                            : NULL;
    return 0;
}

/* A second value for one of those headers is a fault. */
static int take_value(http_parser *parser, const char *at, size_t length) {
    reading *self = parser->data;
    if (!self->value)
        return 0;
    if (self->value->data)
        return -1;
    *self->value = (pfi_text){at, length};
    return 0;
}

static int end_head(http_parser *parser) {
    reading *self = parser->data;
    self->whole = true;
    http_parser_pause(parser, 1);
    return 0;
}

pf_status pfi_request_read(pfi_text input, pfi_request *request) {
    static const http_parser_settings settings = {.on_url = take_target,
                                                  .on_header_field = take_name,
                                                  .on_header_value = take_value,
                                                  .on_headers_complete = end_head};
    *request = (pfi_request){0};
    reading self = {.request = request};
    http_parser parser = {.data = &self};
    http_parser_init(&parser, HTTP_REQUEST);
    size_t size = input.length < PFI_LONGEST_HEAD ? input.length : PFI_LONGEST_HEAD;
    size_t parsed = http_parser_execute(&parser, &settings, input.data, size);
    if (!self.whole && HTTP_PARSER_ERRNO(&parser) != HPE_OK)
        return PFI_FAIL(PF_ERROR_FORMAT, "the request is not valid HTTP");
    if (!self.whole && size == PFI_LONGEST_HEAD)
        return PFI_FAIL(PF_ERROR_LIMIT, "the headers are longer than the limit of %zu bytes",
                        PFI_LONGEST_HEAD);
    if (!self.whole)
        return PF_OK;
    if ((parser.flags & F_CHUNKED) || parser.uses_transfer_encoding)
        return PFI_FAIL(PF_ERROR_FORMAT, "a body needs a Content-Length");
    /* The parser pauses before the head's last byte. */
    request->head_size = parsed + 1;
    request->body_size = parser.flags & F_CONTENTLENGTH ? parser.content_length : 0;
    request->is_get = parser.method == HTTP_GET;
    request->is_post = parser.method == HTTP_POST;
    request->keep_alive = http_should_keep_alive(&parser);
    return PF_OK;
}
