/* A store's aliases, as values see them. */
#include "types/values/aliases.h"

#include "types/schema/schema_storage.h"

enum {
    COMMITTED,
    DRAFTED,
    VIEW_COUNT
};

/* A name that is or was an alias, or had one. */
typedef struct spelling {
    pfi_name name;
    struct spelling *prefab[VIEW_COUNT]; /* that it is an alias of; or null */
    struct alias_link *aliases;          /* all that it has ever had */
    struct spelling *linked_to, *next_drafted;
} spelling;

typedef struct alias_link {
    const spelling *alias;
    struct alias_link *next;
} alias_link;

typedef struct pfi_aliases {
    atomic_bool used; /* until then, nothing takes the lock */
    pfi_lock *lock;   /* the writer reads without it */
    pfi_arena arena;
    pfi_table spellings;
    spelling *drafted;
    const char *drafter; /* the writer's `this_thread`, while anything is drafted */
} pfi_aliases;

static _Thread_local char this_thread;

pf_status pfi_aliases_create(pfi_registry *registry) {
    registry->aliases = pfi_allocate_zeroed(&registry->allocator, 1, sizeof *registry->aliases);
    if (!registry->aliases)
        return PF_ERROR_MEMORY;
    registry->aliases->arena.allocator = &registry->allocator;
    registry->aliases->lock = pfi_lock_create(&registry->allocator);
    if (registry->aliases->lock)
        return PF_OK;
    pfi_release(&registry->allocator, registry->aliases);
    return PF_ERROR_MEMORY;
}

void pfi_aliases_destroy(pfi_registry *registry) {
    pfi_table_free(&registry->allocator, &registry->aliases->spellings);
    pfi_arena_free(&registry->aliases->arena);
    pfi_lock_destroy(&registry->allocator, registry->aliases->lock);
    pfi_release(&registry->allocator, registry->aliases);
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

static pf_status draft(pfi_aliases *aliases, pfi_text name, const pfi_text *prefab_name) {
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
    alias->prefab[DRAFTED] = prefab;
    alias->next_drafted = aliases->drafted;
    aliases->drafted = alias;
    aliases->drafter = &this_thread;
    return PF_OK;
}

pf_status pfi_aliases_stage(pfi_registry *registry, pfi_text name, const pfi_text *prefab) {
    pfi_aliases *aliases = registry->aliases;
    if (!prefab && (!atomic_load(&aliases->used) || !pfi_names_find(&aliases->spellings, name)))
        return PF_OK;
    atomic_store(&aliases->used, true);
    pfi_lock_enter(aliases->lock);
    pf_status status = draft(aliases, name, prefab);
    pfi_lock_leave(aliases->lock);
    return status;
}

static void end_draft(pfi_aliases *aliases, int surviving_view) {
    if (!aliases->drafted)
        return;
    pfi_lock_enter(aliases->lock);
    for (spelling *at = aliases->drafted; at; at = at->next_drafted)
        at->prefab[COMMITTED] = at->prefab[DRAFTED] = at->prefab[surviving_view];
    aliases->drafted = NULL;
    aliases->drafter = NULL;
    pfi_lock_leave(aliases->lock);
}

void pfi_aliases_commit(pfi_registry *registry) {
    end_draft(registry->aliases, DRAFTED);
}

void pfi_aliases_abandon(pfi_registry *registry) {
    end_draft(registry->aliases, COMMITTED);
}

static bool any_other(const pfi_aliases *aliases, pfi_text name,
                      bool (*test)(void *context, pfi_text other), void *context) {
    int view = aliases->drafter == &this_thread ? DRAFTED : COMMITTED;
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
    pfi_aliases *aliases = schema ? schema->storage->registry->aliases : NULL;
    if (!aliases || !atomic_load(&aliases->used))
        return false;
    pfi_lock_enter(aliases->lock);
    bool found = any_other(aliases, name, test, context);
    pfi_lock_leave(aliases->lock);
    return found;
}
