/* Giving each node the Transform that puts it where Godot shows it. A store's objects always
 * follow their parents, so where Godot's do not, the Transform undoes those above it. */
#include "import/godot/godot.h"

#include <float.h>
#include <math.h>

enum {
    GROW_BEGIN = 0,
    GROW_BOTH = 2,
    INHERITED_DIRECTION = 0,
    RIGHT_TO_LEFT = 3
};

/* What a node's children are placed in. */
typedef struct godot_frame {
    import_matrix global;        /* as the store will have it */
    const import_matrix *canvas; /* of the nearest CanvasLayer */
    const double *viewport;
    double size[2]; /* of a Control */
    bool guessed;   /* that size depends on a container */
    bool right_to_left;
} frame;

const import_pose godot_unmoved = {.rotation = {0, 0, 0, 1}, .scale = {1, 1, 1}};
static const import_matrix identity = {.axes = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};

import_matrix godot_matrix_of(const import_pose *pose) {
    const double *q = pose->rotation;
    import_matrix matrix;
    for (size_t i = 0; i < 3; i++) {
        size_t j = (i + 1) % 3, k = (i + 2) % 3;
        matrix.axes[i][i] = pose->scale[i] * (1 - 2 * (q[j] * q[j] + q[k] * q[k]));
        matrix.axes[i][j] = pose->scale[i] * 2 * (q[i] * q[j] + q[k] * q[3]);
        matrix.axes[i][k] = pose->scale[i] * 2 * (q[i] * q[k] - q[j] * q[3]);
        matrix.origin[i] = pose->position[i];
    }
    return matrix;
}

static import_matrix multiply(const import_matrix *outer, const import_matrix *inner) {
    import_matrix product = {0};
    for (size_t row = 0; row < 3; row++) {
        product.origin[row] = outer->origin[row];
        for (size_t i = 0; i < 3; i++) {
            product.origin[row] += outer->axes[i][row] * inner->origin[i];
            for (size_t axis = 0; axis < 3; axis++)
                product.axes[axis][row] += outer->axes[i][row] * inner->axes[axis][i];
        }
    }
    return product;
}

/* Not finite if the matrix flattens space. */
static import_matrix invert(const import_matrix *matrix) {
    const double(*m)[3] = matrix->axes;
    import_matrix inverse = {0};
    for (size_t i = 0; i < 3; i++)
        for (size_t j = 0; j < 3; j++)
            inverse.axes[j][i] = m[(i + 1) % 3][(j + 1) % 3] * m[(i + 2) % 3][(j + 2) % 3] -
                                 m[(i + 1) % 3][(j + 2) % 3] * m[(i + 2) % 3][(j + 1) % 3];
    double determinant = 0;
    for (size_t j = 0; j < 3; j++)
        determinant += m[0][j] * inverse.axes[j][0];
    for (size_t i = 0; i < 3; i++)
        for (size_t j = 0; j < 3; j++) {
            inverse.axes[j][i] = determinant != 0 ? inverse.axes[j][i] / determinant : NAN;
            inverse.origin[i] -= inverse.axes[j][i] * matrix->origin[j];
        }
    return inverse;
}

static bool are_near(const double *a, const double *b, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!(fabs(a[i] - b[i]) <= 1e-9))
            return false;
    return true;
}

static bool is_near(const import_matrix *a, const import_matrix *b) {
    return are_near(a->origin, b->origin, 3) && are_near(a->axes[0], b->axes[0], 3) &&
           are_near(a->axes[1], b->axes[1], 3) && are_near(a->axes[2], b->axes[2], 3);
}

static bool fits_floats(const import_pose *pose) {
    for (size_t i = 0; i < 3; i++)
        if (!(fabs(pose->position[i]) <= FLT_MAX && fabs(pose->scale[i]) <= FLT_MAX))
            return false;
    return true;
}

/* Changes a pose in `space` to the same one below `parent`. */
static void rebase(import *run, import_pose *pose, const import_matrix *space,
                   const import_matrix *parent, bool only_for_children) {
    if (is_near(space, parent))
        return;
    import_matrix own = godot_matrix_of(pose), inverse = invert(parent);
    import_matrix global = multiply(space, &own), local = multiply(&inverse, &global);
    import_pose result;
    bool exact = import_decompose(&local, &result);
    if (!exact && only_for_children) {
        /* A turn and an uneven scale take two steps to undo, and the children take the second. */
        import_decompose(parent, &result);
        for (size_t i = 0; i < 3; i++)
            pose->scale[i] = fabs(result.scale[i]) > FLT_MIN ? 1 / result.scale[i] : 1;
        return;
    }
    if (fits_floats(&result))
        *pose = result;
    if (!exact || !fits_floats(&result))
        import_left_out(run, "breaks in a chain of transforms that no Transform undoes exactly",
                        1);
}

static godot_space space_of(const godot_node *node) {
    return node->traits.placement->space;
}

static bool is_placed(const godot_node *node) {
    return space_of(node) != GODOT_NOWHERE && space_of(node) != GODOT_VIEWPORT;
}

static bool is_flat(const godot_node *node) {
    return space_of(node) == GODOT_2D || space_of(node) == GODOT_CONTROL;
}

static bool follows_parent(const godot_node *node) {
    const godot_node *parent = node->parent;
    if (!parent || !is_placed(parent) || node->traits.placement->top_level ||
        space_of(node) == GODOT_LAYER)
        return false;
    if (space_of(parent) == GODOT_LAYER)
        return false;
    return space_of(node) == GODOT_ANYWHERE || space_of(parent) == GODOT_ANYWHERE ||
           is_flat(node) == is_flat(parent);
}

static void place_control(godot_node *node, const frame *above, frame *own, import_pose *pose) {
    const godot_placement *place = node->traits.placement;
    bool follows = follows_parent(node), anchored = false;
    const double *area = follows ? above->size : above->viewport;
    const godot_class *holder = follows ? node->parent->traits.class : NULL;
    bool contained = holder && holder->is_container;
    if (place->direction != INHERITED_DIRECTION)
        own->right_to_left = place->direction == RIGHT_TO_LEFT;
    for (size_t axis = 0; axis < 2; axis++) {
        double start = place->offsets[axis] + place->anchors[axis] * area[axis];
        double size = place->offsets[axis + 2] + place->anchors[axis + 2] * area[axis] - start;
        double lack = fmax(place->minimum[axis] - size, 0);
        if (place->grow[axis] == GROW_BEGIN || place->grow[axis] == GROW_BOTH)
            start -= place->grow[axis] == GROW_BOTH ? lack / 2 : lack;
        own->size[axis] = size + lack;
        pose->position[axis] =
            axis == 0 && own->right_to_left ? area[0] - start - own->size[0] : start;
        anchored |= place->anchors[axis] != 0 || place->anchors[axis + 2] != 0;
    }
    own->guessed = contained || (follows && anchored && above->guessed);
    if (own->guessed && !node->host)
        import_left_out(node->scene->run,
                        "layouts by containers: such Controls are placed by their saved offsets",
                        1);
    if (contained) {
        memcpy(pose->rotation, godot_unmoved.rotation, sizeof pose->rotation);
        memcpy(pose->scale, godot_unmoved.scale, sizeof pose->scale);
    }
    import_matrix matrix = godot_matrix_of(pose);
    for (size_t axis = 0; axis < 2; axis++) {
        double pivot = place->pivot[axis] + place->pivot_ratio[axis] * own->size[axis];
        for (size_t i = 0; i < 2; i++)
            pose->position[i] += (identity.axes[axis][i] - matrix.axes[axis][i]) * pivot;
    }
    if (!fits_floats(pose))
        *pose = godot_unmoved;
}

static void settle(godot_node *node, const import_pose *pose) {
    const import_pose *before = node->traits.pose ? node->traits.pose : &godot_unmoved;
    unsigned changed = (are_near(pose->position, before->position, 3) ? 0U : GODOT_POSITION) |
                       (are_near(pose->rotation, before->rotation, 4) ? 0U : GODOT_ROTATION) |
                       (are_near(pose->scale, before->scale, 3) ? 0U : GODOT_SCALE);
    node->moved |= changed;
    if (node->moved)
        node->traits.pose =
            memcpy(import_allocate(node->scene->run, 1, sizeof *pose), pose, sizeof *pose);
}

static void place_node(godot_node *node, const frame *above) {
    import *run = node->scene->run;
    frame *own = node->frame = import_allocate(run, 1, sizeof *own);
    *own = (frame){.canvas = above->canvas, .viewport = above->viewport};
    own->right_to_left = above->right_to_left;
    godot_space space = space_of(node);
    import_pose pose = node->traits.placement->pose;
    if (space == GODOT_CONTROL)
        place_control(node, above, own, &pose);
    if (space == GODOT_VIEWPORT)
        *own = (frame){.canvas = &identity, .viewport = node->traits.placement->minimum};
    bool breaks = is_placed(node) ? !follows_parent(node) : node->traits.holds_placed;
    if (breaks) {
        bool on_canvas = space != GODOT_3D && space != GODOT_LAYER;
        rebase(run, &pose, on_canvas ? own->canvas : &identity, &above->global, !is_placed(node));
    }
    if (space == GODOT_LAYER) {
        import_matrix *canvas = import_allocate(run, 1, sizeof *canvas);
        *canvas = godot_matrix_of(&node->traits.placement->pose);
        own->canvas = canvas;
    }
    settle(node, &pose);
    import_matrix local = godot_matrix_of(&pose);
    own->global = multiply(&above->global, &local);
    if (breaks || space == GODOT_CONTROL || node->traits.sensitive)
        for (godot_node *up = node->parent; up && !up->traits.sensitive; up = up->parent)
            up->traits.sensitive = true;
}

void godot_lay_out(godot_scene *scene) {
    static const godot_placement unknown = {.pose = {.rotation = {0, 0, 0, 1}, .scale = {1, 1, 1}},
                                            .grow = {1, 1}};
    frame top = {.global = identity, .canvas = &identity};
    top.viewport = scene->project->window[scene->format != 2];
    for (godot_node *node = scene->root; node; node = node->next) {
        if (!node->traits.placement)
            node->traits.placement = &unknown;
        if (is_placed(node) || node->traits.holds_placed)
            for (godot_node *up = node->parent; up && !up->traits.holds_placed; up = up->parent)
                up->traits.holds_placed = true;
    }
    /* Mirrors join the list on the way. */
    for (godot_node *node = scene->root; node; node = node->next) {
        place_node(node, node->parent ? node->parent->frame : &top);
        const godot_traits *inherited = node->source ? &node->source->traits : NULL;
        for (size_t i = 0; inherited && inherited->sensitive && i < inherited->child_count; i++)
            godot_child(node, inherited->children[i]->name);
    }
}
