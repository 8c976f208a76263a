/* Uses the header of the awkward types: first by itself, and then with their files. */
#include "generated.h"

#include "expect.h"

#include <float.h>

static int check_registered_alone(pf_world *world, const prefab_types *types) {
    const pf_object nothing = {0};
    pf_object object = pf_create(world, NULL, nothing);
    const Outer *outer = (const Outer *)pf_add(world, object, types->Outer);
    EXPECT(outer && outer->Inner.level == 7 && outer->grid[2][1].level == 3);
    EXPECT(outer->Mood == Mood_not_calm_2 && Mood_not_calm == INT32_MAX && Mood_calm_2 == 4);
    EXPECT(outer->place.position.x == 2 && outer->place.scale.y == 1);
    EXPECT(outer->grid[2][1].turn.w == 1 && outer->shape == PF_SHAPE_BOX);
    EXPECT(IS_TEXT(outer->Inner.label, "q\"\\ ?\?/ \n \303\2511 */"));
    EXPECT(pf_field(world, object, "Older.h\"p", NULL) == &outer->Outer && outer->Outer == -5);

    const Numbers *numbers = (const Numbers *)pf_add(world, object, types->Numbers);
    EXPECT(numbers->low == INT64_MIN && numbers->high == UINT64_MAX && numbers->small == -128);
    EXPECT(numbers->zero == 0 && 1 / numbers->zero < 0 && numbers->tiny == 1e-45F);
    EXPECT(numbers->nine == 1.00000012F && numbers->third == 1.0 / 3 && numbers->flag);
    EXPECT(numbers->wide.x > FLT_MAX && numbers->wide.y < -FLT_MAX);
    EXPECT(numbers->wide.z != numbers->wide.z && numbers->some[1] == 9);
    return 0;
}

static int check_spawned(pf_world *world, const prefab_types *types) {
    pf_object thing = pf_instantiate(world, "thing", NULL);
    const Outer *outer = (const Outer *)pf_get(world, thing, types->Outer);
    EXPECT(outer && outer->Outer == 12 && outer->Mood == INT32_MIN);
    EXPECT(outer->grid[2][1].level == 40 && pf_list_count(&outer->names) == 2);
    EXPECT(outer->part.object.id == thing.id && outer->part.type == types->Empty);
    EXPECT(pf_get(world, thing, types->Empty) && pf_get(world, thing, types->Hollow));

    const class_ *names = (const class_ *)pf_get(world, thing, types->class_);
    EXPECT(names && names->int_2 == 1 && names->int_ == 2);
    EXPECT(names->a_b_2 == 3 && names->a_b_3 == 4 && names->a_b == 5);
    EXPECT(names->u901fu5ea6 == 6 && names->n2d == 7 && names->delta_t == 8);
    return 0;
}

int main(void) {
    pf_store *store = pf_store_create(NULL);
    static prefab_types types;
    EXPECT(prefab_register_types(store, &types) == PF_OK);
    pf_reflection *reflection = pf_reflection_open(store);
    const pf_field_info *both = &pf_reflection_type(reflection, types.Outer)->fields[10];
    EXPECT(strcmp(both->name, "both") == 0 && both->flags == (PF_FIELD_KEEP | PF_FIELD_TRANSIENT));
    EXPECT(both[1].flags == PF_FIELD_STATE);
    const pf_enum_value_desc *angry = &pf_reflection_type(reflection, types.Mood)->values[1];
    EXPECT(strcmp(angry->renamed_from[0], "angry") == 0);
    const pf_type_info *inner = pf_reflection_type(reflection, types.Inner);
    EXPECT(strcmp(inner->description, "A part.") == 0 && inner->fields->description[2] == '*');
    EXPECT(inner->fields->range.minimum == 1 && inner->fields->range.maximum == 40.5);
    EXPECT(strcmp(both[5].type->shared, "Outer") == 0);
    pf_reflection_close(reflection);

    pf_world *world = pf_world_create(store, NULL);
    EXPECT(check_registered_alone(world, &types) == 0);
    EXPECT(pf_store_load(store, "tests/codegen/programs/awkward") == PF_OK);
    EXPECT(check_spawned(world, &types) == 0);
    pf_world_destroy(world);
    pf_store_destroy(store);
    return 0;
}
