/* Tracing what a byte copy of some values gets wrong, and putting that right in many copies. */
#include "types/values/internal.h"

#define MOST_REMEMBERED_BYTES 4096U

typedef struct pfi_stencil_fix {
    enum {
        FIX_REFERENCE, /* to move to the copy's root */
        FIX_STRING,    /* to count */
        FIX_INNER,     /* a pointer to `target` bytes into the first block */
        FIX_LIST,      /* that owns block number `target`, or with 0 has none */
        FIX_MAP        /* likewise */
    } kind;
    uint32_t block;
    size_t offset, target;
} fix;

typedef struct pfi_stencil_block {
    const uint8_t *from;
    size_t used, size;
    uint8_t order;
    uint8_t *to; /* in the copy that is being made */
    void *stock; /* for the copies to come: a list, linked through its blocks' first bytes */
} block;

/* Each step of a trace is false if it cannot go on, also for lack of memory. */

static bool trace(pfi_stencil *self, const pfi_type *type, const void *value, uint32_t in,
                  bool keep);

PFI_INLINE bool add_fix(pfi_stencil *self, fix wanted, const void *place) {
    wanted.offset = (size_t)((const uint8_t *)place - self->blocks.items[wanted.block].from);
    self->status = PFI_PUSH(self->heap->allocator, &self->fixes, wanted);
    return self->status == PF_OK;
}

static bool add_block(pfi_stencil *self, block wanted) {
    self->status = PFI_PUSH(self->heap->allocator, &self->blocks, wanted);
    return self->status == PF_OK;
}

PFI_INLINE bool trace_reference(pfi_stencil *self, const pf_object *reference, uint32_t in,
                                bool keep) {
    uint64_t distance = reference->id - self->root.id;
    return keep || distance >= self->span || (distance & self->between) ||
           add_fix(self, (fix){.kind = FIX_REFERENCE, .block = in}, reference);
}

PFI_INLINE bool trace_string(pfi_stencil *self, const pf_string *string, uint32_t in) {
    const pfi_heap *owner =
        string->private_text ? pfi_string_header_of(*string)->owner : self->heap;
    return (owner == self->heap || owner == self->pinned) &&
           (!pfi_string_counted(*string) ||
            add_fix(self, (fix){.kind = FIX_STRING, .block = in}, string));
}

/* The commonest members take no call. */
PFI_INLINE bool trace_member(pfi_stencil *self, const pfi_type *type, const void *value,
                             uint32_t in, bool keep) {
    if (type->kind == PF_KIND_REF)
        return trace_reference(self, value, in, keep);
    if (type->kind == PF_KIND_STRING)
        return trace_string(self, value, in);
    return !type->holds || trace(self, type, value, in, keep);
}

PFI_INLINE bool trace_elements(pfi_stencil *self, const pfi_type *element, const uint8_t *items,
                               size_t count, uint32_t in, bool keep) {
    for (size_t i = 0; element->holds && i < count; i++)
        if (!trace_member(self, element, items + i * element->size, in, keep))
            return false;
    return true;
}

/* Whether a container's elements, if it has any, go along with the first block. */
PFI_INLINE bool is_inner(const pfi_stencil *self, const void *elements) {
    return !elements ||
           (uintptr_t)elements - (uintptr_t)self->blocks.items->from < self->blocks.items->size;
}

PFI_INLINE bool trace_inner(pfi_stencil *self, void *const *pointer, uint32_t *in) {
    size_t target = (uintptr_t)*pointer - (uintptr_t)self->blocks.items->from;
    fix wanted = {.kind = FIX_INNER, .block = *in, .target = target};
    *in = 0;
    return !*pointer || add_fix(self, wanted, pointer);
}

/* Moves `*in` on to the block that a copy of the container will own. */
static bool trace_owned(pfi_stencil *self, fix wanted, const void *container, block own,
                        uint32_t *in) {
    wanted.block = *in;
    wanted.target = own.size ? self->blocks.count : 0;
    *in = (uint32_t)wanted.target;
    return add_fix(self, wanted, container) && (!own.size || add_block(self, own));
}

static bool trace_list(pfi_stencil *self, const pfi_type *element, const pf_list *list,
                       uint32_t in, bool keep) {
    size_t count = list->private_count;
    if (list->private_type != element)
        return false;
    if (!is_inner(self, list->private_items)) {
        block own = {list->private_items, count * element->size, .order = pfi_order_for(count)};
        own.size = count ? (size_t)(element->size + element->empty_structs) << own.order : 0;
        if (!trace_owned(self, (fix){.kind = FIX_LIST}, list, own, &in))
            return false;
    } else if (!trace_inner(self, &list->private_items, &in)) {
        return false;
    }
    return trace_elements(self, element, list->private_items, count, in, keep);
}

static bool trace_owned_map(pfi_stencil *self, const pf_map *map, uint32_t *in) {
    size_t count = map->private_count;
    block own = {map->private_entries, count * map->private_type->entry_size,
                 .order = pfi_order_for(count)};
    if (count && pfi_map_indexed(map)) {
        /* Its index goes along as it is, unless most of the block is unused. */
        if (map->private_order > own.order + 1)
            return false;
        own.order = map->private_order;
        own.used = (size_t)pfi_map_block_size(map->private_type, own.order);
    }
    own.size = count ? (size_t)pfi_map_block_size(map->private_type, own.order) : 0;
    return trace_owned(self, (fix){.kind = FIX_MAP}, map, own, in);
}

static bool has_reference_since(const pfi_stencil *self, size_t first) {
    for (size_t i = first; i < self->fixes.count; i++)
        if (self->fixes.items[i].kind == FIX_REFERENCE)
            return true;
    return false;
}

static bool trace_map(pfi_stencil *self, const pfi_type *type, const pf_map *map, uint32_t in,
                      bool keep) {
    if (map->private_type != type ||
        !(!is_inner(self, map->private_entries) ? trace_owned_map(self, map, &in)
                                                : trace_inner(self, &map->private_entries, &in)))
        return false;
    if (!type->key->holds && !type->element->holds)
        return true;
    size_t position = 0;
    for (const uint8_t *entry; (entry = pfi_map_step(map, &position));) {
        size_t before = self->fixes.count;
        /* A key that changes may meet another, and has another place in the index. */
        if (!trace_member(self, type->key, entry, in, keep) || has_reference_since(self, before) ||
            !trace_member(self, type->element, entry + type->value_offset, in, keep))
            return false;
    }
    return true;
}

static bool trace_any(pfi_stencil *self, const pfi_type *type, const pf_any *any, uint32_t in,
                      bool keep) {
    switch (any->private_kind) {
    case PF_ANY_STRING:
        return trace_string(self, &any->private_as.string, in);
    case PF_ANY_REF:
        return trace_reference(self, &any->private_as.object, in, keep);
    case PF_ANY_LIST:
        return trace_list(self, type, &any->private_as.list, in, keep);
    case PF_ANY_MAP:
        return trace_map(self, type->element, &any->private_as.map, in, keep);
    default:
        return true;
    }
}

static bool trace_struct(pfi_stencil *self, const pfi_type *type, const uint8_t *value,
                         uint32_t in, bool keep) {
    for (const pfi_field *field = type->fields; field < type->fields + type->field_count; field++)
        if ((field->flags & PF_FIELD_TRANSIENT) ||
            !trace_member(self, field->type, value + field->offset, in,
                          keep || (field->flags & PF_FIELD_KEEP)))
            return false;
    return true;
}

static bool trace(pfi_stencil *self, const pfi_type *type, const void *value, uint32_t in,
                  bool keep) {
    switch (type->kind) {
    case PF_KIND_STRING:
    case PF_KIND_PREFAB:
        return trace_string(self, value, in);
    case PF_KIND_REF:
    case PF_KIND_COMPONENT_REF:
        return trace_reference(self, value, in, keep);
    case PF_KIND_STRUCT:
        return trace_struct(self, type, value, in, keep);
    case PF_KIND_ARRAY:
        return trace_elements(self, type->element, value, type->count, in, keep);
    case PF_KIND_LIST:
        return trace_list(self, type->element, value, in, keep);
    case PF_KIND_MAP:
        return trace_map(self, type, value, in, keep);
    case PF_KIND_ANY:
        return trace_any(self, type, value, in, keep);
    default:
        return true;
    }
}

bool pfi_stencil_begin(pfi_stencil *self, const void *from, size_t size) {
    self->blocks.count = self->fixes.count = self->image.count = 0;
    return add_block(self, (block){.from = from, .used = size, .size = size});
}

bool pfi_stencil_trace(pfi_stencil *self, const pfi_type *type, const void *value, bool keep) {
    return trace(self, type, value, 0, keep);
}

pf_status pfi_stencil_remember(pfi_stencil *self) {
    const block *end = self->blocks.items + self->blocks.count;
    size_t total = 0;
    for (const block *one = self->blocks.items; one != end; one++)
        total += one->used;
    if (total == 0 || total > MOST_REMEMBERED_BYTES)
        return PF_OK;
    PFI_TRY(PFI_RESERVE(self->heap->allocator, &self->image, total));
    for (const block *one = self->blocks.items; one != end; self->image.count += one++->used)
        memcpy(self->image.items + self->image.count, one->from, one->used);
    return PF_OK;
}

bool pfi_stencil_still_fits(const pfi_stencil *self, const void *from, size_t size) {
    const block *blocks = self->blocks.items;
    if (!self->image.count || blocks->from != from || blocks->used != size)
        return false;
    /* A block follows the one that points to it, so it is only read if it is still there. */
    const uint8_t *image = self->image.items;
    for (size_t i = 0; i < self->blocks.count; image += blocks[i++].used)
        if (memcmp(blocks[i].from, image, blocks[i].used) != 0)
            return false;
    return true;
}

static uint8_t *take_stock(block *of) {
    void *first = of->stock;
    memcpy(&of->stock, first, sizeof of->stock);
    return first;
}

pf_status pfi_stencil_reserve(pfi_stencil *self, size_t count) {
    const pf_allocator *allocator = self->heap->allocator;
    block *owned = self->blocks.items + 1, *end = self->blocks.items + self->blocks.count;
    for (size_t copy = 0; owned != end && copy < count; copy++) {
        for (block *one = owned; one != end; one++) {
            void *made =
                pfi_allocate(allocator, one->size < sizeof made ? sizeof made : one->size);
            if (PFI_UNLIKELY(!made)) {
                for (one = owned; one != end; one++)
                    while (one->stock)
                        pfi_release(allocator, take_stock(one));
                return PF_ERROR_MEMORY;
            }
            memcpy(made, &one->stock, sizeof made);
            one->stock = made;
        }
    }
    return PF_OK;
}

void pfi_stencil_copy(pfi_stencil *self, uint8_t *to, pf_object root) {
    block *blocks = self->blocks.items;
    blocks->to = memcpy(to, blocks->from, blocks->used);
    for (block *one = blocks + 1; one != blocks + self->blocks.count; one++)
        one->to = memcpy(take_stock(one), one->from, one->used);
    uint64_t distance = root.id - self->root.id;
    for (size_t i = 0, count = self->fixes.count; i < count; i++) {
        const fix *one = &self->fixes.items[i];
        void *place = blocks[one->block].to + one->offset;
        if (one->kind == FIX_REFERENCE) {
            ((pf_object *)place)->id += distance;
        } else if (one->kind == FIX_INNER) {
            *(void **)place = to + one->target;
        } else if (one->kind == FIX_STRING) {
            pfi_string_header_of(*(pf_string *)place)->users++;
        } else if (one->kind == FIX_LIST) {
            pf_list *list = place;
            list->private_items = one->target ? blocks[one->target].to : NULL;
            list->private_order = blocks[one->target].order;
            list->private_owned = one->target != 0;
        } else {
            pf_map *map = place;
            map->private_entries = one->target ? blocks[one->target].to : NULL;
            map->private_order = blocks[one->target].order;
            map->private_owned = one->target != 0;
        }
    }
}
