/* Writing an edited tree. What has a span is copied from the old text, with the comments and white
 * space around it, and the rest is written in the manner of its neighbours. */
#include "text/edit/spans.h"

#include "text/escape/escape.h"

/* A new collection that is wider gets a line for each item. */
#define WIDEST_FLOW 72

typedef struct printer {
    pfi_edit *edit;
    pfi_writer *out;
    pfi_text line_break;
    size_t step;     /* of indentation, as the file has it */
    ptrdiff_t shift; /* of the lines of an item that has moved to another depth */
    bool requote;
} printer;

/* A collection whose items are being written. */
typedef struct listing {
    const pfi_yaml *node;
    const pfi_span *span; /* null unless its brackets or its indentation are kept */
    bool flow;
    size_t indent;
    bool on_line;           /* the first item goes on the line that has begun */
    bool lines;             /* in flow style, but with a line for each item */
    size_t count;           /* so far */
    const pfi_span *last;   /* the end of the last item, or null if that was new */
    const pfi_span *passed; /* the first old item whose place has not been reached */
} listing;

static void put_text(printer *self, pfi_text text) {
    if (text.length)
        pfi_write_raw(self->out, text.data, text.length);
}

static void put(printer *self, const char *text) {
    put_text(self, pfi_text_of(text));
}

static void put_spaces(printer *self, size_t count) {
    while (count-- > 0)
        put(self, " ");
}

static void new_line(printer *self, size_t indent) {
    put_text(self, self->line_break);
    put_spaces(self, indent);
}

static size_t shifted(const printer *self, size_t column) {
    return (ptrdiff_t)column + self->shift > 0 ? (size_t)((ptrdiff_t)column + self->shift) : 0;
}

static void copy(printer *self, size_t from, size_t to) {
    const char *text = self->edit->text.data;
    while (from < to) {
        size_t end = self->shift ? pfi_line_end(self->edit, from) : to, spaces = 0;
        end = end < to ? end + pfi_break_length(self->edit, end) : to;
        put_text(self, (pfi_text){text + from, end - from});
        bool broke = self->shift && pfi_line_end(self->edit, from) < end;
        while (broke && end + spaces < to && text[end + spaces] == ' ')
            spaces++;
        if (broke && (spaces || !pfi_break_length(self->edit, end)))
            put_spaces(self, shifted(self, spaces));
        from = end + spaces;
    }
}

/* Between tokens: the offset of the first '#', or `to`. */
static size_t first_comment(const printer *self, size_t from, size_t to) {
    const char *text = self->edit->text.data;
    const char *found = from < to ? memchr(text + from, '#', to - from) : NULL;
    return found ? (size_t)(found - text) : to;
}

static bool has_comment(const printer *self, size_t from, size_t to) {
    return first_comment(self, from, to) < to;
}

static bool has_break(const printer *self, size_t from, size_t to) {
    while (from < to && !pfi_break_length(self->edit, from))
        from++;
    return from < to;
}

static char last_byte(const printer *self) {
    return (char)(self->out->bytes.count ? self->out->bytes.items[self->out->bytes.count - 1] : 0);
}

/* JSON has fewer kinds of scalar, so the node becomes what is written. */
static void put_json_scalar(printer *self, pfi_yaml *node, bool is_key) {
    static const char *const words[][2] = {
        {"", "null"}, {".nan", "NaN"}, {".inf", "Infinity"}, {"-.inf", "-Infinity"}};
    node->plain &= !is_key;
    for (size_t i = 0; node->plain && i < PFI_COUNT_OF(words); i++)
        if (pfi_text_is(node->text, words[i][0])) {
            node->text = pfi_text_of(words[i][1]);
            node->tagged_float = i > 0;
        }
    if (pfi_yaml_resolve(node) == PFI_YAML_TEXT)
        pfi_escape_json(node->text, pfi_writer_sink(self->out));
    else
        put_text(self, node->text);
}

/* `quote` is the first byte of what it replaces, or 0. */
static void put_scalar(printer *self, pfi_yaml *node, const listing *in, bool is_key, char quote) {
    if (self->edit->json) {
        put_json_scalar(self, node, is_key);
        return;
    }
    pfi_text text = node->text;
    if (pfi_yaml_resolve(node) != PFI_YAML_TEXT) {
        bool unseen =
            text.length == 0 && (is_key || (in->flow && in->node->kind == PFI_YAML_SEQUENCE));
        put(self, unseen                 ? "!!null ''"
                  : node->tagged_float   ? "!!float "
                  : node->tagged_integer ? "!!int "
                                         : "");
        put_text(self, text);
        return;
    }
    put(self, node->tagged_text ? "!!str " : "");
    pfi_quoting quoting = pfi_yaml_quoting(text);
    if (node->plain &&
        strspn(text.data, "+-.0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ") ==
            text.length &&
        text.length > 1)
        quoting = PFI_QUOTE_NEVER; /* such as "yes" or "-inf", which a field may read as no text */
    quote = (char)(quote == '"' || quote == '\'' ? quote : 0);
    if (quote || quoting == PFI_QUOTE_ALWAYS || (in->flow && quoting == PFI_QUOTE_IN_FLOW))
        pfi_yaml_write_quoted(self->out, text, quote);
    else
        put_text(self, text);
}

/* Roughly, in flow style; and more than any limit if it asks for lines. */
static size_t width_of(const pfi_yaml *node) {
    if (node->count > 0 && node->block)
        return WIDEST_FLOW + 1;
    size_t width = node->text.length;
    for (size_t i = 0; i < pfi_yaml_length(node) && width <= WIDEST_FLOW; i++)
        width += width_of(node->items[i]) + strlen(", ");
    return width;
}

static bool wants_lines(const pfi_yaml *node) {
    return node->count > 0 && width_of(node) > WIDEST_FLOW;
}

static void put_items(printer *self, listing *list);

/* On the line that has begun; for a block, straight after the indicator. */
static void put_new(printer *self, pfi_yaml *node, const listing *in, bool is_key, char quote) {
    bool mapping = node->kind == PFI_YAML_MAPPING, in_mapping = in->node->kind == PFI_YAML_MAPPING;
    listing list = {.node = node, .indent = in->indent + self->step};
    if (node->kind == PFI_YAML_SCALAR) {
        put_scalar(self, node, in, is_key, quote);
    } else if (!in->flow && !is_key && wants_lines(node)) {
        list.on_line = !in_mapping && last_byte(self) == '-';
        list.indent = list.on_line ? in->indent + strlen("- ") : list.indent;
        put(self, list.on_line ? " " : "");
        put_items(self, &list);
    } else {
        list.flow = true;
        list.lines = in->lines && wants_lines(node);
        put(self, mapping ? "{" : "[");
        put_items(self, &list);
        if (list.lines)
            new_line(self, in->indent);
        put(self, mapping ? "}" : "]");
    }
}

/* With the space that parts it from an indicator. */
static void put_new_value(printer *self, pfi_yaml *node, const listing *in) {
    bool unseen = pfi_yaml_empty(node) && !in->flow;
    if (!unseen && (in->flow || !wants_lines(node)))
        put(self, " ");
    put_new(self, node, in, false, 0);
}

static const pfi_span *end_of_item(const pfi_span *item) {
    return item->parent->value->kind == PFI_YAML_MAPPING ? item->next : item;
}

/* Writes the comments above the old items that have gone, up to `item` or to the end. */
static void pass_to(printer *self, listing *list, const pfi_span *item) {
    for (; list->passed &&
           (!item || (item->parent == list->span && list->passed->head <= item->head));
         list->passed = end_of_item(list->passed)->next) {
        const pfi_span *gone = list->passed;
        if (gone->stays || gone == item || !has_comment(self, gone->lead, gone->head))
            continue;
        size_t end = gone->head;
        while (self->edit->text.data[end - 1] != '#')
            end--;
        bool trims = list->on_line && !list->flow;
        copy(self, trims ? first_comment(self, gone->lead, end) : gone->lead,
             pfi_line_end(self->edit, end));
        list->on_line = false;
        list->lines = true;
    }
}

static void put_collection(printer *self, const pfi_yaml *node, const pfi_span *span,
                           const listing *in) {
    listing list = {.node = node, .span = span, .flow = span->flow, .passed = span->first};
    const pfi_span *first = span->first;
    list.lines = span->flow && (first ? has_break(self, first->lead, first->head)
                                      : in->lines && wants_lines(node));
    list.indent = first && (!span->flow || list.lines)
                      ? shifted(self, pfi_column_of(self->edit, first->head))
                      : in->indent + self->step;
    list.on_line = !span->flow && span->inner == span->content;
    bool adds_braces = span->flow && !span->bracketed && node->count != 1;
    copy(self, span->slot, span->inner);
    put(self, adds_braces ? "{" : "");
    put_items(self, &list);
    bool after_comment =
        span->flow && list.last && has_comment(self, list.last->comma, list.last->stop);
    if ((list.lines || after_comment) && span->bracketed && (!first || after_comment) &&
        !has_break(self, span->rest, span->end))
        new_line(self, in->indent);
    copy(self, span->rest, span->end);
    put(self, adds_braces ? "}" : "");
}

/* A block that has no items left, or has become something else, keeps its comments. */
static void put_over_block(printer *self, pfi_yaml *node, const pfi_span *span,
                           const listing *in) {
    listing old = {.span = span, .passed = span->first};
    bool spaced = span->parent && (last_byte(self) != ' ');
    put(self, spaced && span->anchor.length ? " " : "");
    put_text(self, span->anchor);
    if (spaced || span->anchor.length)
        put_new_value(self, node, in);
    else
        put_new(self, node, in, false, 0);
    size_t comment = first_comment(self, span->slot, span->inner);
    put(self, comment < span->inner ? " " : "");
    copy(self, comment, comment < span->inner ? pfi_line_end(self->edit, comment) : comment);
    pass_to(self, &old, NULL);
}

static bool is_as_written(const printer *self, const pfi_yaml *node, const pfi_span *span) {
    if (span->target)
        return span->target->named && pfi_yaml_same(node, span->target->named);
    bool block = span->content < span->end && strchr("|>", self->edit->text.data[span->content]);
    return node->kind == PFI_YAML_SCALAR && pfi_yaml_same(node, span->value) &&
           !(block && self->requote);
}

/* In the place of `span`, from its slot to its end. */
static void put_node(printer *self, pfi_yaml *node, pfi_span *span, const listing *in,
                     bool is_key) {
    bool same_kind =
        !span->target && node->kind == span->value->kind && node->kind != PFI_YAML_SCALAR;
    bool outgrown = !span->first && !in->flow && wants_lines(node);
    if (is_as_written(self, node, span)) {
        copy(self, span->slot, span->end);
    } else if (same_kind && (span->flow ? !outgrown : node->count > 0)) {
        put_collection(self, node, span, in);
    } else if (span->first && !span->flow) {
        put_over_block(self, node, span, in);
    } else if (!in->flow && !is_key && (wants_lines(node) || pfi_yaml_empty(node)) &&
               !has_comment(self, span->slot, span->start)) {
        put(self, span->anchor.length ? " " : "");
        put_text(self, span->anchor);
        put_new_value(self, node, in);
    } else {
        listing inline_only = *in;
        inline_only.flow |= node->kind != PFI_YAML_SCALAR;
        put(self, span->lacks_colon ? ":" : "");
        copy(self, span->slot, span->start);
        bool touches = span->slot == span->start &&
                       (span->is_value ? !self->edit->json : !in->flow && !is_key);
        put(self, touches ? " " : "");
        put_text(self, span->anchor);
        put(self, span->anchor.length ? " " : "");
        char first = (char)(span->content < span->end ? self->edit->text.data[span->content] : 0);
        put_new(self, node, &inline_only, is_key, first);
    }
    span->named = node;
}

/* Ends the item before, if there is one. */
static void put_comma(printer *self, listing *list, bool wanted) {
    const pfi_span *last = list->last;
    bool had = last && last->comma > last->end;
    if (had)
        copy(self, last->end, last->comma - 1);
    put(self, wanted && list->count > 0 ? "," : "");
    if (last)
        copy(self, last->comma, last->stop);
}

static void lead_flow_item(printer *self, listing *list, const pfi_span *item) {
    put_comma(self, list, true);
    size_t before = self->out->bytes.count;
    if (item)
        pass_to(self, list, item);
    bool must_break =
        self->out->bytes.count > before || (list->last && list->last->stop > list->last->comma);
    const pfi_span *first = list->span ? list->span->first : NULL;
    const pfi_span *model = list->count == 0 ? first : item != first ? item : NULL;
    if (item && has_comment(self, item->lead, item->head)) {
        put(self, last_byte(self) != ' ' && self->edit->text.data[item->lead] == '#' ? " " : "");
        copy(self, item->lead, item->head);
    } else if (model && !has_comment(self, model->lead, model->head) &&
               (!must_break || has_break(self, model->lead, model->head))) {
        copy(self, model->lead, model->head);
    } else if (list->lines || must_break) {
        new_line(self, list->indent);
    } else {
        put(self, list->count > 0 ? " " : "");
    }
}

static void lead_block_item(printer *self, listing *list, const pfi_span *item) {
    if (item && item->parent == list->span)
        pass_to(self, list, item);
    bool commented = item && has_comment(self, item->lead, item->head);
    if (list->on_line && commented)
        copy(self, first_comment(self, item->lead, item->head), item->head);
    else if (!list->on_line && item && item->lead < item->head &&
             (commented || list->count > 0 || item == item->parent->first))
        copy(self, item->lead, item->head);
    else if (!list->on_line)
        new_line(self, list->indent);
    list->on_line = false;
}

/* The span of a pair or an element, if its old text can stand in this collection. */
static pfi_span *old_item(const listing *list, const pfi_yaml *key, const pfi_yaml *value) {
    pfi_span *item = pfi_item_of(key ? key : value)->span;
    if (!item || !item->parent || item->is_value || item->parent->value->kind != list->node->kind)
        return NULL;
    if (key && item->next->lacks_colon && !list->flow && !pfi_yaml_empty(value))
        return NULL;
    return item->parent == list->span || (!list->flow && !item->parent->flow) ? item : NULL;
}

static void put_item(printer *self, listing *list, pfi_yaml *key, pfi_yaml *value) {
    pfi_span *item = old_item(list, key, value);
    ptrdiff_t shift = self->shift;
    if (item && item->parent != list->span)
        self->shift = (ptrdiff_t)list->indent - (ptrdiff_t)pfi_column_of(self->edit, item->head);
    (list->flow ? lead_flow_item : lead_block_item)(self, list, item);
    list->count++;
    list->last = item ? end_of_item(item) : NULL;
    if (item) {
        copy(self, item->head, item->slot);
        if (key) {
            put_node(self, key, item, list, true);
            copy(self, item->end, item->next->slot);
        }
        put_node(self, value, key ? item->next : item, list, false);
        if (!list->flow)
            copy(self, list->last->end, list->last->stop);
    } else if (key || !list->flow) {
        if (key)
            put_new(self, key, list, true, 0);
        put(self, key ? ":" : "-");
        put_new_value(self, value, list);
    } else {
        put_new(self, value, list, false, 0);
    }
    self->shift = shift;
}

/* The `index`th mapping that a merge key would give at this point of the text; or null. An alias
 * there follows its anchor, since the mapping's own keys can make up the difference. */
static const pfi_yaml *merge_source(pfi_yaml *value, size_t index) {
    pfi_yaml *source = value->kind == PFI_YAML_SEQUENCE ? value->items[index] : value;
    const pfi_span *span = pfi_item_of(source)->span;
    if (!span || !span->target)
        return source;
    if (!span->target->named || span->target->named->kind != PFI_YAML_MAPPING)
        return NULL;
    *source = *span->target->named;
    return source;
}

static size_t merge_source_count(const pfi_yaml *value) {
    return value->kind == PFI_YAML_SEQUENCE ? value->count : 1;
}

/* Whether the mapping has every key that its merge key would give it. */
static bool merge_holds(const pfi_yaml *mapping, pfi_yaml *value) {
    for (size_t i = 0; i < merge_source_count(value); i++) {
        const pfi_yaml *source = merge_source(value, i);
        if (!source)
            return false;
        for (size_t pair = 0; pair < source->count; pair++)
            if (pfi_edit_index(mapping, pfi_yaml_key(source, pair)->text) == SIZE_MAX)
                return false;
    }
    return true;
}

static bool merge_gives(pfi_yaml *value, const pfi_yaml *key, const pfi_yaml *wanted) {
    for (size_t i = 0; i < merge_source_count(value); i++) {
        const pfi_yaml *source = merge_source(value, i);
        size_t at = pfi_edit_index(source, key->text);
        if (at != SIZE_MAX)
            return pfi_yaml_same(pfi_yaml_value(source, at), wanted);
    }
    return false;
}

static void put_pairs(printer *self, listing *list) {
    const pfi_edit_item *mapping = pfi_item_of(list->node);
    pfi_span *merge =
        mapping->merge && mapping->merge->parent == list->span ? mapping->merge : NULL;
    bool merges = false;
    for (size_t i = 0; i <= list->node->count; i++) {
        pfi_yaml *key = i < list->node->count ? pfi_yaml_key(list->node, i) : NULL;
        const pfi_edit_item *item = pfi_item_of(key);
        if (merge && (!key || item->merged || (item->span && item->span->head > merge->head))) {
            pfi_edit_item merge_key = {.yaml = *merge->value, .span = merge};
            merges = merge_holds(list->node, mapping->merge_value);
            if (merges)
                put_item(self, list, &merge_key.yaml, mapping->merge_value);
            merge->named = NULL;
            merge = NULL;
        }
        if (key && !(merges && item->merged &&
                     merge_gives(mapping->merge_value, key, pfi_yaml_value(list->node, i))))
            put_item(self, list, key, pfi_yaml_value(list->node, i));
    }
}

static void put_items(printer *self, listing *list) {
    if (list->node->kind == PFI_YAML_MAPPING)
        put_pairs(self, list);
    else
        for (size_t i = 0; i < list->node->count; i++)
            put_item(self, list, NULL, list->node->items[i]);
    const pfi_span *old_last = list->span ? list->span->last : NULL;
    if (list->flow)
        put_comma(self, list, old_last && old_last->comma > old_last->end);
    size_t before = self->out->bytes.count;
    pass_to(self, list, NULL);
    if (list->flow && self->out->bytes.count > before &&
        !has_break(self, list->span->rest, list->span->end)) {
        new_line(self, list->indent);
        list->last = NULL;
    }
}

/* Also finds the file's step of indentation. */
static void clear_spans(printer *self, pfi_span *span) {
    span->named = NULL;
    span->stays = false;
    const pfi_span *outer = span->is_value ? span->parent->first : NULL;
    if (!self->step && outer && span->first && span->value->kind == PFI_YAML_MAPPING &&
        has_break(self, span->slot, span->first->head) && (!span->flow || self->edit->json)) {
        size_t inside = pfi_column_of(self->edit, span->first->head),
               outside = pfi_column_of(self->edit, outer->head);
        self->step = inside > outside ? inside - outside : 0;
    }
    for (pfi_span *inner = span->first; inner; inner = inner->next)
        clear_spans(self, inner);
}

static void mark_spans(const pfi_yaml *node) {
    if (pfi_item_of(node)->span)
        pfi_item_of(node)->span->stays = true;
    for (size_t i = 0; i < pfi_yaml_length(node); i++)
        mark_spans(node->items[i]);
}

void pfi_edit_print(pfi_edit *edit, bool requote, pfi_writer *out) {
    static const pfi_yaml no_collection = {.kind = PFI_YAML_MAPPING};
    printer self = {.edit = edit, .out = out, .line_break = {"\n", 1}, .requote = requote};
    size_t first_break = pfi_line_end(edit, 0), length = edit->text.length;
    if (first_break < length && edit->text.data[first_break] == '\r')
        self.line_break =
            (pfi_text){edit->text.data + first_break, pfi_break_length(edit, first_break)};
    pfi_span *span = pfi_item_of(edit->root)->span;
    if (span)
        clear_spans(&self, span);
    mark_spans(edit->root);
    self.step = self.step ? self.step : 2;
    listing top = {.node = &no_collection, .flow = true};
    copy(&self, 0, span ? span->slot : length);
    if (span) {
        put_node(&self, edit->root, span, &top, false);
        copy(&self, span->end, length);
        return;
    }
    if (pfi_column_of(edit, length) > 0)
        new_line(&self, 0);
    if (edit->root->count > 0)
        put_items(&self, &(listing){.node = edit->root, .on_line = true});
    else
        put_new(&self, edit->root, &top, false, 0);
    new_line(&self, 0);
}
