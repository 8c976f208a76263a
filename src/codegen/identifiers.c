/* Turning free text into identifiers that are safe, and distinct, in C and C++. */
#include "codegen/generator.h"

#include "text/text.h"

#include <ctype.h>

#define DEFAULT_PREFIX "prefab_"
/* Room for what makes a name safe, and for the number that makes it distinct. */
#define SPARE_BYTES 32
/* Two bytes of UTF-8 become "u00e9", and four become "u1f680". */
#define MOST_BYTES_PER_BYTE 3

static const char reserved_words[] =
    /* C11 to C23 */
    " alignas alignof asm auto bool break case char const constexpr continue default do double"
    " else enum extern false float for goto if inline int long nullptr register restrict return"
    " short signed sizeof static static_assert struct switch thread_local true typedef typeof"
    " typeof_unqual union unsigned void volatile while"
    /* C++ */
    " and and_eq bitand bitor catch char8_t char16_t char32_t class co_await co_return co_yield"
    " compl concept const_cast consteval constinit decltype delete dynamic_cast explicit export"
    " friend mutable namespace new noexcept not not_eq operator or or_eq private protected public"
    " reinterpret_cast requires static_cast std template this throw try typeid typename using"
    " virtual wchar_t xor xor_eq"
    /* What compilers and the standard headers define */
    " EOF HUGE_VAL INFINITY NAN NDEBUG NULL complex errno i386 linux main math_errhandling"
    " max_align_t noreturn nullptr_t offsetof ptrdiff_t size_t stderr stdin stdout unix ";

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

static bool ends_with(const char *text, const char *end) {
    size_t length = strlen(text), end_length = strlen(end);
    return length >= end_length && strcmp(text + length - end_length, end) == 0;
}

/* The patterns that C sets aside for <stdint.h>. */
static bool is_integer_name(const char *name) {
    if (starts_with(name, "int") || starts_with(name, "uint"))
        return ends_with(name, "_t");
    static const char *const starts[] = {"INT",    "UINT",  "SIZE_",      "PTRDIFF_",
                                         "WCHAR_", "WINT_", "SIG_ATOMIC_"};
    for (size_t i = 0; i < sizeof starts / sizeof *starts; i++)
        if (starts_with(name, starts[i]))
            return ends_with(name, "_MAX") || ends_with(name, "_MIN") || ends_with(name, "_C") ||
                   ends_with(name, "_WIDTH");
    return false;
}

static bool is_reserved(const char *name) {
    size_t length = strlen(name);
    for (const char *at = strstr(reserved_words, name); at; at = strstr(at + 1, name))
        if (at[-1] == ' ' && at[length] == ' ')
            return true;
    return is_integer_name(name);
}

static bool starts_safely(const char *name) {
    return isalpha((unsigned char)name[0]) && !starts_with(name, "pf_") &&
           !starts_with(name, "pfi_") && !starts_with(name, "PF_");
}

bool codegen_prefix_valid(const char *prefix) {
    for (const char *at = prefix; *at; at++)
        if (!isalnum((unsigned char)*at) && *at != '_')
            return false;
    return starts_safely(prefix) && !strstr(prefix, "__");
}

/* The identifier `first` + `second`, where `first` is a safe start of one and `second` any text.
 * C++ reserves every name with two underscores in a row, so runs become one. */
static char *join(pfi_arena *arena, const char *first, const char *second) {
    pfi_text text = pfi_text_of(second);
    size_t length = strlen(first), size = length + text.length * MOST_BYTES_PER_BYTE + SPARE_BYTES;
    char *name = pfi_arena_allocate(arena, size, 1);
    if (!name)
        return NULL;
    memcpy(name, first, length + 1);
    for (size_t at = 0; at < text.length;) {
        unsigned code = pfi_next_character(text, &at);
        if (code >= 0x80)
            length += (size_t)snprintf(name + length, size - length, "u%04x", code);
        else if (isalnum((int)code))
            name[length++] = (char)code;
        else if (length == 0 || name[length - 1] != '_')
            name[length++] = '_';
    }
    return name;
}

static char *make_safe(pfi_arena *arena, const char *prefix, const char *text) {
    char *name = join(arena, prefix, text);
    if (!name)
        return NULL;
    size_t length = strlen(name);
    if (!starts_safely(name)) {
        memmove(name + 1, name, length);
        name[0] = 'n';
    } else if (is_reserved(name)) {
        name[length] = '_';
    }
    return name;
}

/* Identifiers must differ within a scope: the file, the struct of ids, or one type's fields. */
typedef struct identifier {
    const void *scope;
    const char *text;
    size_t repeats;
} identifier;

typedef struct namer {
    pfi_arena *arena;
    pfi_table taken;
    header_names *names;
} namer;

static bool same_identifier(const void *item, const void *key) {
    const identifier *a = item, *b = key;
    return a->scope == b->scope && strcmp(a->text, b->text) == 0;
}

static uint64_t hash_of(const void *scope, const char *text) {
    return pfi_hash_word(pfi_hash_bytes(text, strlen(text)) + (uintptr_t)scope);
}

static identifier *find(const namer *self, const void *scope, const char *text) {
    return pfi_table_find(&self->taken, hash_of(scope, text), same_identifier,
                          &(identifier){scope, text, 0});
}

/* A scope's names go through two rounds, so that none is displaced by one that had to be changed.
 */
enum {
    UNCHANGED,
    NEAREST
};

/* Sets `result`, unless it is set, to the nearest identifier that is safe and free. */
static pf_status take(namer *self, const void *scope, int round, const char *prefix,
                      const char *text, const char **result) {
    if (*result)
        return PF_OK;
    identifier *added = pfi_arena_allocate(self->arena, 1, sizeof *added);
    char *name = added ? make_safe(self->arena, prefix, text) : NULL;
    if (!name)
        return PF_ERROR_MEMORY;
    identifier *first = find(self, scope, name);
    if (round == UNCHANGED &&
        (first || !starts_with(name, prefix) || strcmp(name + strlen(prefix), text) != 0))
        return PF_OK;
    size_t length = strlen(name);
    const char *separator = name[length - 1] == '_' ? "" : "_";
    while (first && find(self, scope, name))
        snprintf(name + length, SPARE_BYTES - 2, "%s%zu", separator, ++first->repeats + 1);
    *added = (identifier){scope, name, 0};
    *result = name;
    return pfi_table_insert(self->arena->allocator, &self->taken, hash_of(scope, name), added);
}

/* The guard is a macro, so no scope may use its name. */
static pf_status reserve_guard(namer *self, const void *scope) {
    return take(self, scope, NEAREST, "", self->names->guard, &(const char *){NULL});
}

static pf_status list_types(pfi_arena *arena, const pf_reflection *reflection,
                            header_names *names) {
    size_t total = pf_reflection_count(reflection), last_id = 0;
    names->types = pfi_arena_allocate(arena, total, sizeof *names->types);
    if (!names->types)
        return PF_ERROR_MEMORY;
    for (size_t i = 0; i < total; i++) {
        const pf_type_info *info = pf_reflection_at(reflection, i);
        if (info->built_in || (info->kind != PF_KIND_STRUCT && info->kind != PF_KIND_ENUM))
            continue;
        header_type *type = &names->types[names->count++];
        type->info = info;
        type->member_names = (const char **)pfi_arena_allocate(
            arena, info->field_count + info->value_count + 1, sizeof(char *));
        if (!type->member_names)
            return PF_ERROR_MEMORY;
        if (last_id < info->id)
            last_id = info->id;
    }
    names->by_id = (const header_type **)pfi_arena_allocate(arena, last_id + 1, sizeof(void *));
    for (size_t i = 0; names->by_id && i < names->count; i++)
        names->by_id[names->types[i].info->id] = &names->types[i];
    return names->by_id ? PF_OK : PF_ERROR_MEMORY;
}

static pf_status name_frame(namer *self, const char *prefix) {
    header_names *names = self->names;
    char *guard = join(self->arena, prefix, "types_h");
    if (!guard)
        return PF_ERROR_MEMORY;
    for (char *at = guard; *at; at++)
        *at = (char)toupper((unsigned char)*at);
    PFI_TRY(take(self, NULL, NEAREST, "", guard, &names->guard));
    PFI_TRY(take(self, NULL, NEAREST, prefix, "types", &names->ids_name));
    return take(self, NULL, NEAREST, prefix, "register_types", &names->function_name);
}

/* Fields have their type's scope, and an enum's constants the file's. */
static pf_status name_members(namer *self, header_type *type) {
    const pf_type_info *info = type->info;
    const char *prefix = join(self->arena, type->name, "_");
    PFI_TRY(prefix ? reserve_guard(self, type) : PF_ERROR_MEMORY);
    for (int round = UNCHANGED; round <= NEAREST; round++) {
        for (size_t i = 0; i < info->field_count; i++)
            PFI_TRY(take(self, type, round, "", info->fields[i].name, &type->member_names[i]));
        for (size_t i = 0; i < info->value_count; i++)
            PFI_TRY(take(self, NULL, round, prefix, info->values[i].name, &type->member_names[i]));
    }
    return PF_OK;
}

static pf_status name_all(namer *self, const char *prefix) {
    header_names *names = self->names;
    const void *ids = &names->ids_name;
    PFI_TRY(name_frame(self, prefix ? prefix : DEFAULT_PREFIX));
    PFI_TRY(reserve_guard(self, ids));
    for (int round = UNCHANGED; round <= NEAREST; round++) {
        for (header_type *type = names->types; type < names->types + names->count; type++) {
            PFI_TRY(take(self, NULL, round, prefix ? prefix : "", type->info->name, &type->name));
            PFI_TRY(take(self, ids, round, "", type->info->name, &type->id_name));
        }
    }
    for (size_t i = 0; i < names->count; i++)
        PFI_TRY(name_members(self, &names->types[i]));
    return PF_OK;
}

pf_status header_choose_names(pfi_arena *arena, const pf_reflection *reflection,
                              const char *prefix, header_names *names) {
    *names = (header_names){0};
    PFI_TRY(list_types(arena, reflection, names));
    namer self = {.arena = arena, .names = names};
    pf_status status = name_all(&self, prefix);
    pfi_table_free(arena->allocator, &self.taken);
    return status;
}
