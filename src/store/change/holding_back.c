/* A reload's edits that the running program's compiled types cannot follow. The files that have
 * them keep their previous versions, so that they do not stand in the way of the others. */
#include "store/change/staging.h"

static void warn(pfi_change *change) {
    pfi_log_last_error(change->log, PF_SEVERITY_WARNING);
    if (!change->warning.status)
        pfi_error_save(&change->warning);
}

const pfi_schema *pfi_change_hold_back_types(pfi_change *change) {
    const pfi_layer *previous = change->previous;
    pfi_error_context("the types files keep their previous versions until the program is rebuilt");
    warn(change);
    change->holds_back_types = true;
    return pfi_layer_set_types(change->layer, previous->types.items, previous->types.count) ==
                   PF_OK
               ? pfi_change_stage_types(change)
               : NULL;
}

static bool mentions(pfi_text content, pfi_text word) {
    for (size_t at = 0; at + word.length <= content.length; at++)
        if (memcmp(content.data + at, word.data, word.length) == 0)
            return true;
    return false;
}

/* A value that a file declares for an enum, and that the program's lacks. */
static bool mentions_unbuilt_value(const pfi_change *change, const pfi_schema *schema,
                                   pfi_text content) {
    const pfi_declared *declared = pfi_registry_newest_declared(&change->store->registry);
    for (size_t i = 0; declared && i < declared->count; i++) {
        const pfi_definition *each = &declared->definitions[i];
        const pfi_type *type = each->is_enum ? pfi_schema_find(schema, each->name.text) : NULL;
        for (size_t at = 0; type && type->registered && at < each->member_count; at++)
            if (!pfi_type_enum_named(type, each->members[at].name.text) &&
                mentions(content, each->members[at].name.text))
                return true;
    }
    return false;
}

bool pfi_change_may_hold_back(const pfi_change *change, pfi_text content) {
    const pfi_schema *schema = change->layer->amended ? change->previous->schema : change->schema;
    return change->previous && schema &&
           (change->holds_back_types || mentions_unbuilt_value(change, schema, content));
}

pf_status pfi_change_hold_back_prefab(pfi_change *change, pfi_text name) {
    const pfi_claim *own = pfi_layer_find_prefab(change->previous, name);
    pfi_error_context("the prefab '%.*s' %s until the program is rebuilt", PFI_SHOW(name),
                      own ? "keeps its previous version" : "is left out");
    warn(change);
    if (!own)
        return PF_OK;
    size_t count = 0;
    for (const pfi_claim *alias = own->next_alias; alias; alias = alias->next_alias)
        count++;
    pfi_text *aliases = pfi_arena_allocate(&change->layer->arena, count, sizeof *aliases);
    if (!aliases)
        return PF_ERROR_MEMORY;
    count = 0;
    for (const pfi_claim *alias = own->next_alias; alias; alias = alias->next_alias)
        aliases[count++] = alias->name;
    return pfi_layer_add_prefab(change->layer, name, own->source, aliases, count);
}

void pfi_change_warn_of_unbuilt_fields(pfi_change *change) {
    for (pf_type id = PFI_BUILTIN_COUNT; id < change->schema->count; id++) {
        const pfi_type *type = change->schema->types[id];
        for (uint32_t i = 0; type && i < type->absent_count; i++) {
            const pfi_field *field = &type->fields[type->field_count + i];
            if (!(field->flags & PFI_FIELD_UNBUILT) || (field->flags & PF_FIELD_TRANSIENT))
                continue;
            (void)PFI_FAIL(PF_ERROR_TYPE,
                           "the program's struct '%.*s' has no field '%.*s', whose values are "
                           "ignored until the program is rebuilt",
                           PFI_SHOW(type->name.text), PFI_SHOW(field->name.text));
            warn(change);
        }
    }
}
