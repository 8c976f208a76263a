/* Finding the bytes of each node and item. The parser's marks are right for what has text of its
 * own; indicators, empty values and the ends of blocks are found by looking. */
#include "text/edit/spans.h"

typedef struct span_reader {
    pfi_edit *edit;
    pfi_span *root, *open;
    pfi_table anchored;   /* spans, by their values' addresses */
    size_t offset, index; /* a character's, in bytes and in characters */
} span_reader;

static char byte_at(const pfi_edit *edit, size_t at) {
    return (char)(at < edit->text.length ? edit->text.data[at] : 0);
}

static bool stands_at(const pfi_edit *edit, size_t at, const char *bytes) {
    size_t length = strlen(bytes);
    return at + length <= edit->text.length && memcmp(edit->text.data + at, bytes, length) == 0;
}

static size_t text_start(const pfi_edit *edit) {
    return stands_at(edit, 0, "\xEF\xBB\xBF") ? 3 : 0;
}

size_t pfi_break_length(const pfi_edit *edit, size_t at) {
    char byte = byte_at(edit, at);
    if (byte == '\r' || byte == '\n')
        return stands_at(edit, at, "\r\n") ? 2 : 1;
    if ((uint8_t)byte < 0x80 || edit->json)
        return 0;
    if (stands_at(edit, at, "\xC2\x85"))
        return 2;
    return stands_at(edit, at, "\xE2\x80\xA8") || stands_at(edit, at, "\xE2\x80\xA9") ? 3 : 0;
}

size_t pfi_line_end(const pfi_edit *edit, size_t at) {
    while (at < edit->text.length && !pfi_break_length(edit, at))
        at++;
    return at;
}

size_t pfi_column_of(const pfi_edit *edit, size_t at) {
    size_t start = at, first = text_start(edit);
    while (start > first && !strchr("\r\n", byte_at(edit, start - 1)))
        start--;
    return at - start;
}

static size_t skip_spaces(const pfi_edit *edit, size_t at) {
    while (byte_at(edit, at) == ' ' || byte_at(edit, at) == '\t')
        at++;
    return at;
}

/* Over white space and comments. */
static size_t next_token(const pfi_edit *edit, size_t at) {
    for (;; at += pfi_break_length(edit, at)) {
        at = skip_spaces(edit, at);
        if (byte_at(edit, at) == '#')
            at = pfi_line_end(edit, at);
        if (!pfi_break_length(edit, at))
            return at;
    }
}

static size_t offset_of(span_reader *in, size_t index) {
    for (; in->index < index && in->offset < in->edit->text.length; in->index++)
        for (in->offset++; (byte_at(in->edit, in->offset) & 0xC0) == 0x80;)
            in->offset++;
    for (; in->index > index; in->index--)
        for (in->offset--; (byte_at(in->edit, in->offset) & 0xC0) == 0x80;)
            in->offset--;
    return in->offset;
}

/* Gives the end of the anchor and the tag. */
static size_t read_properties(const pfi_edit *edit, pfi_span *span, int count) {
    size_t at = span->start;
    while (count-- > 0) {
        size_t start = at = next_token(edit, at);
        const char *enders = stands_at(edit, at, "!<") ? " \t" : " \t,[]{}";
        while (!strchr(enders, byte_at(edit, at)) && !pfi_break_length(edit, at))
            at++;
        if (byte_at(edit, start) == '&')
            span->anchor = (pfi_text){edit->text.data + start, at - start};
    }
    return at;
}

static size_t scalar_end(const pfi_edit *edit, size_t content, size_t end) {
    char first = byte_at(edit, content);
    if (first == '"') { /* the parser may have read a shorter spelling */
        for (end = content + 1; end < edit->text.length && byte_at(edit, end) != '"'; end++)
            end += byte_at(edit, end) == '\\';
        return end + 1;
    }
    if (first != '|' && first != '>')
        return end;
    /* A block takes in the empty lines after it, which are its own only with a '+'. */
    bool keeps = byte_at(edit, content + 1) == '+' ||
                 (byte_at(edit, content + 1) > '0' && byte_at(edit, content + 2) == '+');
    size_t last = pfi_line_end(edit, content);
    for (size_t at = last; at < end;) {
        size_t start = at + pfi_break_length(edit, at);
        at = pfi_line_end(edit, start);
        if (at <= end && start < end && (keeps || skip_spaces(edit, start) < at))
            last = at;
    }
    return last;
}

/* Ends the item whose last node this is. */
static void close_item(const pfi_edit *edit, pfi_span *span) {
    pfi_span *parent = span->parent;
    if (!parent || (parent->value->kind == PFI_YAML_MAPPING && !span->is_value))
        return;
    size_t next = parent->bracketed ? next_token(edit, span->end) : span->end;
    span->comma = parent->bracketed && byte_at(edit, next) == ',' ? next + 1 : span->end;
    bool comment = byte_at(edit, skip_spaces(edit, span->comma)) == '#';
    bool to_line_end = !parent->flow || (comment && parent->bracketed);
    span->stop = parent->rest = to_line_end ? pfi_line_end(edit, span->comma) : span->comma;
}

/* Finds the indicators before a node. */
static void join_parent(const pfi_edit *edit, pfi_span *span, pfi_span *parent) {
    pfi_span *before = parent->last;
    bool mapping = parent->value->kind == PFI_YAML_MAPPING;
    span->parent = parent;
    span->is_value = mapping && before && !before->is_value;
    *(before ? &before->next : &parent->first) = span;
    parent->last = span;
    if (span->is_value) {
        size_t colon = next_token(edit, before->end);
        span->lacks_colon = byte_at(edit, colon) != ':' || colon >= span->start;
        span->slot = span->lacks_colon ? before->end : colon + 1;
        return;
    }
    span->lead = parent->rest;
    span->head = next_token(edit, span->lead);
    bool indicated =
        mapping ? byte_at(edit, span->head) == '?' && span->head < span->start : !parent->flow;
    span->slot = span->head + indicated;
}

static void open_collection(const pfi_edit *edit, pfi_span *span, size_t after_properties,
                            size_t token_end) {
    span->bracketed =
        span->flow && token_end == span->content + 1 && strchr("[{", byte_at(edit, span->content));
    span->inner = span->content + span->bracketed;
    if (!span->flow && span->parent) {
        size_t line_end =
            pfi_line_end(edit, after_properties > span->start ? after_properties : span->slot);
        span->inner = line_end < span->content ? line_end : span->content;
    }
    span->rest = span->inner;
}

static pf_status see(void *user, pfi_yaml_token token) {
    span_reader *in = user;
    pfi_edit *edit = in->edit;
    size_t start = offset_of(in, token.start), end = offset_of(in, token.end);
    pfi_span *span = in->open;
    if (token.closes) {
        span->end = span->bracketed ? end : span->rest;
        in->open = span->parent;
        close_item(edit, span);
        return PF_OK;
    }
    if (!in->open && pfi_yaml_empty(token.node))
        return PF_OK;
    span = pfi_arena_allocate(&edit->document.arena, 1, sizeof *span);
    if (!span)
        return PF_ERROR_MEMORY;
    *span = (pfi_span){.value = token.node, .flow = token.flow, .slot = start, .start = start};
    if (in->open)
        join_parent(edit, span, in->open);
    else
        in->root = span;
    uint64_t address = pfi_hash_word((uintptr_t)token.node);
    if (token.anchored)
        PFI_TRY(pfi_table_insert(edit->document.arena.allocator, &in->anchored, address, span));
    size_t after = read_properties(edit, span, edit->json ? 0 : token.anchored + token.tagged);
    span->content = next_token(edit, after);
    if (token.alias) {
        span->target = pfi_table_at(&in->anchored, address);
        span->end = end;
    } else if (token.node->kind != PFI_YAML_SCALAR) {
        open_collection(edit, span, after, end);
        in->open = span;
        return PF_OK;
    } else if (start == end) {
        span->start = span->content = span->end = span->slot;
    } else if (after >= end) {
        span->content = span->end = after;
    } else {
        span->end = scalar_end(edit, span->content, end);
    }
    close_item(edit, span);
    return PF_OK;
}

pf_status pfi_spans_read(pfi_edit *edit, pfi_span **root) {
    span_reader in = {.edit = edit, .offset = text_start(edit)};
    pfi_faults faults = {0};
    pfi_yaml_observe(&edit->document.arena, (pfi_text_file){edit->file.name, edit->text}, &faults,
                     &(pfi_yaml_observer){see, &in});
    pfi_table_free(edit->document.arena.allocator, &in.anchored);
    *root = in.root;
    return pfi_faults_finish(&faults);
}
