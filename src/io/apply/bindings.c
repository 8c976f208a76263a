/* Keeping the owner's bindings true: each follows what it leads to, and goes when that goes. */
#include "io/apply/applier.h"

static bool loses_component(const pfi_applier *self, pf_object object, pfi_text field) {
    const pfi_type *type = NULL;
    if (pfi_field_path_component(self->world->schema, field, &type, &field) != PF_OK)
        return false;
    for (size_t i = 0; i < self->chosen.count; i++) {
        const pf_difference *each = &self->chosen.items[i];
        if (each->kind == PF_DIFFERENCE_COMPONENT_REMOVED && each->object.id == object.id &&
            each->component == type->id)
            return true;
    }
    return false;
}

/* One that leads nowhere already is left as it is. */
static pf_status mend_binding(pfi_applier *self, pfi_yaml *binding, bool *goes) {
    const pf_blueprint *owner = self->owner->authored.blueprint;
    pfi_text field = binding->text, path;
    if (!pfi_path_split(&field, ':', &path)) {
        field = binding->text;
        path = pfi_text_of(".");
    }
    const char *text = pfi_arena_duplicate(&self->arena, path.data, path.length);
    if (!text)
        return PF_ERROR_MEMORY;
    pf_object found = pf_blueprint_find(owner, text);
    if (!found.id)
        return PF_OK;
    const pfi_planned *was =
        self->planned.items[pfi_layout_node(owner->layout, PFI_PROTOTYPE_ROOT, found)];
    const pfi_planned *is = pfi_planned_is_lost(was) ? pfi_planned_for(self, was->object) : was;
    *goes = !is || loses_component(self, is->object, field);
    if (*goes || (is == was && !pfi_planned_has_moved(is)))
        return PF_OK;
    pfi_writer mended;
    pfi_writer_init(&mended, self->arena.allocator);
    pf_status status = pfi_planned_put_path(self, &mended, self->planned.items[0], is);
    pfi_write_raw(&mended, field.data - 1, field.length + 1);
    if (status == PF_OK && (status = mended.status) == PF_OK)
        pfi_edit_set_text(&self->owner->edit, binding,
                          (pfi_text){mended.bytes.items, mended.bytes.count});
    pfi_writer_free(&mended);
    return status;
}

pf_status pfi_apply_mend_bindings(pfi_applier *self) {
    pfi_edit *edit = &self->owner->edit;
    const pfi_yaml *parameters = pfi_yaml_find(edit->root, "parameters");
    for (size_t pair = 0; parameters && pair < parameters->count; pair++) {
        pfi_yaml *details = pfi_yaml_value(parameters, pair);
        pfi_yaml *bindings = pfi_yaml_find(details, "bind");
        if (!bindings || pfi_yaml_null(bindings))
            continue;
        bool single = bindings->kind == PFI_YAML_SCALAR;
        for (size_t i = single ? 1 : bindings->count; i-- > 0;) {
            bool goes = false;
            PFI_TRY(mend_binding(self, single ? bindings : bindings->items[i], &goes));
            if (goes && single)
                pfi_edit_replace(edit, bindings,
                                 pfi_edit_collection(edit, PFI_YAML_SEQUENCE, false));
            else if (goes)
                pfi_edit_remove(edit, bindings, i);
        }
    }
    return PF_OK;
}
