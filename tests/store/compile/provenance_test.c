/* Where a blueprint's objects and values come from, and what a prefab depends on. */
#include "support/project.h"
#include "world/world.h"

#include <stdio.h>

static char text[1024];

#define APPEND(...) snprintf(text + strlen(text), sizeof text - strlen(text), __VA_ARGS__)

static const char *overrides_at(const pf_blueprint *blueprint, const char *path) {
    static const char *const kinds[] = {"", "+", "-", "name", "active", "added"};
    pf_override overrides[16];
    size_t count =
        pf_blueprint_overrides(blueprint, must(pf_blueprint_find(blueprint, path)), overrides, 16);
    text[0] = '\0';
    for (size_t i = 0; i < count; i++) {
        const pf_override *at = &overrides[i];
        char file[64];
        snprintf(file, sizeof file, "/%s.prefab.yaml", pf_prefab_name(at->prefab));
        ck_assert_ptr_nonnull(strstr(at->file, file));
        APPEND("%s:%s%s%s%s ", pf_prefab_name(at->prefab), kinds[at->kind],
               at->component ? pf_store_type_name(project.store, at->component) : "",
               at->field[0] ? "." : "", at->field);
    }
    return text;
}

static const char *base_at(const pf_blueprint *blueprint, const char *path) {
    pf_prefab *base = pf_blueprint_base(blueprint, must(pf_blueprint_find(blueprint, path)));
    return base ? pf_prefab_name(base) : "";
}

START_TEST(overrides_list_each_layer_but_for_what_a_later_one_replaced) {
    EDIT("base",
         "children: [{name: A, components: {Kit: {items: [a]}, Sprite: , Motion: , Collider: }},"
         " {name: B, components: {Tag: }}]",
         "mid",
         "prefab: base\n"
         "children: [{name: Own, components: {Kit: {health: 1}}}]\n"
         "overrides:\n"
         "  A:\n"
         "    name: C\n"
         "    active: false\n"
         "    remove_components: [Collider]\n"
         "    components:\n"
         "      Kit: {health: 1, items.append: [m], size: {width: 1}, resist.ice: 1}\n"
         "      Sprite: {color.w: 0.5, layer: 1}\n"
         "      Motion: {drag: 1}\n",
         "top",
         "children:\n"
         "  - prefab: mid\n"
         "    overrides:\n"
         "      C:\n"
         "        active: true\n"
         "        remove_components: [Motion]\n"
         "        components:\n"
         "          Kit: {health: 2, items.append: [t], size: {height: 1}, resist.fire: 1}\n"
         "          Sprite: {color: [0, 0, 0, 0]}\n"
         "      B: {remove_components: [Tag], components: {Tag: , Motion: {drag: 1}}}\n");
    pf_blueprint *top = project_open("top");
    EDIT("mid", "", "base", "");
    ck_assert_str_eq(overrides_at(top, "mid/C"),
                     "mid:name mid:-Collider mid:Kit.items.append mid:Kit.size mid:Kit.resist.ice "
                     "mid:Sprite.layer top:active top:-Motion top:Kit.health top:Kit.items.append "
                     "top:Kit.size top:Kit.resist.fire top:Sprite.color ");
    ck_assert_str_eq(overrides_at(top, "mid/B"), "top:+Tag top:+Motion top:Motion.drag ");
    ck_assert_str_eq(overrides_at(top, "mid/Own"), "mid:added ");
    ck_assert_str_eq(overrides_at(top, "."), "");

    pf_object changed = pf_blueprint_find(top, "mid/B");
    pf_override first;
    ck_assert_uint_eq(pf_blueprint_overrides(top, changed, NULL, 0), 3);
    ck_assert_uint_eq(pf_blueprint_overrides(top, changed, &first, 1), 3);
    ck_assert_int_eq(first.kind, PF_OVERRIDE_COMPONENT_ADDED);
    ck_assert_uint_eq(pf_blueprint_overrides(top, changed, NULL, 1), 0);
    ASSERT_LAST_ERROR(PF_ERROR_ARGUMENT, "overrides is null");
    ck_assert_uint_eq(pf_blueprint_overrides(top, NO_OBJECT, NULL, 0), 0);
    ASSERT_LAST_ERROR(PF_ERROR_ARGUMENT, "not one of this blueprint's");
    pf_blueprint_close(top);
}
END_TEST

START_TEST(an_object_knows_the_prefab_that_it_is_an_instance_of) {
    EDIT("leaf", "aliases: [old]", "kind", "prefab: leaf", "base",
         "children: [{name: A, prefab: old}, {name: B, prefab: leaf}, {name: C}]", "variant",
         "{prefab: base, overrides: {B: {prefab: kind}}}");
    pf_blueprint *variant = project_open("variant"), *leaf = project_open("leaf");
    ck_assert_str_eq(base_at(variant, "."), "base");
    ck_assert_str_eq(base_at(variant, "A"), "leaf");
    ck_assert_str_eq(base_at(variant, "B"), "kind");
    ck_assert_str_eq(base_at(variant, "C"), "");
    ck_assert_str_eq(base_at(leaf, "."), "");
    ck_assert_ptr_null(pf_blueprint_base(NULL, NO_OBJECT));
    ASSERT_LAST_ERROR(PF_ERROR_ARGUMENT, "null");
    pf_blueprint_close(variant);
    pf_blueprint_close(leaf);
}
END_TEST

START_TEST(former_names_last_through_nesting) {
    EDIT("base", "children: [{name: C, renamed_from: [B, A]}, {name: Plain}]", "top",
         "children: [{prefab: base, name: In, renamed_from: Out, overrides: {C: {name: D}}}]");
    const char *const expected[] = {"", "Out ", "C B A ", ""};
    pf_blueprint *top = project_open("top");
    for (uint32_t node = 0; node < 4; node++) {
        size_t count = 0;
        const pfi_former_name *names = pfi_blueprint_former_names(top, node, &count);
        text[0] = '\0';
        for (size_t i = 0; i < count; i++)
            APPEND("%.*s ", PFI_SHOW(names[i].name));
        ck_assert_str_eq(text, expected[node]);
    }
    pf_blueprint_close(top);
}
END_TEST

static void note_dependency(void *user, const pf_dependency *dependency) {
    static const char *const kinds[] = {"base", "nested", "field"};
    (void)user;
    APPEND("%s:%s=%s ", kinds[dependency->kind], dependency->name,
           dependency->prefab ? pf_prefab_name(dependency->prefab) : "");
}

START_TEST(dependencies_are_listed_even_of_a_prefab_that_does_not_compile) {
    EDIT(
        "leaf", "aliases: [old]", "knot",
        "prefab: knot\n"
        "components: {Kit: {shot: leaf, shots.3: far, shots.append: [added, leaf], items: [no]}}\n"
        "children: [{prefab: old}, {prefab: old}, {prefab: knot, components: {Kit: {shot: }}}]\n"
        "overrides: {Gone: {prefab: missing, components: {Kit: {shots: [a], extra: no}}}}\n");
    pf_prefab *knot = project_prefab("knot");
    const char *expected = "base:knot=knot field:leaf=leaf field:far= field:added= "
                           "nested:old=leaf nested:knot=knot nested:missing= field:a= ";
    pf_status status = PF_ERROR_MEMORY;
    for (size_t failing = 1; status == PF_ERROR_MEMORY; failing++) {
        text[0] = '\0';
        project.counts.fail_at = project.counts.calls + failing;
        status = pf_prefab_dependencies(knot, note_dependency, NULL);
        ck_assert_str_eq(text, status == PF_OK ? expected : "");
    }
    project.counts.fail_at = 0;
    ASSERT_OK(status);
    ASSERT_PROBLEMS(0, 0);

    ASSERT_FAILS(pf_prefab_dependencies(knot, NULL, NULL), PF_ERROR_ARGUMENT, "visit is null");
    EDIT("knot", "");
    ASSERT_FAILS(pf_prefab_dependencies(knot, note_dependency, NULL), PF_ERROR_NOT_FOUND, "knot");
}
END_TEST

START_TEST(dependencies_include_what_defaults_and_arguments_name) {
    EDIT("gun",
         "parameters: {shot: {type: prefab, default: ball}, more: {type: list<prefab>},\n"
         "             title: {type: string}}",
         "rifle", "prefab: gun\nparameters: {shot: {default: slug}}", "ship",
         "children: [{name: Gun, prefab: rifle, arguments: {more: [a, ~], title: no, shot: ~}}]",
         "ace", "prefab: ship\noverrides: {Gun: {arguments: {shot: gun, title: no}}}");
    static const char *const lists[][2] = {{"gun", "field:ball= "},
                                           {"rifle", "base:gun=gun field:slug= "},
                                           {"ship", "nested:rifle=rifle field:a= "},
                                           {"ace", "base:ship=ship field:gun=gun "}};
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++) {
        pf_status status = PF_ERROR_MEMORY;
        for (size_t failing = 1; status == PF_ERROR_MEMORY; failing++) {
            text[0] = '\0';
            project.counts.fail_at = project.counts.calls + failing;
            status = pf_prefab_dependencies(project_prefab(lists[i][0]), note_dependency, NULL);
        }
        project.counts.fail_at = 0;
        ck_assert_str_eq(text, lists[i][1]);
    }
}

void add_tests(TCase *tests) {
    project_use(tests);
    tcase_add_test(tests, dependencies_include_what_defaults_and_arguments_name);
    tcase_add_test(tests, overrides_list_each_layer_but_for_what_a_later_one_replaced);
    tcase_add_test(tests, an_object_knows_the_prefab_that_it_is_an_instance_of);
    tcase_add_test(tests, former_names_last_through_nesting);
    tcase_add_test(tests, dependencies_are_listed_even_of_a_prefab_that_does_not_compile);
}
