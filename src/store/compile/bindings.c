/* What a blueprint keeps of parameters: all, for the prefabs that are made from it, and those of
 * its root as flat lists of fields, for spawns. */
#include "store/compile/compilation.h"

typedef struct keeping {
    pfi_compilation *compilation;
    pf_blueprint *blueprint;
    pfi_arena *arena;
    PFI_ARRAY(const pfi_parameter_link *) reached;
} keeping;

static pf_status keep_text(pfi_arena *arena, pfi_text *text) {
    text->data = pfi_arena_duplicate(arena, text->length ? text->data : "", text->length);
    return text->data ? PF_OK : PF_ERROR_MEMORY;
}

/* The decoder has taken it, so it is no deeper than its type. */
static pf_status keep_objects(pfi_arena *arena, msgpack_object **objects, size_t count) {
    _Static_assert(sizeof(msgpack_object_kv) == 2 * sizeof(msgpack_object), "a pair is two");
    msgpack_object *kept = pfi_arena_allocate(arena, count + 1, sizeof *kept);
    if (!kept)
        return PF_ERROR_MEMORY;
    for (size_t i = 0; i < count; i++) {
        msgpack_object *each = memcpy(&kept[i], *objects + i, sizeof *each);
        if (each->type == MSGPACK_OBJECT_STR) {
            pfi_text text = pfi_packed_text(each);
            PFI_TRY(keep_text(arena, &text));
            each->via.str.ptr = text.data;
        } else if (each->type == MSGPACK_OBJECT_ARRAY) {
            PFI_TRY(keep_objects(arena, &each->via.array.ptr, each->via.array.size));
        } else if (each->type == MSGPACK_OBJECT_MAP) {
            msgpack_object *pairs = (void *)each->via.map.ptr;
            PFI_TRY(keep_objects(arena, &pairs, 2 * (size_t)each->via.map.size));
            each->via.map.ptr = (void *)pairs;
        }
    }
    *objects = kept;
    return PF_OK;
}

static uint32_t position_of(const keeping *self, uint32_t number) {
    return self->compilation->tree.nodes.items[number]->position;
}

static pf_status keep_parameter(keeping *self, const pfi_parameter *from, pfi_parameter **kept) {
    pfi_parameter *to = *kept = pfi_arena_allocate(self->arena, 1, sizeof *to);
    if (!to)
        return PF_ERROR_MEMORY;
    *to = (pfi_parameter){.scope = position_of(self, from->scope),
                          .name = from->name,
                          .description = from->description,
                          .type = from->type,
                          .value = from->value};
    PFI_TRY(keep_text(self->arena, &to->name));
    PFI_TRY(keep_text(self->arena, &to->description));
    for (pfi_parameter_value **value = &to->value; *value; value = &(*value)->earlier) {
        pfi_parameter_value old = **value;
        if (!(*value = pfi_arena_allocate(self->arena, 1, sizeof old)))
            return PF_ERROR_MEMORY;
        **value = (pfi_parameter_value){old.earlier, old.packed, position_of(self, old.from),
                                        position_of(self, old.root)};
        PFI_TRY(keep_objects(self->arena, &(*value)->packed, 1));
    }
    pfi_parameter_link **end = &to->links;
    for (const pfi_parameter_link *link = from->links; link; link = link->next) {
        if (position_of(self, link->node) == PFI_NO_NODE)
            continue;
        if (!(*end = pfi_arena_allocate(self->arena, 1, sizeof **end)))
            return PF_ERROR_MEMORY;
        **end = (pfi_parameter_link){.node = position_of(self, link->node),
                                     .component = link->component,
                                     .path = link->path};
        PFI_TRY(keep_text(self->arena, &(*end)->path));
        end = &(*end)->next;
    }
    return PF_OK;
}

static pf_status reach(keeping *self, pfi_parameter *parameter) {
    pfi_compilation *compilation = self->compilation;
    if (!parameter || parameter->visit == compilation->visits)
        return PF_OK;
    parameter->visit = compilation->visits;
    for (const pfi_parameter_link *link = parameter->links; link; link = link->next) {
        const pfi_tree_node *node = compilation->tree.nodes.items[link->node];
        if (!link->component)
            PFI_TRY(reach(self, pfi_compile_linked(compilation, parameter, link)));
        else if (!node->lost_to && pfi_tree_component_of(node, link->component->id))
            PFI_TRY(PFI_PUSH(self->arena->allocator, &self->reached, link));
    }
    return PF_OK;
}

static pf_status describe_field(keeping *self, const pfi_parameter_link *link,
                                pfi_bound_field *field, pf_binding *binding) {
    pfi_text component = link->component->name.text;
    char *text = pfi_arena_allocate(self->arena, 2 * component.length + link->path.length + 2, 1);
    if (!text)
        return PF_ERROR_MEMORY;
    size_t length = pfi_path_escape(component, text);
    text[length++] = '.';
    memcpy(text + length, link->path.data, link->path.length);
    PFI_TRY(pfi_bound_field_find(self->blueprint->schema, link, field));
    field->node = position_of(self, link->node);
    field->path.data = text + length;
    *binding = (pf_binding){
        pfi_layout_object(self->blueprint->layout, PFI_PROTOTYPE_ROOT, field->node), text};
    return PF_OK;
}

static pf_status publish(keeping *self, pfi_parameter *from, const pfi_parameter *kept) {
    pfi_provenance *provenance = pfi_provenance_of(self->blueprint);
    self->compilation->visits++;
    self->reached.count = 0;
    PFI_TRY(reach(self, from));
    size_t count = self->reached.count;
    PFI_TRY(pfi_compile_charge(self->compilation, (uint64_t)count * PFI_NOTE_WEIGHT));
    pf_binding *bindings = pfi_arena_allocate(self->arena, count + 1, sizeof *bindings);
    pfi_bound_field *fields = pfi_arena_allocate(self->arena, count + 1, sizeof *fields);
    if (!bindings || !fields)
        return PF_ERROR_MEMORY;
    for (size_t i = 0; i < count; i++)
        PFI_TRY(describe_field(self, self->reached.items[i], &fields[i], &bindings[i]));
    provenance->bound[provenance->parameter_count] = fields;
    provenance->parameters[provenance->parameter_count++] =
        (pf_parameter){kept->name.data, kept->description.data, kept->type->id, bindings, count};
    return PF_OK;
}

static pf_status keep_all(keeping *self) {
    pfi_provenance *provenance = pfi_provenance_of(self->blueprint);
    size_t room = 1;
    for (const pfi_parameter *each = self->compilation->parameters; each; each = each->next)
        room += position_of(self, each->scope) == 0;
    provenance->parameters = pfi_arena_allocate(self->arena, room, sizeof(pf_parameter));
    provenance->bound = (pfi_bound_field **)pfi_arena_allocate(self->arena, room, sizeof(void *));
    if (!provenance->parameters || !provenance->bound)
        return PF_ERROR_MEMORY;
    pfi_parameter **end = &provenance->declared;
    for (pfi_parameter *each = self->compilation->parameters; each; each = each->next) {
        PFI_TRY(keep_parameter(self, each, end));
        if ((*end)->scope == 0)
            PFI_TRY(publish(self, each, *end));
        end = &(*end)->next;
    }
    return PF_OK;
}

pf_status pfi_compile_keep_parameters(pfi_compilation *compilation, pf_blueprint *blueprint) {
    keeping self = {compilation, blueprint, .arena = &pfi_provenance_of(blueprint)->arena};
    pf_status status = compilation->parameters ? keep_all(&self) : PF_OK;
    PFI_ARRAY_FREE(self.arena->allocator, &self.reached);
    return status;
}

const pf_parameter *pf_blueprint_parameters(const pf_blueprint *blueprint, size_t *count) {
    if (!pfi_given(count, "count"))
        return NULL;
    *count =
        pfi_given(blueprint, "the blueprint") ? pfi_provenance_of(blueprint)->parameter_count : 0;
    return *count ? pfi_provenance_of(blueprint)->parameters : NULL;
}
