/* What the service tells of prefabs: lists, outlines, origins, users and problems. */
#include "support/calls.h"

#include <stdio.h>
#include <uv.h>

static test_service *service;

static void add(const char *name, const char *text) {
    folder_write(&service->folder, name, text);
    ASSERT_OK(pf_store_load(service->store, service->folder.path));
}

static void open_service(void) {
    service = service_open();
    add("lamp.prefab.yaml", "parameters:\n"
                            "  depth: {type: i32, default: 3, bind: Sprite.layer}\n"
                            "components:\n"
                            "  Sprite: {texture: plain, color: [1, 0, 0, 1]}\n"
                            "children: [{name: Bulb, active: false}]\n");
    add("dim.prefab.yaml", "prefab: lamp\ncomponents:\n  Sprite: {texture: dim, color.w: 0.5}\n");
    add("room.prefab.yaml", "children:\n"
                            "  - name: Light\n"
                            "    prefab: dim\n"
                            "    arguments: {depth: 7}\n"
                            "    components: {Sprite: {texture: room}}\n"
                            "  - name: Door\n");
}

static void close_service(void) {
    service_close(service);
}

/* The result, without the files' paths, which differ from run to run. */
static const char *ask(const char *method, const char *params) {
    ASSERT_OK(service_call(service, method, params));
    for (char *at; (at = strstr(service->result, "'file':'"));) {
        const char *rest = strstr(at, "',") + 2;
        memmove(at, rest, strlen(rest) + 1);
    }
    return service->result;
}

START_TEST(a_page_of_the_list_compiles_nothing) {
    add("cold.data.yaml", "type: Motion\n");
    size_t compiled = pf_store_measure(service->store).compiled;
    service_expect(
        service, "list", "{'from': 0, 'limit': 3, 'compile': false, 'data': true}",
        "[{'name':'ace'},{'name':'bullet'},{'name':'cold','data':true,'type':'Motion'}]");
    service_expect(service, "list", "{'from': 99}", "[]");
    ck_assert_uint_eq(pf_store_measure(service->store).compiled, compiled);
}

START_TEST(an_outline_starts_at_any_row) {
    service_expect(service, "prefab_outline", "'room', {'from': 2}",
                   "[{'name':'Bulb','depth':2,'active':false,'prefab':''},"
                   "{'name':'Door','depth':1,'active':true,'prefab':''}]");
    service_expect(service, "prefab_outline", "'room', {'from': 1, 'limit': 1}",
                   "[{'name':'Light','depth':1,'active':true,'prefab':'dim'}]");
    service_expect(service, "prefab_outline", "'room', {'from': 4}", "[]");
}

START_TEST(a_description_has_parameters_and_uses_or_the_error) {
    ck_assert_str_eq(
        ask("describe", "'dim'"),
        "{'name':'dim','data':false,'objects':2,'uses':[{'name':'lamp','kind':'base'}],"
        "'parameters':[{'name':'depth','description':'','type':'i32',"
        "'field':'Sprite.layer','default':3}]}");
    ASSERT_OK(pf_prefab_unload(pf_store_find_prefab(service->store, "lamp")));
    const char *broken = ask("describe", "'dim'");
    ASSERT_HAS(broken, "'error':");
    ASSERT_HAS(broken, "'uses':[{'name':'lamp'");
}

START_TEST(a_value_lists_those_that_it_replaces) {
    const char *all = ask("origins", "'room', 1");
    ASSERT_HAS(all, "{'kind':'override','prefab':'room','parameter':'','line':5,'column':27,"
                    "'value':'room','type':'string','replaces':["
                    "{'kind':'variant','prefab':'dim','parameter':'','line':3,'column':12,"
                    "'value':'dim'},"
                    "{'kind':'nested','prefab':'lamp','parameter':'','line':4,'column':12,"
                    "'value':'plain'},{'kind':'default','value':''}],'key':'Sprite.texture'}");
    ASSERT_HAS(all, "{'kind':'argument','prefab':'room','parameter':'depth','line':4,");
    ASSERT_HAS(all, "'key':'Sprite.color.w'");
    ck_assert_ptr_null(strstr(ask("origins", "'lamp', 0"), "Sprite.color.w"));
    all = ask("origins", "'ace', 0");
    ASSERT_HAS(all, "'value':{'ref':1,'name':'Gun'}");
    ck_assert_int_ne(service_call(service, "origins", "'room', 4"), PF_OK);
    ck_assert_int_ne(service_call(service, "origins", "'room', 4294967296"), PF_OK);
}

START_TEST(a_live_object_has_the_origins_of_its_node) {
    static char wanted[sizeof service->result];
    snprintf(wanted, sizeof wanted, "%s", ask("origins", "'room', 1"));
    service_expect(service, "instantiate", "'room'", "[$0]");
    service_expect(service, "find", "$0, 'Light'", "$1");
    service_expect(service, "set", "$1, 'Sprite.texture', 'live'", "null");
    ck_assert_str_eq(ask("origins", "$1"), wanted);
    service_expect(service, "create", "'Own', {'parent': $1}", "$2");
    service_expect(service, "origins", "$2", "null");
    service_expect(service, "destroy", "$0", "null");
    ck_assert_int_eq(service_call(service, "origins", "$1"), PF_ERROR_STALE);
}

START_TEST(users_go_on_by_cursor) {
    char name[64];
    for (int i = 0; i < 200; i++) {
        snprintf(name, sizeof name, "many%d.prefab.yaml", i);
        folder_write(&service->folder, name, "{}\n");
    }
    add("all.prefab.yaml", "prefab: dim\n");
    const char *first = ask("users", "'dim'");
    ASSERT_HAS(first, "{'users':[{'name':'all','kind':'base'}],'next':");
    snprintf(name, sizeof name, "'dim', {'from': %.20s", strrchr(first, ':') + 1);
    service_expect(service, "users", name,
                   "{'users':[{'name':'room','kind':'nested'}],'next':null}");
}

static void await_problems(const char *part) {
    while (strstr(ask("problems", ""), "'checking':true") || !strstr(service->result, part))
        uv_sleep(2);
}

START_TEST(problems_follow_the_files_without_a_load) {
    await_problems("'errors':0,'warnings':0,'problems':[]");
    folder_write(&service->folder, "bad.prefab.yaml", "\ncomponents: {Motoin: }\n");
    await_problems("'errors':1");
    ASSERT_HAS(service->result, "did you mean 'Motion'");
    ASSERT_HAS(service->result, "'prefab':'bad','line':2,'column':14");
}

typedef struct Fuel {
    float left;
} Fuel;

START_TEST(a_check_knows_the_types_of_the_program) {
    ck_assert(PF_REGISTER(service->store, Fuel, PF_FIELD(Fuel, left, "f32")));
    add("tank.prefab.yaml", "components: {Fuel: {left: 2}}\n");
    await_problems("");
    ASSERT_HAS(service->result, "'errors':0");
}

START_TEST(a_service_can_end_during_a_check) {
    service_expect(service, "problems", "",
                   "{'checking':true,'errors':0,'warnings':0,'problems':[]}");
}

START_TEST(types_have_what_an_editor_needs) {
    add("more.types.yaml", "Dial:\n  description: Turns.\n  fields:\n"
                           "    at: {type: i32, min: 0, max: 9, description: Where.}\n");
    const char *types = ask("types", "");
    ASSERT_HAS(types, "{'name':'Dial','description':'Turns.'");
    ASSERT_HAS(types, "'description':'Where.','min':0,'max':9}");
}

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, open_service, close_service);
    tcase_add_test(tests, a_page_of_the_list_compiles_nothing);
    tcase_add_test(tests, an_outline_starts_at_any_row);
    tcase_add_test(tests, a_description_has_parameters_and_uses_or_the_error);
    tcase_add_test(tests, a_value_lists_those_that_it_replaces);
    tcase_add_test(tests, a_live_object_has_the_origins_of_its_node);
    tcase_add_test(tests, users_go_on_by_cursor);
    tcase_add_test(tests, problems_follow_the_files_without_a_load);
    tcase_add_test(tests, a_check_knows_the_types_of_the_program);
    tcase_add_test(tests, a_service_can_end_during_a_check);
    tcase_add_test(tests, types_have_what_an_editor_needs);
}
