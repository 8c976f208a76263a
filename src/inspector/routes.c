/* Who is answered, and with what: a file of the page, a method's result, or a tab's way back. */
#include "inspector/inspector.h"
#include "inspector/request.h"

#include "service/service.h"

#include <stdio.h>

#define JSON "application/json"
#define CALL_PATH "/call/"
#define BEARER "Bearer "

/* The page loads nothing but its own files, makes no markup from text, and is shown in no other.
 */
#define POLICY                                                                                    \
    "Content-Security-Policy: default-src 'none'; script-src 'self'; style-src 'self'; "          \
    "img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; "                   \
    "frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'\r\n"        \
    "Cross-Origin-Opener-Policy: same-origin\r\n"                                                 \
    "Cross-Origin-Resource-Policy: same-origin\r\n"                                               \
    "X-Content-Type-Options: nosniff\r\n"                                                         \
    "Referrer-Policy: same-origin\r\n"                                                            \
    "Cache-Control: no-store\r\n"

static const struct {
    const char *suffix, *type;
} media_types[] = {{".html", "text/html; charset=utf-8"},
                   {".js", "text/javascript; charset=utf-8"},
                   {".css", "text/css; charset=utf-8"},
                   {".svg", "image/svg+xml"}};

static void respond(const pfi_exchange *exchange, const char *status, const char *type,
                    pfi_text body) {
    char head[sizeof POLICY + 256];
    int length = snprintf(
        head, sizeof head, "HTTP/1.1 %s\r\nContent-Type: %s\r\nContent-Length: %zu\r\n%s%s\r\n",
        status, type, body.length, POLICY, exchange->last ? "Connection: close\r\n" : "");
    pfi_write_raw(exchange->reply, head, (size_t)length);
    pfi_write_raw(exchange->reply, body.data, body.length);
}

/* {"KEY": value}. If that cannot be written, the reply fails. */
static void respond_json(const pfi_exchange *exchange, const char *status, const char *key,
                         pfi_text value) {
    pfi_writer body;
    pfi_writer_init(&body, exchange->reply->allocator);
    pfi_write_raw(&body, "{\"", 2);
    pfi_write_raw(&body, key, strlen(key));
    pfi_write_raw(&body, "\": ", 3);
    pf_status written = pfi_json_write(value, body.allocator, pfi_writer_sink(&body));
    pfi_write_raw(&body, "}\n", 2);
    if (written == PF_OK && body.status == PF_OK)
        respond(exchange, status, JSON, pfi_written(&body));
    else
        exchange->reply->status = pfi_failure();
    pfi_writer_free(&body);
}

static void respond_words(const pfi_exchange *exchange, const char *status, const char *key,
                          const char *first, const char *second) {
    pfi_writer words;
    pfi_writer_init(&words, exchange->reply->allocator);
    if (second)
        msgpack_pack_array(&words.packer, 2);
    pfi_write_word(&words, first);
    if (second)
        pfi_write_word(&words, second);
    if (words.status == PF_OK)
        respond_json(exchange, status, key, pfi_written(&words));
    else
        exchange->reply->status = words.status;
    pfi_writer_free(&words);
}

static void respond_error(const pfi_exchange *exchange, const char *status) {
    char message[PFI_DESCRIPTION_SIZE];
    pfi_describe_error(message);
    respond_words(exchange, status, "error", pf_status_name(pfi_failure()), message);
}

/* Cuts `prefix` off the text, if it starts so. */
static bool cut(pfi_text *text, const char *prefix) {
    size_t length = strlen(prefix);
    if (text->length < length || memcmp(text->data, prefix, length) != 0)
        return false;
    *text = (pfi_text){text->data + length, text->length - length};
    return true;
}

/* Another site's page has its own name in Origin, or in Host if it has made that lead here. */
static pf_status check_sender(const pfi_site *site, const pfi_request *request) {
    char port[8];
    snprintf(port, sizeof port, "%u", site->port);
    pfi_text host = request->host, origin = request->origin;
    if (!(cut(&host, "127.0.0.1:") || cut(&host, "localhost:")) || !pfi_text_is(host, port))
        return PFI_FAIL(PF_ERROR_DENIED, "the Host must be 127.0.0.1:%s or localhost:%s", port,
                        port);
    if (origin.data && !(cut(&origin, "http://") && pfi_text_equal(origin, request->host)))
        return PFI_FAIL(PF_ERROR_DENIED, "the request comes from another site's page");
    return PF_OK;
}

static bool presents(const pfi_request *request, const pfi_token *token) {
    pfi_text offered = request->authorization;
    return cut(&offered, BEARER) && pfi_token_matches(token, offered);
}

static bool serve_file(const pfi_exchange *exchange, pfi_text path) {
    if (!cut(&path, "/"))
        return false;
    if (path.length == 0)
        path = pfi_text_of("index.html");
    const pfi_page_file *file = pfi_page_files;
    while (file->name && !pfi_text_is(path, file->name))
        file++;
    for (size_t i = 0; file->name && i < PFI_COUNT_OF(media_types); i++)
        if (strcmp(strrchr(file->name, '.'), media_types[i].suffix) == 0) {
            respond(exchange, "200 OK", media_types[i].type,
                    (pfi_text){(const char *)file->bytes, file->size});
            return true;
        }
    return false;
}

/* A method's refusal is an answer like any other, so its status is 200. */
static void serve_call(const pfi_exchange *exchange, pfi_text method, pfi_text body) {
    const pf_allocator *allocator = exchange->reply->allocator;
    if (body.length == 0)
        body = pfi_text_of("[]");
    pfi_writer params;
    pfi_writer_init(&params, allocator);
    char *text = pfi_duplicate(allocator, body.data, body.length);
    pfi_text result;
    if (text && pfi_json_pack((pfi_text){text, body.length}, &params) == PF_OK &&
        exchange->call(exchange->connection, method, pfi_written(&params), &result) == PF_OK)
        respond_json(exchange, "200 OK", "result", result);
    else
        respond_error(exchange, "200 OK");
    pfi_release(allocator, text);
    pfi_writer_free(&params);
}

/* A request without the secret has no body. */
static void route(const pfi_exchange *exchange, const pfi_request *request, pfi_text body) {
    const pfi_site *site = exchange->site;
    pfi_text path = request->path;
    if (request->is_get && serve_file(exchange, path))
        return;
    if (!request->is_post) {
        (void)PFI_FAIL(PF_ERROR_NOT_FOUND, "there is no such file; a call is a POST");
        respond_error(exchange, "404 Not Found");
    } else if (pfi_text_is(path, "/proof")) {
        respond_words(exchange, "200 OK", "result", site->previous.proof.bytes, NULL);
    } else if (pfi_text_is(path, "/return") && presents(request, &site->previous.key)) {
        respond_words(exchange, "200 OK", "result", site->secret.bytes, NULL);
    } else if (!exchange->trusted) {
        (void)PFI_FAIL(PF_ERROR_DENIED, "the secret is wrong or missing: it follows the # of the "
                                        "printed address, and goes in 'Authorization: Bearer'");
        respond_error(exchange, "403 Forbidden");
    } else if (pfi_text_is(path, "/keys")) {
        respond_words(exchange, "200 OK", "result", site->next.proof.bytes, site->next.key.bytes);
    } else if (cut(&path, CALL_PATH)) {
        serve_call(exchange, path, body);
    } else {
        (void)PFI_FAIL(PF_ERROR_NOT_FOUND, "a call goes to " CALL_PATH "METHOD");
        respond_error(exchange, "404 Not Found");
    }
}

static void turn_down(pfi_exchange *exchange, const char *status) {
    exchange->used = exchange->input.length;
    exchange->last = true;
    respond_error(exchange, status);
}

static void answer(pfi_exchange *exchange) {
    pfi_request request;
    if (pfi_request_read(exchange->input, &request) != PF_OK) {
        turn_down(exchange, "400 Bad Request");
        return;
    }
    if (request.head_size == 0)
        return;
    if (check_sender(exchange->site, &request) != PF_OK) {
        turn_down(exchange, "403 Forbidden");
        return;
    }
    exchange->trusted = presents(&request, &exchange->site->secret);
    if (exchange->trusted && request.body_size > exchange->body_limit) {
        (void)PFI_FAIL(PF_ERROR_LIMIT, "the message is larger than the limit of %zu bytes",
                       exchange->body_limit);
        turn_down(exchange, "413 Content Too Large");
        return;
    }
    /* A stranger's body is not awaited, so what follows cannot be told from it. */
    pfi_text body = {exchange->input.data + request.head_size,
                     exchange->trusted ? (size_t)request.body_size : 0};
    if (exchange->input.length - request.head_size < body.length)
        return;
    exchange->used = request.head_size + body.length;
    exchange->last = !request.keep_alive || body.length < request.body_size ||
                     !(request.is_get || request.is_post);
    route(exchange, &request, body);
}

const pf_page *pf_inspector(void) {
    static const pf_page page = {answer};
    return &page;
}
