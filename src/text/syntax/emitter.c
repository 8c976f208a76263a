/* Emitting a document. Its nodes are measured as they are made, with the quotes that they need;
 * then what fits on one line goes in flow style, and the rest in blocks. */
#include "text/syntax/syntax.h"

#include "text/escape/escape.h"

#include <stdio.h>

#define LINE_WIDTH 99
/* What a line may hold however far it is indented. */
#define LEAST_ROOM 40
#define STEP 2
/* What lies deeper goes in flow style, so that neither indentation nor recursion grows with it. */
#define DEEPEST_INDENT 120
/* YAML wants a '?' before a key of over 1024 characters, and libyaml counts their bytes. */
#define WIDEST_SIMPLE_KEY 250
#define ESCAPE_SIZE 8

/* Besides controls: what YAML forbids, and spaces that would mislead the eye. */
static bool needs_escape(uint32_t code) {
    return pfi_is_control(code) || code == 0xA0 || code == 0x200B || code == 0xFEFF ||
           code == 0xFFFE || code == 0xFFFF;
}

static bool has_escapes(pfi_text text) {
    for (size_t at = 0; at < text.length;)
        if (needs_escape(pfi_next_character(text, &at)))
            return true;
    return false;
}

static bool has(pfi_text text, char byte) {
    return text.length > 0 && memchr(text.data, byte, text.length);
}

static bool is_letter(char byte) {
    return (byte | 0x20) >= 'a' && (byte | 0x20) <= 'z';
}

static bool is_reserved_word(pfi_text text) {
    static const char *const words[] = {"y",    "n",     "yes",  "no",  "on",  "off",
                                        "true", "false", "null", "nan", "inf", "infinity"};
    for (size_t i = 0; i < PFI_COUNT_OF(words); i++)
        if (pfi_text_is_word(text, words[i]))
            return true;
    return false;
}

/* Readers differ over numbers, dates and signs, so only starts that none of those has are safe. */
static bool starts_safely(pfi_text text) {
    char first = text.data[0];
    if (first == '.')
        return has(text, '/') &&
               (text.data[1] == '/' || (text.data[1] == '.' && text.data[2] == '/'));
    if (first == '_')
        return text.length > 1 && is_letter(text.data[1]);
    return is_letter(first) || (uint8_t)first >= 0x80 || first == '$' || first == '/';
}

pfi_quoting pfi_yaml_quoting(pfi_text text) {
    if (text.length == 0 || !starts_safely(text) || is_reserved_word(text) || has_escapes(text))
        return PFI_QUOTE_ALWAYS;
    pfi_quoting quoting = PFI_QUOTE_NEVER;
    for (size_t at = 0; at < text.length; at++) {
        bool last = at + 1 == text.length;
        if (text.data[at] == ':' && (last || text.data[at + 1] == ' '))
            return PFI_QUOTE_ALWAYS;
        if (text.data[at] == ' ' && (last || text.data[at + 1] == '#'))
            return PFI_QUOTE_ALWAYS;
        if (strchr(",[]{}:?", text.data[at]))
            quoting = PFI_QUOTE_IN_FLOW;
    }
    return quoting;
}

/* One for each character. */
static size_t columns_of(pfi_text text) {
    size_t columns = 0;
    for (size_t at = 0; at < text.length; at++)
        columns += ((uint8_t)text.data[at] & 0xC0) != 0x80;
    return columns;
}

static bool suits_single_quotes(pfi_text text) {
    return (has(text, '"') || has(text, '\\')) && !has(text, '\'') && !has_escapes(text);
}

/* Gives the length of what stands for the character in double quotes; 0 if that is itself. */
static size_t escape(uint32_t code, char text[ESCAPE_SIZE]) {
    static const char special[] = "\"\\\n\r\t", letters[] = "\"\\nrt";
    const char *found = code < 0x80 ? memchr(special, (int)code, sizeof special - 1) : NULL;
    if (found)
        return (size_t)snprintf(text, ESCAPE_SIZE, "\\%c", letters[found - special]);
    if (needs_escape(code))
        return (size_t)snprintf(text, ESCAPE_SIZE, "\\u%04X", (unsigned)(code & 0xFFFF));
    return 0;
}

/* The columns that it takes inside [ ]. */
static size_t quoted_width(pfi_text text, pfi_quoting quoting) {
    if (quoting == PFI_QUOTE_NEVER)
        return columns_of(text);
    size_t width = strlen("''");
    if (suits_single_quotes(text))
        return width + columns_of(text);
    for (size_t at = 0; at < text.length;) {
        char escaped[ESCAPE_SIZE];
        size_t length = escape(pfi_next_character(text, &at), escaped);
        width += length ? length : 1;
    }
    return width;
}

void pfi_yaml_write_quoted(pfi_writer *writer, pfi_text text, char wanted) {
    bool single = wanted ? wanted == '\'' && !has_escapes(text) : suits_single_quotes(text);
    pfi_write_raw(writer, single ? "'" : "\"", 1);
    for (size_t at = 0; at < text.length;) {
        char escaped[ESCAPE_SIZE];
        size_t start = at;
        uint32_t code = pfi_next_character(text, &at);
        size_t length = single ? 0 : escape(code, escaped);
        if (single && code == '\'')
            pfi_write_raw(writer, "'", 1);
        pfi_write_raw(writer, length ? escaped : text.data + start, length ? length : at - start);
    }
    pfi_write_raw(writer, single ? "'" : "\"", 1);
}

/* Whether the text can stand as a block of lines, which has no escapes, and would outlast an
 * editor that trims the ends of lines. */
static bool suits_block(pfi_text text) {
    if (text.length > 0 && text.data[text.length - 1] == '\n')
        text.length--;
    uint32_t before = '\n';
    for (size_t at = 0; at < text.length;) {
        uint32_t code = pfi_next_character(text, &at);
        if (code == '\n' ? before == ' ' : needs_escape(code))
            return false;
        before = code;
    }
    return before != '\n' && before != ' ' && text.data[0] != '\n' && text.data[0] != ' ';
}

void *pfi_yaml_document_allocate(pfi_yaml_document *document, size_t count, size_t size) {
    if (document->status != PF_OK)
        return NULL;
    void *room = pfi_arena_allocate(&document->arena, count, size);
    if (!room)
        document->status = PF_ERROR_MEMORY;
    return room;
}

static pfi_yaml_document_node *new_scalar(pfi_yaml_document *document, pfi_text text,
                                          pfi_quoting quoting) {
    pfi_yaml_document_node *node = pfi_yaml_document_allocate(document, 1, sizeof *node);
    if (node)
        *node = (pfi_yaml_document_node){.kind = PFI_YAML_SCALAR,
                                         .quoting = quoting,
                                         .text = text,
                                         .width = quoted_width(text, quoting)};
    return node;
}

pfi_yaml_document_node *pfi_yaml_document_text(pfi_yaml_document *document, pfi_text text) {
    return new_scalar(document, text, pfi_yaml_quoting(text));
}

pfi_yaml_document_node *pfi_yaml_document_word(pfi_yaml_document *document, const char *word) {
    size_t length = strlen(word);
    char *copy = pfi_yaml_document_allocate(document, length + 1, 1);
    if (!copy)
        return NULL;
    memcpy(copy, word, length + 1);
    return new_scalar(document, (pfi_text){copy, length}, PFI_QUOTE_NEVER);
}

pfi_yaml_document_node *pfi_yaml_document_collection(pfi_yaml_document *document,
                                                     pfi_yaml_kind kind) {
    pfi_yaml_document_node *node = pfi_yaml_document_allocate(document, 1, sizeof *node);
    if (node)
        *node = (pfi_yaml_document_node){.kind = kind, .width = strlen("[]"), .depth = 1};
    return node;
}

void pfi_yaml_document_add(pfi_yaml_document_node *collection, pfi_yaml_document_node *item) {
    if (!collection || !item)
        return;
    item->parent = collection;
    if (collection->last) {
        item->is_value = collection->kind == PFI_YAML_MAPPING && !collection->last->is_value;
        collection->last->next = item;
        collection->width += strlen(", ");
    } else {
        collection->first = item;
    }
    collection->last = item;
    collection->width += item->width;
    collection->block |= item->block;
    if (item->depth >= collection->depth)
        collection->depth = item->depth + 1;
}

void pfi_yaml_document_add_pair(pfi_yaml_document_node *mapping, pfi_yaml_document_node *key,
                                pfi_yaml_document_node *value) {
    if (!key || !value)
        return;
    pfi_yaml_document_add(mapping, key);
    pfi_yaml_document_add(mapping, value);
}

void pfi_yaml_document_put(pfi_yaml_document *document, pfi_yaml_document_node *mapping,
                           const char *key, pfi_yaml_document_node *value) {
    pfi_yaml_document_add_pair(mapping, pfi_yaml_document_word(document, key), value);
}

typedef struct emitter {
    pfi_writer writer;
    size_t column;
} emitter;

static void put_text(emitter *out, pfi_text text) {
    pfi_write_raw(&out->writer, text.data, text.length);
    out->column += columns_of(text);
}

static void put(emitter *out, const char *text) {
    put_text(out, pfi_text_of(text));
}

static void new_line(emitter *out, size_t indent) {
    put(out, "\n");
    for (out->column = 0; out->column < indent;)
        put(out, " ");
}

static bool fits(const emitter *out, size_t width, size_t indent) {
    size_t end = indent + LEAST_ROOM > LINE_WIDTH ? indent + LEAST_ROOM : LINE_WIDTH;
    return out->column + strlen(" ") + width <= end;
}

static bool is_quoted(const pfi_yaml_document_node *scalar, bool in_flow) {
    return scalar->quoting == PFI_QUOTE_ALWAYS || (in_flow && scalar->quoting != PFI_QUOTE_NEVER);
}

static void put_scalar(emitter *out, const pfi_yaml_document_node *scalar, bool in_flow) {
    if (is_quoted(scalar, in_flow)) {
        pfi_yaml_write_quoted(&out->writer, scalar->text, 0);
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
static void put_lead(emitter *out, const pfi_yaml_document_node *item, size_t indent, bool wrap) {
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

static void put_flow(emitter *out, const pfi_yaml_document_node *top, size_t indent, bool wrap) {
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
static bool put_lines(emitter *out, pfi_text text, size_t indent) {
    if (!suits_block(text))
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
        if (fold && fits(out, columns_of(piece), indent))
            put(out, " ");
        else
            new_line(out, piece.length > 0 ? indent : 0);
        put_text(out, piece);
    }
    return true;
}

static void put_block(emitter *out, const pfi_yaml_document_node *collection, size_t indent);

/* Goes on after a '-', '?' or ':'. A block may start on that very line unless it follows a key. */
static void put_item(emitter *out, const pfi_yaml_document_node *node, size_t indent,
                     bool after_key) {
    if (node->kind == PFI_YAML_SCALAR) {
        size_t width = is_quoted(node, false) ? node->width : columns_of(node->text);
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

static void put_block(emitter *out, const pfi_yaml_document_node *collection, size_t indent) {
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
    emitter out = {0};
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
