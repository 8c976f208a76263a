/* Laying a draft out in lines: what fits on one goes in flow style, and the rest in blocks. */
#include "text/draft.h"

#define LINE_WIDTH 99
/* What a line may hold however far it is indented. */
#define LEAST_ROOM 40
#define STEP 2
/* What lies deeper goes in flow style, so that neither indentation nor recursion grows with it. */
#define DEEPEST_INDENT 120
/* YAML wants a '?' before a key of over 1024 characters, and libyaml counts their bytes. */
#define WIDEST_SIMPLE_KEY 250

typedef struct printer {
    pfi_writer writer;
    size_t column;
} printer;

static void put_text(printer *out, pfi_text text) {
    pfi_write_raw(&out->writer, text.data, text.length);
    out->column += pfi_text_columns(text);
}

static void put(printer *out, const char *text) {
    put_text(out, pfi_text_of(text));
}

static void new_line(printer *out, size_t indent) {
    put(out, "\n");
    for (out->column = 0; out->column < indent;)
        put(out, " ");
}

static bool fits(const printer *out, size_t width, size_t indent) {
    size_t end = indent + LEAST_ROOM > LINE_WIDTH ? indent + LEAST_ROOM : LINE_WIDTH;
    return out->column + strlen(" ") + width <= end;
}

static bool is_quoted(const pfi_yaml_document_node *scalar, bool in_flow) {
    return scalar->quoting == PFI_QUOTE_ALWAYS || (in_flow && scalar->quoting != PFI_QUOTE_NEVER);
}

static void put_scalar(printer *out, const pfi_yaml_document_node *scalar, bool in_flow) {
    if (is_quoted(scalar, in_flow)) {
        pfi_write_quoted(&out->writer, scalar->text);
        out->column += scalar->width;
    } else {
        put_text(out, scalar->text);
    }
}

static bool is_key(const pfi_yaml_document_node *node) {
    return node->parent->kind == PFI_YAML_MAPPING && !node->is_value;
}

static bool is_complex(const pfi_yaml_document_node *key) {
    return key->kind != PFI_YAML_SCALAR || key->width > WIDEST_SIMPLE_KEY;
}

/* What goes before an item of a collection in flow style. */
static void put_lead(printer *out, const pfi_yaml_document_node *item, size_t indent, bool wrap) {
    if (item->is_value)
        return;
    bool first = item == item->parent->first, key = is_key(item);
    put(out, first ? "" : ",");
    size_t width = key ? item->width + strlen(": ") + item->next->width : item->width;
    if (wrap && !fits(out, width, indent))
        new_line(out, indent);
    else
        put(out, first ? "" : " ");
    put(out, key && is_complex(item) ? "? " : "");
}

static void put_flow(printer *out, const pfi_yaml_document_node *top, size_t indent, bool wrap) {
    for (const pfi_yaml_document_node *at = top;;) {
        if (at != top)
            put_lead(out, at, indent, wrap);
        if (at->kind == PFI_YAML_SCALAR)
            put_scalar(out, at, true);
        else
            put(out, at->kind == PFI_YAML_MAPPING ? "{" : "[");
        if (at->first) {
            at = at->first;
            continue;
        }
        for (;; at = at->parent) {
            if (at->kind != PFI_YAML_SCALAR)
                put(out, at->kind == PFI_YAML_MAPPING ? "}" : "]");
            if (at == top)
                return;
            if (at->next)
                break;
        }
        put(out, is_key(at) ? ": " : "");
        at = at->next;
    }
}

/* Cuts off what comes before the next line break; or, if `fold`, the next lone space. */
static pfi_text take_piece(pfi_text *rest, bool fold) {
    const char *data = rest->data;
    size_t end = 0;
    while (end < rest->length &&
           (fold ? data[end] != ' ' || data[end - 1] == ' ' || data[end + 1] == ' '
                 : data[end] != '\n'))
        end++;
    size_t taken = end + (end < rest->length);
    *rest = (pfi_text){data + taken, rest->length - taken};
    return (pfi_text){data, end};
}

/* False, with nothing written, if the text has no place to break. */
static bool put_lines(printer *out, pfi_text text, size_t indent) {
    if (!pfi_text_suits_block(text))
        return false;
    bool ends_line = text.data[text.length - 1] == '\n';
    text.length -= ends_line;
    bool fold = !memchr(text.data, '\n', text.length);
    pfi_text piece = take_piece(&text, fold);
    if (text.length == 0)
        return false;
    put(out, fold ? " >" : " |");
    put(out, ends_line ? "" : "-");
    new_line(out, indent);
    put_text(out, piece);
    while (text.length > 0) {
        piece = take_piece(&text, fold);
        if (fold && fits(out, pfi_text_columns(piece), indent))
            put(out, " ");
        else
            new_line(out, piece.length > 0 ? indent : 0);
        put_text(out, piece);
    }
    return true;
}

static void put_block(printer *out, const pfi_yaml_document_node *collection, size_t indent);

/* Goes on after a '-', '?' or ':'. A block may start on that very line unless it follows a key. */
static void put_item(printer *out, const pfi_yaml_document_node *node, size_t indent,
                     bool after_key) {
    if (node->kind == PFI_YAML_SCALAR) {
        size_t width = is_quoted(node, false) ? node->width : pfi_text_columns(node->text);
        bool words = node->text.length > LEAST_ROOM;
        if (words && !fits(out, width, indent) && put_lines(out, node->text, indent))
            return;
        put(out, " ");
        put_scalar(out, node, false);
    } else if (!node->first && node->bare) {
        return;
    } else if (!node->first || (!node->block && fits(out, node->width, indent))) {
        put(out, " ");
        put_flow(out, node, indent, false);
    } else if (indent > DEEPEST_INDENT) {
        put(out, " ");
        put_flow(out, node, indent, true);
    } else {
        if (after_key)
            new_line(out, indent);
        else
            put(out, " ");
        put_block(out, node, indent);
    }
}

static void put_block(printer *out, const pfi_yaml_document_node *collection, size_t indent) {
    for (const pfi_yaml_document_node *item = collection->first; item; item = item->next) {
        if (item != collection->first) {
            put(out, collection->spaced ? "\n" : "");
            new_line(out, indent);
        }
        if (collection->kind == PFI_YAML_SEQUENCE) {
            put(out, "-");
            put_item(out, item, indent + STEP, false);
            continue;
        }
        bool simple = !is_complex(item);
        if (simple) {
            put_scalar(out, item, false);
        } else {
            put(out, "?");
            put_item(out, item, indent + STEP, false);
            new_line(out, indent);
        }
        put(out, ":");
        item = item->next;
        put_item(out, item, indent + STEP, simple);
    }
}

pf_status pfi_yaml_document_print(const pf_allocator *allocator,
                                  const pfi_yaml_document_node *root, pf_sink sink) {
    printer out = {0};
    pfi_writer_init(&out.writer, allocator);
    if (root->first)
        put_block(&out, root, 0);
    else
        put(&out, "{}");
    put(&out, "\n");
    pf_status status = out.writer.status;
    if (status == PF_OK && !sink.write(sink.user, out.writer.bytes.items, out.writer.bytes.count))
        status = PFI_FAIL(PF_ERROR_IO, "the sink refused the YAML");
    pfi_writer_free(&out.writer);
    return status;
}
