/* What fields hold, and how a value is handed to the library. */
#ifndef PF_VALUES_H
#define PF_VALUES_H

#include <prefab/base.h>

PF_BEGIN_DECLARATIONS

/* The types that every store has. */
enum {
    PF_TRANSFORM = 1,
    PF_MOTION,
    PF_SPRITE,
    PF_COLLIDER,
    PF_COLLIDER_SHAPE,
    PF_BOOL,
    PF_I8,
    PF_I16,
    PF_I32,
    PF_I64,
    PF_U8,
    PF_U16,
    PF_U32,
    PF_U64,
    PF_F32,
    PF_F64,
    PF_VEC2,
    PF_VEC3,
    PF_VEC4,
    PF_QUAT,
    PF_STRING,
    PF_REF,           /* a pf_object */
    PF_COMPONENT_REF, /* a pf_component_ref */
    PF_PREFAB,        /* a pf_string that names a prefab */
    PF_POINTER,       /* a void * */
    PF_ANY
};

typedef struct pf_vec2 {
    float x, y;
} pf_vec2;

typedef struct pf_vec3 {
    float x, y, z;
} pf_vec3;

typedef struct pf_vec4 {
    float x, y, z, w;
} pf_vec4;

typedef struct pf_quat {
    float x, y, z, w;
} pf_quat;

typedef struct pf_component_ref {
    pf_object object;
    pf_type type;
} pf_component_ref;

/* The next four are opaque, and empty when all zero. They change only through calls that take the
 * world (containers.h). A struct copy is a borrowed view, valid until the original changes. */
typedef struct pf_string {
    const char *private_text;
} pf_string;

typedef struct pf_list {
    void *private_items;
    const struct pf_private_type *private_type;
    uint32_t private_count;
    uint8_t private_order, private_depth, private_owned;
} pf_list;

typedef struct pf_map {
    void *private_entries;
    const struct pf_private_type *private_type;
    uint32_t private_count;
    uint8_t private_order, private_depth, private_owned;
} pf_map;

typedef struct pf_any {
    union {
        bool boolean;
        int64_t integer;
        uint64_t natural;
        double number;
        pf_string string;
        pf_object object;
        pf_list list;
        pf_map map;
    } private_as;
    uint8_t private_kind, private_depth;
} pf_any;

typedef enum pf_value_kind {
    PF_VALUE_DEFAULT, /* that of the field, or else of the type; null in an `any` */
    PF_VALUE_BOOL,
    PF_VALUE_INT,
    PF_VALUE_UINT,
    PF_VALUE_FLOAT,
    PF_VALUE_TEXT, /* for a string, a prefab's name, or an enum value's name */
    PF_VALUE_REF,
    PF_VALUE_DATA /* the C form of `type` */
} pf_value_kind;

/* An argument for a field, an element or a key, made by the functions below. The call that takes
 * it copies what it points to. A number goes into any numeric type or enum that can hold it, and
 * any other mismatch is PF_ERROR_TYPE. */
typedef struct pf_value {
    pf_value_kind kind;
    pf_type type;
    union {
        bool boolean;
        int64_t integer;
        uint64_t natural;
        double number;
        const char *text;
        pf_object object;
        const void *data;
    } as;
} pf_value;

PF_API pf_value pf_default(void);
PF_API pf_value pf_bool(bool boolean);
PF_API pf_value pf_int(int64_t integer);
PF_API pf_value pf_uint(uint64_t natural);
PF_API pf_value pf_float(double number);
PF_API pf_value pf_text(const char *text);
PF_API pf_value pf_ref(pf_object object);
PF_API pf_value pf_data(pf_type type, const void *data);

PF_END_DECLARATIONS

#endif
