/* A store's aliases, as values see them. */
#include "types/values/internal.h"

enum {
    COMMITTED,
    STAGED,
    VIEW_COUNT
};

/* A name that is or was an alias, or had one. */
typedef struct spelling {
    pfi_name name;
    struct spelling *prefab[VIEW_COUNT]; /* that it is an alias of; or null */
    struct alias_link *aliases;          /* all that it has ever had */
    struct spelling *linked_to, *next_staged;
} spelling;

typedef struct alias_link {
    const spelling *alias;
    struct alias_link *next;
} alias_link;

struct pfi_aliases {
    atomic_bool used; /* until then, nothing takes the lock */
    pfi_lock *lock;   /* the writer reads without it */
    pfi_arena arena;
    pfi_table spellings;
    spelling *staged;
    const char *writer; /* the writer's `this_thread`, while anything is staged */
};

static _Thread_local char this_thread;

pfi_aliases *pfi_aliases_create(const pf_allocator *allocator) {
    pfi_aliases *aliases = pfi_allocate_zeroed(allocator, 1, sizeof *aliases);
    if (!aliases)
        return NULL;
    aliases->arena.allocator = allocator;
    aliases->lock = pfi_lock_create(allocator);
    if (aliases->lock)
        return aliases;
    pfi_release(allocator, aliases);
    return NULL;
}

void pfi_aliases_destroy(pfi_aliases *aliases) {
    if (!aliases)
        return;
    const pf_allocator *allocator = aliases->arena.allocator;
    pfi_table_free(allocator, &aliases->spellings);
    pfi_arena_free(&aliases->arena);
    pfi_lock_destroy(allocator, aliases->lock);
    pfi_release(allocator, aliases);
}

/* Null for lack of memory. */
static spelling *spelling_of(pfi_aliases *aliases, pfi_text text) {
    spelling *found = pfi_names_find(&aliases->spellings, text);
    if (found)
        return found;
    spelling *made = pfi_arena_allocate(&aliases->arena, 1, sizeof *made + text.length);
    if (!made)
        return NULL;
    made->name.text = (pfi_text){memcpy(made + 1, text.data, text.length), text.length};
    pf_status status =
        pfi_table_insert(aliases->arena.allocator, &aliases->spellings, pfi_name_hash(text), made);
    return status == PF_OK ? made : NULL;
}

static pf_status stage(pfi_aliases *aliases, pfi_text name, const pfi_text *prefab_name) {
    spelling *alias = spelling_of(aliases, name);
    spelling *prefab = alias && prefab_name ? spelling_of(aliases, *prefab_name) : NULL;
    if (!alias || (prefab_name && !prefab))
        return PF_ERROR_MEMORY;
    if (prefab && alias->linked_to != prefab) {
        alias_link *added = pfi_arena_allocate(&aliases->arena, 1, sizeof *added);
        if (!added)
            return PF_ERROR_MEMORY;
        *added = (alias_link){alias, prefab->aliases};
        prefab->aliases = added;
        alias->linked_to = prefab;
    }
    alias->prefab[STAGED] = prefab;
    alias->next_staged = aliases->staged;
    aliases->staged = alias;
    aliases->writer = &this_thread;
    return PF_OK;
}

pf_status pfi_aliases_put(pfi_aliases *aliases, pfi_text name, const pfi_text *prefab) {
    if (!prefab && (!atomic_load(&aliases->used) || !pfi_names_find(&aliases->spellings, name)))
        return PF_OK;
    atomic_store(&aliases->used, true);
    pfi_lock_enter(aliases->lock);
    pf_status status = stage(aliases, name, prefab);
    pfi_lock_leave(aliases->lock);
    return status;
}

void pfi_aliases_settle(pfi_aliases *aliases, bool commit) {
    if (!aliases || !aliases->staged)
        return;
    pfi_lock_enter(aliases->lock);
    for (spelling *at = aliases->staged; at; at = at->next_staged)
        at->prefab[COMMITTED] = at->prefab[STAGED] = at->prefab[commit ? STAGED : COMMITTED];
    aliases->staged = NULL;
    aliases->writer = NULL;
    pfi_lock_leave(aliases->lock);
}

static bool any_other(const pfi_aliases *aliases, pfi_text name,
                      bool (*test)(void *context, pfi_text other), void *context) {
    int view = aliases->writer == &this_thread ? STAGED : COMMITTED;
    const spelling *given = pfi_names_find(&aliases->spellings, name);
    if (!given)
        return false;
    const spelling *prefab = given->prefab[view] ? given->prefab[view] : given;
    if (prefab != given && test(context, prefab->name.text))
        return true;
    for (const alias_link *at = prefab->aliases; at; at = at->next)
        if (at->alias != given && at->alias->prefab[view] == prefab &&
            test(context, at->alias->name.text))
            return true;
    return false;
}

bool pfi_aliases_any(pf_string beside, pfi_text name, bool (*test)(void *context, pfi_text other),
                     void *context) {
    const pfi_schema *schema =
        beside.private_text ? pfi_string_header_of(beside)->owner->schema : NULL;
    pfi_aliases *aliases = schema ? schema->aliases : NULL;
    if (!aliases || !atomic_load(&aliases->used))
        return false;
    pfi_lock_enter(aliases->lock);
    bool found = any_other(aliases, name, test, context);
    pfi_lock_leave(aliases->lock);
    return found;
}
