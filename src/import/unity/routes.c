/* Following a property path through fields, arrays and managed references. */
#include "import/unity/routes.h"

#include <inttypes.h>

pfi_text unity_subscript(pfi_text segment, const char *name) {
    size_t length = strlen(name);
    if (segment.length < length + 3 || memcmp(segment.data, name, length) != 0 ||
        segment.data[length] != '[' || segment.data[segment.length - 1] != ']')
        return (pfi_text){0};
    return (pfi_text){segment.data + length + 1, segment.length - length - 2};
}

/* Through the index, since a search of a large mapping for each modification is quadratic. */
static const pfi_yaml *member(import *run, const pfi_yaml *mapping, pfi_text name) {
    if (!mapping || mapping->kind != PFI_YAML_MAPPING)
        return NULL;
    size_t pairs = import_mark(run, &mapping->count, (pfi_text){0}) ? mapping->count : 0;
    for (size_t pair = 0; pair < pairs; pair++)
        *import_slot(run, mapping, pfi_yaml_key(mapping, pair)->text) =
            pfi_yaml_value(mapping, pair);
    return import_find(run, mapping, name);
}

/* The data of a managed reference in the component's own document, if it is there. */
static const pfi_yaml *managed_data(import *run, const unity_item *target, pfi_text id) {
    const pfi_yaml *all =
        member(run, target->document ? target->document->body : NULL, pfi_text_of("references"));
    const pfi_yaml *list = member(run, all, pfi_text_of("RefIds"));
    if (!list) {
        pfi_text key =
            import_print(run, "%08" PRIX64, (uint64_t)unity_integer(&(pfi_yaml){.text = id}, -1));
        return unity_get(member(run, all, key), "data");
    }
    size_t length = import_mark(run, &list->count, (pfi_text){0}) ? unity_length(list) : 0;
    for (size_t i = 0; i < length; i++)
        *import_slot(run, list, unity_text_at(list->items[i], "rid")) = list->items[i];
    return unity_get(import_find(run, list, id), "data");
}

/* The first steps of the route as a key, which lasts until the run's writer is next used. */
static pfi_text key_of(import *run, const route *way, size_t length) {
    pfi_writer_clear(&run->writer);
    for (size_t i = 0; i < length; i++)
        if (way->steps[i].name.data)
            pfi_write_text(&run->writer, way->steps[i].name);
        else
            msgpack_pack_uint64(&run->writer.packer, way->steps[i].index);
    return (pfi_text){run->writer.bytes.items, run->writer.bytes.count};
}

const edit *unity_edit_by(import *run, const unity_item *item, const route *way) {
    return import_find(run, &item->inner, key_of(run, way, way->length));
}

edit *unity_add_edit(import *run, const route *way) {
    edit *last = NULL;
    for (size_t length = 1; length <= way->length; length++)
        last = import_intern(run, &way->target->inner, key_of(run, way, length), sizeof *last);
    return last;
}

static void take_step(import *run, route *way, import_step step, const pfi_yaml *original) {
    way->steps[way->length++] = step;
    way->original = original;
    bool there = original != NULL;
    for (const unity_item *item = way->target->inner; item && !there; item = item->inner)
        there = unity_edit_by(run, item, way) != NULL;
    if (!there && !way->new_from)
        way->new_from = way->length;
}

void unity_enter_managed(const changer *state, route *way, pfi_text id) {
    import *run = state->run;
    const unity_document *document = way->target->document;
    const pfi_yaml *data = managed_data(run, way->target, id);
    way->length = way->new_from = 0;
    way->creates = way->rest.length == 0;
    way->grown = !data;
    take_step(run, way, (import_step){.name = pfi_text_of(MANAGED)},
              member(run, document ? document->body : NULL, pfi_text_of("references")));
    take_step(run, way, (import_step){.name = id}, data);
    if (!way->creates && way->new_from && !unity_edit_by(run, way->target, way))
        way->fate = MANAGED_GONE;
    if (!way->creates)
        take_step(run, way, (import_step){.name = pfi_text_of("data")}, data);
    way->field = unity_field_of(run, unity_fields_of(run, state->instance->owner, way->target),
                                pfi_text_of(MANAGED));
    way->original = data && data->kind == PFI_YAML_MAPPING ? data : NULL;
}

/* What the outermost modification of this path sets, if any. */
static const pfi_yaml *modified(import *run, const unity_item *item, pfi_text path) {
    const pfi_yaml *value = NULL;
    for (; item && item->instance && !value; item = item->inner)
        value = unity_property_of(run, item, path).value;
    return value;
}

bool unity_may_name_class(const pfi_yaml *value) {
    return value && strchr(value->text.data, ' ');
}

int64_t unity_invented_id(pfi_text path) {
    uint32_t digest = import_short_digest(import_digest(IMPORT_DIGEST_START, path, 0));
    return (digest >> 2) | (1U << 30);
}

pfi_text unity_id_text(import *run, int64_t id) {
    return import_print(run, "%" PRId64, id);
}

/* Unity 2019 to 2021 lead a path through the field that holds a managed reference. */
static pfi_text managed_id_here(import *run, const route *way) {
    bool just_entered = way->length == 3 && pfi_text_is(way->steps[0].name, MANAGED);
    if (way->length == 0 || just_entered)
        return (pfi_text){0};
    pfi_text prefix = {way->whole.data, way->whole.length - way->rest.length - 1};
    const pfi_yaml *id = modified(run, way->target, prefix);
    if (unity_may_name_class(id))
        return unity_id_text(run, unity_invented_id(prefix));
    pfi_integer number;
    if (!id || !pfi_parse_integer(id->text, &number))
        id = way->original ? unity_managed_id(way->target->document, way->original) : NULL;
    return id ? id->text : (pfi_text){0};
}

/* The length that the target's own document gives the list; -1 if that cannot be known. */
static int64_t original_length(const route *way) {
    const pfi_yaml *list = way->original;
    if (unity_holds_array(way->field, list))
        return (int64_t)(list->text.length / 2 / way->field->declared.width);
    return list ? (int64_t)unity_length(list) : way->grown ? 0 : -1;
}

static void enter_element(import *run, route *way, size_t index) {
    const pfi_yaml *list = way->original;
    int64_t length = way->packed ? -1 : original_length(way);
    bool kept = length > (int64_t)index, resized = false;
    const unity_item *item = way->target;
    do {
        const edit *found = unity_edit_by(run, item, way);
        if (found && found->resized) {
            length = resized ? length : (int64_t)found->length;
            resized = true;
            kept &= found->length > index;
        }
        item = item->inner;
    } while (item);
    if (!way->fate && length <= (int64_t)index && (length >= 0 || !way->packed))
        way->fate = length < 0 ? LENGTH_UNKNOWN : PAST_END;
    way->element = index;
    if (way->packed)
        return;
    way->field = unity_field_of(run, way->field, (pfi_text){0});
    way->sibling = way->rest.length == 0 && unity_length(list) > 0 ? list->items[0] : NULL;
    way->grown |= !kept;
    take_step(run, way, (import_step){.index = index},
              kept && index < unity_length(list) ? list->items[index] : NULL);
}

/* What follows "Array.". */
static bool enter_array(import *run, route *way) {
    const pfi_yaml *list = way->original;
    if (list && list->kind != PFI_YAML_SEQUENCE && !unity_holds_array(way->field, list)) {
        if (list->kind != PFI_YAML_SCALAR || !unity_is_packed(list->text, 1))
            return false;
        way->packed = list->text.length > 0;
        if (!way->packed) {
            /* With no digits it is imported as text, so the list is new. */
            way->length--;
            take_step(run, way, way->steps[way->length], NULL);
            way->grown = true;
        }
    }
    pfi_text segment = import_take(&way->rest, '.'), digits = unity_subscript(segment, "data");
    way->resizes = pfi_text_is(segment, "size");
    if (way->resizes)
        return way->rest.length == 0;
    pfi_integer index;
    if (!digits.data || !pfi_parse_integer(digits, &index) || index.negative ||
        index.magnitude >= MAX_LIST_LENGTH || (way->packed && way->rest.length > 0))
        return false;
    enter_element(run, way, (size_t)index.magnitude);
    return true;
}

static bool enter_field(import *run, route *way, pfi_text name) {
    const pfi_yaml *owner = way->original;
    if ((owner && (owner->kind != PFI_YAML_MAPPING || unity_is_pointer(owner))) ||
        memchr(name.data, '[', name.length))
        return false;
    unity_field *fields = way->field;
    way->field = unity_field_of(run, fields, name);
    way->renamed |= !pfi_text_equal(name, way->field->name);
    const pfi_yaml *original = member(run, owner, way->field->name);
    for (size_t i = 0; !original && owner && fields->declared.record && i < owner->count; i++)
        if (unity_field_of(run, fields, pfi_yaml_key(owner, i)->text) == way->field)
            original = pfi_yaml_value(owner, i);
    /* A vector cannot gain a part. */
    if (!original && way->length > 0 && owner && owner->count <= 4 &&
        member(run, owner, pfi_text_of("x")) && member(run, owner, pfi_text_of("y")))
        return false;
    take_step(run, way, (import_step){.name = way->field->name}, original);
    return true;
}

bool unity_follow(const changer *state, route *way) {
    import *run = state->run;
    if (way->whole.length > UNITY_MAX_PATH)
        return false;
    while (way->rest.length > 0) {
        pfi_text id = managed_id_here(run, way);
        if (id.data)
            unity_enter_managed(state, way, id);
        pfi_text segment = import_take(&way->rest, '.');
        id = unity_subscript(segment, MANAGED);
        bool is_array = way->length > 0 && way->rest.length > 0 && pfi_text_is(segment, "Array");
        if (way->length == UNITY_MAX_DEPTH || segment.length == 0)
            return false;
        if (id.data)
            unity_enter_managed(state, way, id);
        else if (is_array ? !enter_array(run, way) : !enter_field(run, way, segment))
            return false;
    }
    return way->length > 0;
}
