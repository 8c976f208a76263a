/* Descriptors and defaults of the built-in types. */
#include "types/descriptors/descriptors.h"

#include <prefab/components.h>

#define NAME(literal)                                                                             \
    {                                                                                             \
        .text = { literal, sizeof(literal) - 1 }                                                  \
    }
#define TYPE(number, text, of_kind, Type)                                                         \
    .id = (number), .name = NAME(text), .kind = (of_kind), .size = sizeof(Type),                  \
    .alignment = _Alignof(Type)
#define VECTOR(number, text, Type)                                                                \
    TYPE(number, text, PF_KIND_VECTOR, Type), .element = &types[PF_F32],                          \
                                              .count = sizeof(Type) / sizeof(float), .depth = 1
#define COMPONENT(number, text, Type, its_fields)                                                 \
    TYPE(number, text, PF_KIND_STRUCT, Type), .registered = true, .fields = (its_fields),         \
                                              .field_count = PFI_COUNT_OF(its_fields)
#define FIELD(Struct, member, number, words)                                                      \
    {                                                                                             \
        .name = NAME(#member), .type = &types[number], .offset = offsetof(Struct, member),        \
        .description = (words)                                                                    \
    }
#define HOLDS_ANYTHING (PFI_HOLDS_REFS | PFI_HOLDS_MEMORY)

static const pfi_type types[PFI_BUILTIN_COUNT];

static const pfi_field transform_fields[] = {
    FIELD(pf_transform, position, PF_VEC3, "The offset from the parent."),
    FIELD(pf_transform, rotation, PF_QUAT, "A quaternion, as [x, y, z, w]."),
    FIELD(pf_transform, scale, PF_VEC3, "A factor for each axis."),
};

static const pfi_field motion_fields[] = {
    FIELD(pf_motion, velocity, PF_VEC3, "Units per second, in the parent's space."),
    FIELD(pf_motion, acceleration, PF_VEC3, "What is added to the velocity each second."),
    FIELD(pf_motion, drag, PF_F32, "The rate, per second, at which the velocity decays."),
};

static const pfi_field sprite_fields[] = {
    FIELD(pf_sprite, texture, PF_STRING, "The name of an image."),
    FIELD(pf_sprite, color, PF_VEC4, "Red, green, blue and alpha."),
    FIELD(pf_sprite, layer, PF_I32, "The order of drawing."),
};

static const pfi_field collider_fields[] = {
    FIELD(pf_collider, shape, PF_COLLIDER_SHAPE, "Which of the other fields gives the outline."),
    FIELD(pf_collider, radius, PF_F32, "The radius of a circle."),
    FIELD(pf_collider, size, PF_VEC2, "The width and height of a box."),
    FIELD(pf_collider, points, PFI_LIST_OF_VEC2, "The corners of a polygon."),
};

static const pfi_enum_value shapes[] = {
    {NAME("circle"), PF_SHAPE_CIRCLE, "Uses `radius`."},
    {NAME("box"), PF_SHAPE_BOX, "Uses `size`."},
    {NAME("polygon"), PF_SHAPE_POLYGON, "Uses `points`."},
};

static const pfi_type types[PFI_BUILTIN_COUNT] = {
    [PF_TRANSFORM] = {COMPONENT(PF_TRANSFORM, "Transform", pf_transform, transform_fields),
                      .description = "Where an object is, relative to its parent.", .depth = 2},
    [PF_MOTION] = {COMPONENT(PF_MOTION, "Motion", pf_motion, motion_fields),
                   .description = "Moves the Transform at each step of the world.", .depth = 2},
    [PF_SPRITE] = {COMPONENT(PF_SPRITE, "Sprite", pf_sprite, sprite_fields),
                   .description = "A picture, for the game to draw.", .depth = 2,
                   .holds = PFI_HOLDS_STRINGS},
    [PF_COLLIDER] = {COMPONENT(PF_COLLIDER, "Collider", pf_collider, collider_fields),
                     .description = "A shape, for the game to collide.", .depth = 3,
                     .holds = PFI_HOLDS_CONTAINERS},
    [PF_COLLIDER_SHAPE] = {TYPE(PF_COLLIDER_SHAPE, "ColliderShape", PF_KIND_ENUM, int32_t),
                           .registered = true, .values = shapes,
                           .value_count = PFI_COUNT_OF(shapes)},
    [PF_BOOL] = {TYPE(PF_BOOL, "bool", PF_KIND_BOOL, bool)},
    [PF_I8] = {TYPE(PF_I8, "i8", PF_KIND_INT, int8_t)},
    [PF_I16] = {TYPE(PF_I16, "i16", PF_KIND_INT, int16_t)},
    [PF_I32] = {TYPE(PF_I32, "i32", PF_KIND_INT, int32_t)},
    [PF_I64] = {TYPE(PF_I64, "i64", PF_KIND_INT, int64_t)},
    [PF_U8] = {TYPE(PF_U8, "u8", PF_KIND_UINT, uint8_t)},
    [PF_U16] = {TYPE(PF_U16, "u16", PF_KIND_UINT, uint16_t)},
    [PF_U32] = {TYPE(PF_U32, "u32", PF_KIND_UINT, uint32_t)},
    [PF_U64] = {TYPE(PF_U64, "u64", PF_KIND_UINT, uint64_t)},
    [PF_F32] = {TYPE(PF_F32, "f32", PF_KIND_FLOAT, float)},
    [PF_F64] = {TYPE(PF_F64, "f64", PF_KIND_FLOAT, double)},
    [PF_VEC2] = {VECTOR(PF_VEC2, "vec2", pf_vec2)},
    [PF_VEC3] = {VECTOR(PF_VEC3, "vec3", pf_vec3)},
    [PF_VEC4] = {VECTOR(PF_VEC4, "vec4", pf_vec4)},
    [PF_QUAT] = {VECTOR(PF_QUAT, "quat", pf_quat)},
    [PF_STRING] = {TYPE(PF_STRING, "string", PF_KIND_STRING, pf_string),
                   .holds = PFI_HOLDS_STRINGS},
    [PF_REF] = {TYPE(PF_REF, "ref", PF_KIND_REF, pf_object), .holds = PFI_HOLDS_REFS},
    [PF_COMPONENT_REF] = {TYPE(PF_COMPONENT_REF, "component_ref", PF_KIND_COMPONENT_REF,
                               pf_component_ref),
                          .holds = PFI_HOLDS_REFS},
    [PF_PREFAB] = {TYPE(PF_PREFAB, "prefab", PF_KIND_PREFAB, pf_string),
                   .holds = PFI_HOLDS_STRINGS | PFI_HOLDS_PREFABS},
    [PF_POINTER] = {TYPE(PF_POINTER, "pointer", PF_KIND_POINTER, void *)},
    [PF_ANY] = {TYPE(PF_ANY, "any", PF_KIND_ANY, pf_any), .holds = HOLDS_ANYTHING,
                .element = &types[PFI_MAP_OF_ANY]},
    [PFI_LIST_OF_VEC2] = {TYPE(PFI_LIST_OF_VEC2, "list<vec2>", PF_KIND_LIST, pf_list), .depth = 2,
                          .holds = PFI_HOLDS_CONTAINERS, .element = &types[PF_VEC2]},
    [PFI_LIST_OF_ANY] = {TYPE(PFI_LIST_OF_ANY, "list<any>", PF_KIND_LIST, pf_list), .depth = 1,
                         .holds = HOLDS_ANYTHING, .element = &types[PF_ANY]},
    [PFI_MAP_OF_ANY] = {TYPE(PFI_MAP_OF_ANY, "map<any, any>", PF_KIND_MAP, pf_map), .depth = 1,
                        .holds = HOLDS_ANYTHING, .key = &types[PF_ANY], .element = &types[PF_ANY],
                        .entry_size = 2 * sizeof(pf_any), .value_offset = sizeof(pf_any)},
};

/* Every component has one. Any other type that is left out is all zero. */
static const void *const defaults[PFI_BUILTIN_COUNT] = {
    [PF_TRANSFORM] = &(const pf_transform){.rotation = {0, 0, 0, 1}, .scale = {1, 1, 1}},
    [PF_MOTION] = &(const pf_motion){.drag = 0},
    [PF_SPRITE] = &(const pf_sprite){.color = {1, 1, 1, 1}},
    [PF_COLLIDER] = &(const pf_collider){.points = {.private_type = &types[PF_VEC2]}},
    [PF_QUAT] = &(const pf_quat){0, 0, 0, 1},
    [PFI_LIST_OF_VEC2] = &(const pf_list){.private_type = &types[PF_VEC2]},
    [PFI_LIST_OF_ANY] = &(const pf_list){.private_type = &types[PF_ANY]},
    [PFI_MAP_OF_ANY] = &(const pf_map){.private_type = &types[PFI_MAP_OF_ANY]},
};

const void *pfi_builtin_default(pf_type id) {
    static const _Alignas(PFI_MAX_ALIGNMENT) char zeros[sizeof(pf_any)];
    return defaults[id] ? defaults[id] : zeros;
}

const pfi_type *pfi_builtin_type(pf_type id) {
    return &types[id];
}

bool pfi_builtin_name(pfi_text name) {
    for (pf_type id = 1; id < PFI_BUILTIN_COUNT; id++)
        if (!pfi_type_is_compound(&types[id]) && pfi_text_equal(types[id].name.text, name))
            return true;
    return pfi_text_is(name, "list") || pfi_text_is(name, "map") || pfi_text_is(name, "array");
}
