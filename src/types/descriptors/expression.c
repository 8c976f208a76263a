/* Parsing type expressions, and finding compound types by their parts. */
#include "types/descriptors/descriptors.h"

#define MAX_EXPRESSION_LENGTH 4096

static pf_type id_of(const pfi_type *type) {
    return type ? type->id : 0;
}

uint64_t pfi_compound_hash(pfi_compound compound) {
    uint32_t words[] = {compound.kind, id_of(compound.key), id_of(compound.element),
                        compound.count};
    return pfi_hash_bytes(words, sizeof words);
}

bool pfi_compound_matches(const void *item, const void *key) {
    const pfi_type *type = item;
    const pfi_compound *compound = key;
    return type->kind == compound->kind && type->count == compound->count &&
           id_of(type->key) == id_of(compound->key) &&
           id_of(type->element) == id_of(compound->element);
}

typedef struct expression_parser {
    pfi_text text;
    size_t at;
    const pfi_resolver *resolver; /* null to check the syntax alone */
    const char *fault;            /* of the syntax */
    bool too_large;
} expression_parser;

static bool is_space(char letter) {
    return letter == ' ' || letter == '\t' || letter == '\n' || letter == '\r';
}

static bool is_mark(char letter) {
    return letter == '<' || letter == '>' || letter == ',';
}

/* All before the next mark, without the space around it. */
static pfi_text take_word(expression_parser *parser) {
    const char *data = parser->text.data;
    size_t start = parser->at;
    while (parser->at < parser->text.length && !is_mark(data[parser->at]))
        parser->at++;
    size_t end = parser->at;
    while (start < end && is_space(data[start]))
        start++;
    while (start < end && is_space(data[end - 1]))
        end--;
    return start < end ? (pfi_text){data + start, end - start} : (pfi_text){"", 0};
}

static bool take_mark(expression_parser *parser, char mark) {
    if (parser->at == parser->text.length || parser->text.data[parser->at] != mark)
        return false;
    do
        parser->at++;
    while (parser->at < parser->text.length && is_space(parser->text.data[parser->at]));
    return true;
}

static bool refuse(expression_parser *parser, const char *fault) {
    parser->fault = fault;
    return false;
}

static bool refuse_size(expression_parser *parser, const char *fault) {
    parser->too_large = true;
    return refuse(parser, fault);
}

static bool take_comma(expression_parser *parser, const char *usage) {
    if (parser->at == parser->text.length)
        return refuse(parser, "it ends where its comma should be; YAML splits a value at a comma "
                              "inside { } or [ ], so add quotes around the whole type");
    return take_mark(parser, ',') || refuse(parser, usage);
}

static bool take_count(expression_parser *parser, uint32_t *count) {
    pfi_text word = take_word(parser);
    *count = 0;
    for (size_t i = 0; i < word.length; i++) {
        if (word.data[i] < '0' || word.data[i] > '9')
            return refuse(parser, "an array's length is a whole number");
        *count = *count * 10 + (uint32_t)(word.data[i] - '0');
        if (*count > PFI_MAX_TYPE_SIZE)
            return refuse_size(parser, "the array is too long");
    }
    return *count > 0 || refuse(parser, "an array's length is at least 1");
}

static bool take_shared(expression_parser *parser, const pfi_type **type) {
    const pfi_resolver *resolver = parser->resolver;
    pfi_text name = take_word(parser);
    if (name.length == 0 || !take_mark(parser, '>'))
        return refuse(parser, "shared data is written shared<T>, where T is a struct's name");
    if (name.length > PFI_MAX_TYPE_NAME_LENGTH)
        return refuse_size(parser, "the struct's name is too long");
    *type = resolver ? resolver->shared(resolver->context, name) : NULL;
    return *type || !resolver;
}

static bool take_type(expression_parser *parser, uint32_t depth, const pfi_type **type) {
    const pfi_resolver *resolver = parser->resolver;
    pfi_text word = take_word(parser);
    if (word.length == 0)
        return refuse(parser, "a type's name is missing");
    if (!take_mark(parser, '<')) {
        *type = resolver ? resolver->named(resolver->context, word) : NULL;
        return *type || !resolver;
    }
    if (pfi_text_is(word, "shared"))
        return take_shared(parser, type);
    if (depth == PFI_MAX_TYPE_DEPTH)
        return refuse_size(parser, "it nests too deeply");

    pfi_compound compound = {0};
    const char *usage;
    bool taken;
    if (pfi_text_is(word, "list")) {
        compound.kind = PF_KIND_LIST;
        usage = "a list is written list<T>";
        taken = take_type(parser, depth + 1, &compound.element);
    } else if (pfi_text_is(word, "map")) {
        compound.kind = PF_KIND_MAP;
        usage = "a map is written map<K, V>";
        taken = take_type(parser, depth + 1, &compound.key) && take_comma(parser, usage) &&
                take_type(parser, depth + 1, &compound.element);
    } else if (pfi_text_is(word, "array")) {
        compound.kind = PF_KIND_ARRAY;
        usage = "an array is written array<T, N>";
        taken = take_type(parser, depth + 1, &compound.element) && take_comma(parser, usage) &&
                take_count(parser, &compound.count);
    } else {
        return refuse(parser, "only list, map, array and shared are followed by '<'");
    }
    if (!taken)
        return false;
    if (!take_mark(parser, '>'))
        return refuse(parser, parser->at == parser->text.length ? "a '>' is missing" : usage);
    *type = resolver ? resolver->compound(resolver->context, compound) : NULL;
    return *type || !resolver;
}

static bool parse(expression_parser *parser, const pfi_type **type) {
    if (parser->text.length > MAX_EXPRESSION_LENGTH)
        return refuse_size(parser, "it is too long");
    return take_type(parser, 0, type) &&
           (parser->at == parser->text.length || refuse(parser, "there is more after its end"));
}

const pfi_type *pfi_expression_resolve(pfi_text text, const pfi_resolver *resolver) {
    const pfi_type *type = NULL;
    return parse(&(expression_parser){.text = text, .resolver = resolver}, &type) ? type : NULL;
}

pf_status pfi_expression_check(pfi_text text) {
    expression_parser parser = {.text = text};
    const pfi_type *none;
    if (parse(&parser, &none))
        return PF_OK;
    return PFI_FAIL(parser.too_large ? PF_ERROR_LIMIT : PF_ERROR_FORMAT,
                    "'%.*s' is not a type: %s", PFI_SHOW(text), parser.fault);
}

bool pfi_expression_is_name(pfi_text text) {
    return text.length > 0 && take_word(&(expression_parser){.text = text}).length == text.length;
}
