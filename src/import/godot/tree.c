/* The nodes of a Godot scene: their ids, their order, and following paths through instances. */
#include "import/godot/godot.h"

#include <inttypes.h>

#define ID_NAME_LENGTH 32

static godot_node *new_node(godot_scene *scene, godot_node *parent, pfi_text name,
                            godot_node *source) {
    godot_node *node = import_allocate(scene->run, 1, sizeof *node);
    *node = (godot_node){.scene = scene, .parent = parent, .source = source, .name = name};
    if (source)
        node->traits = source->traits;
    node->path_hash = IMPORT_DIGEST_START;
    if (parent) {
        node->depth = parent->depth + 1;
        node->path_hash = import_digest(parent->path_hash, name, '/');
        *import_slot(scene->run, parent, name) = node;
    }
    *(parent ? &scene->last->next : &scene->root) = node;
    return scene->last = node;
}

/* A variant shares its ids with its bases. */
static bool id_is_taken(const godot_scene *scene, pfi_text id) {
    for (const godot_node *root = scene->root; root; root = root->source)
        if (import_find(scene->run, &root->scene->ids, id))
            return true;
    return false;
}

static pfi_text id_of_number(import *run, const import_value *unique_id) {
    bool usable = unique_id && unique_id->kind == IMPORT_INT;
    return usable ? import_print(run, "%" PRId64, unique_id->integer) : (pfi_text){0};
}

static pfi_text id_of_path(import *run, const godot_node *node) {
    if (!node->parent)
        return pfi_text_of("root");
    char name[ID_NAME_LENGTH + 1] = "";
    for (size_t i = 0, length = 0; i < node->name.length && length < ID_NAME_LENGTH; i++) {
        char letter = node->name.data[i];
        if (letter == '_' || (letter >= '0' && letter <= '9') ||
            ((letter | 0x20) >= 'a' && (letter | 0x20) <= 'z'))
            name[length++] = letter;
    }
    return import_print(run, "%s-%08" PRIx32, name[0] ? name : "node",
                        import_short_digest(node->path_hash));
}

static void give_id(godot_node *node, const import_value *unique_id) {
    godot_scene *scene = node->scene;
    import *run = scene->run;
    node->id = id_of_number(run, unique_id);
    if (!node->id.data || id_is_taken(scene, node->id))
        node->id = id_of_path(run, node);
    while (id_is_taken(scene, node->id))
        node->id = import_print(run, "%s_", node->id.data);
    *import_slot(scene->run, &scene->ids, node->id) = node;
}

godot_node *godot_add_node(godot_scene *scene, godot_node *parent, pfi_text name,
                           godot_node *source, const import_value *unique_id, size_t index) {
    import *run = scene->run;
    godot_node *node = new_node(scene, parent, name, source);
    if (parent || !source)
        give_id(node, unique_id);
    if (!parent)
        return node;
    node->path = import_print(run, "$%s", node->id.data);
    size_t last = parent->traits.child_count + parent->added.count;
    node->position = index < last ? index : last;
    IMPORT_PUSH(run, &parent->added, node);
    return node;
}

godot_node *godot_child(godot_node *parent, pfi_text name) {
    godot_scene *scene = parent->scene;
    godot_node *child = import_find(scene->run, parent, name);
    if (child || !parent->source)
        return child;
    godot_node *source = godot_child(parent->source, name);
    if (!source || !pfi_text_equal(source->name, name))
        return source ? godot_child(parent, source->name) : NULL;
    child = new_node(scene, parent, source->name, source);
    child->host = parent->host ? parent->host : parent;
    child->path = source->path;
    if (child->host->parent)
        child->path = import_print(scene->run, "%s/%s", child->host->path.data, source->path.data);
    return child;
}

/* The mirror below `top` of a node that lies below its source. */
static godot_node *mirror_of(godot_node *top, const godot_node *node) {
    size_t count = node->depth - top->source->depth;
    pfi_text *names = pfi_allocate_zeroed(&import_heap, count, sizeof *names);
    for (size_t i = count; i-- > 0; node = node->parent)
        names[i] = node->name;
    for (size_t i = 0; i < count && top; i++)
        top = godot_child(top, names[i]);
    pfi_release(&import_heap, names);
    return top;
}

godot_node *godot_node_by_id(godot_node *top, const import_value *unique_id) {
    import *run = top->scene->run;
    pfi_text id = id_of_number(run, unique_id);
    godot_node *found = id.data && !top->parent ? import_find(run, &top->scene->ids, id) : NULL;
    if (found || !id.data || !top->source)
        return found;
    found = godot_node_by_id(top->source, unique_id);
    return found ? mirror_of(top, found) : NULL;
}

bool godot_enlist(godot_node *node, godot_list list, pfi_text key) {
    import *run = node->scene->run;
    for (const godot_node *holder = node; holder; holder = holder->source)
        if (import_find(run, &holder->listed[list], key))
            return false;
    node->traits.lengths[list]++;
    return import_mark(run, &node->listed[list], key);
}

pfi_text godot_path_between(const godot_node *from, const godot_node *to) {
    import *run = from->scene->run;
    uint64_t digest = IMPORT_DIGEST_START;
    size_t climbs = 0;
    while (from != to) {
        if (from->depth > to->depth) {
            from = from->parent;
            climbs++;
        } else {
            digest = import_digest(digest, to->name, '/');
            to = to->parent;
        }
    }
    return import_print(run, "%zu %" PRIx64, climbs, digest);
}

/* The node with this unique name in the scene whose root `owner` is. */
static godot_node *owned_by(godot_node *owner, pfi_text name) {
    godot_scene *scene = owner->scene;
    godot_node *found = owner->parent ? NULL : import_find(scene->run, &scene->unique_names, name);
    if (found || !owner->source)
        return found;
    found = owned_by(owner->source, name);
    return found ? mirror_of(owner, found) : NULL;
}

static godot_node *owner_of(godot_node *node) {
    if (!node->host)
        return node->scene->root;
    const godot_node *declared = node;
    while (declared->host)
        declared = declared->source;
    for (size_t i = 0; i < declared->depth; i++)
        node = node->parent;
    return node;
}

bool godot_next_name(pfi_text *path, pfi_text *name) {
    do {
        if (path->length == 0)
            return false;
        *name = import_take(path, '/');
    } while (name->length == 0 || pfi_text_is(*name, "."));
    return true;
}

godot_node *godot_resolve(godot_node *from, pfi_text path) {
    if (path.length == 0 || path.data[0] == '/' || memchr(path.data, ':', path.length))
        return NULL;
    for (pfi_text name; from && godot_next_name(&path, &name);) {
        if (pfi_text_is(name, "..")) {
            from = from->parent;
        } else if (name.data[0] == '%') {
            pfi_text unique = {name.data + 1, name.length - 1};
            godot_node *found = owned_by(from, unique);
            from = found ? found : owned_by(owner_of(from), unique);
        } else {
            from = godot_child(from, name);
        }
    }
    return from;
}

/* Takes the free place that has `rank` free ones before it. `taken` is a Fenwick tree over `size`
 * places, a power of two. */
static size_t take_place(size_t *taken, size_t size, size_t rank) {
    size_t place = 0;
    for (size_t step = size / 2; step > 0; step /= 2) {
        size_t vacant = step - taken[place + step];
        if (vacant <= rank) {
            rank -= vacant;
            place += step;
        } else {
            taken[place + step]++;
        }
    }
    return place;
}

/* Godot inserts each child in turn. Going backwards gives the same order without moving any: the
 * last one has the place that it asked for, and the others share what is left. */
void godot_order_children(godot_node *parent) {
    if (parent->added.count == 0)
        return;
    size_t count = parent->traits.child_count + parent->added.count, size = 1;
    while (size < count)
        size *= 2;
    godot_node **children = import_allocate(parent->scene->run, count, sizeof *children);
    size_t *taken = pfi_allocate_zeroed(&import_heap, size, sizeof *taken);
    for (size_t i = parent->added.count; i-- > 0;)
        children[take_place(taken, size, parent->added.items[i]->position)] =
            parent->added.items[i];
    pfi_release(&import_heap, taken);
    for (size_t i = 0, inherited = 0; i < count; i++)
        if (!children[i])
            children[i] = parent->traits.children[inherited++];
    parent->traits.children = children;
    parent->traits.child_count = count;
}
