/* A save or a restore that fails leaves no trace. */
#include "instance/format/format.h"
#include "support/edits.h"
#include "support/saves.h"
#include "support/trees.h"

static size_t hook_calls;

static void count_call(const pf_hook_event *event) {
    (void)event;
    hook_calls++;
}

/* It has every kind of entry, detail and reference. */
static pf_object make_level(void) {
    pf_world *world = scene.world;
    pf_object ship = scene_spawn("ship"), left = scene_find(ship, "Left");
    pf_object crate = scene_create("Crate", ship);
    pf_object inner = must(pf_instantiate(world, "ship", &(pf_spawn_desc){.parent = crate}));
    ((Links *)scene_add(crate, scene.links))->target = scene_find(inner, "Left");
    ASSERT_OK(pf_attach(world, scene_find(left, "Barrel"), crate, PF_ATTACH_KEEP_LOCAL));
    ASSERT_OK(pf_attach(world, left, ship, PF_ATTACH_KEEP_LOCAL));
    ASSERT_OK(pf_destroy(world, scene_find(inner, "Right")));
    ASSERT_OK(pf_remove(world, left, PF_TRANSFORM));
    ASSERT_OK(pf_set_active(world, left, false));
    ASSERT_OK(pf_field_set(world, scene_find(ship, "Right"), "Sprite.texture", pf_text("new")));
    ASSERT_OK(pf_group_add(world, "crew", left));
    ASSERT_OK(pf_group_add(world, "gear", left));
    ASSERT_OK(pf_schedule(world, scene_find(crate, "Barrel"), 1, "Sprite.texture", pf_text("a")));
    ASSERT_OK(pf_schedule(world, left, 1, "Cargo.weight", pf_int(1)));
    ASSERT_OK(pf_world_set_hooks(world, scene.cargo,
                                 &(pf_hooks){.create = count_call, .destroy = count_call}));
    return ship;
}

static void assert_refused(const void *bytes, size_t size) {
    size_t count = pf_world_count(scene.world);
    ck_assert_ptr_null(pf_world_restore(scene.world, bytes, size, NULL));
    ck_assert_int_eq(pf_last_error()->status, damage_status(bytes, size));
    ck_assert_uint_eq(pf_world_count(scene.world), count);
}

START_TEST(a_cut_or_flipped_save_is_refused) {
    text_buffer save = save_tree(scene.world, make_level());
    for (size_t at = 0; at < save.length; at++) {
        char *cut = malloc(at + !at);
        assert_refused(memcpy(cut, save.text, at), at);
        free(cut);
        for (int bit = 0; bit < 8; bit++) {
            save.text[at] ^= (char)(1 << bit);
            assert_refused(save.text, save.length);
            save.text[at] ^= (char)(1 << bit);
        }
    }
    assert_refused(save.text, save.length + 1);
    free(save.text);
}
END_TEST

START_TEST(a_newer_version_is_named) {
    /* A later one may have any keys after these two. */
    static const char save[] = "\x82\xA5magic\xABprefab save\xA7version\x03";
    ck_assert_ptr_null(pf_world_restore(scene.world, save, sizeof save - 1, NULL));
    ASSERT_LAST_ERROR(PF_ERROR_VERSION,
                      "format version 3, and this library reads up to version 2");
}
END_TEST

/* Gives the sections a frame with the right checksum. */
static pf_restored *restore_sections(const pfi_text *sections) {
    pf_allocator allocator = pfi_allocator_or_default((pf_allocator){0});
    pfi_writer writer;
    pfi_writer_init(&writer, &allocator);
    pfi_container_write_start(&writer, &pfi_save_format);
    for (size_t i = 0; i < PFI_SAVE_SECTIONS; i++) {
        pfi_write_text(&writer, pfi_text_of(pfi_save_section_keys[i]));
        msgpack_pack_bin(&writer.packer, sections[i].length);
        pfi_write_raw(&writer, sections[i].data, sections[i].length);
    }
    pfi_checksum_tables tables;
    pfi_checksum_tables_fill(&tables);
    pfi_container_write_checksum(&writer, &tables);
    pf_restored *restored = pf_world_restore(scene.world, writer.bytes.items, writer.bytes.count,
                                             &(pf_restore_desc){.skip_missing = true});
    pfi_writer_free(&writer);
    return restored;
}

/* Its prefab is another by now, so that what is nested in it falls back. */
static text_buffer save_with_fallbacks(void) {
    pf_object hangar = must(pf_create(scene.world, "Hangar", (pf_object){0}));
    must(pf_instantiate(scene.world, "ship", &(pf_spawn_desc){.parent = hangar}));
    ck_assert_ptr_nonnull(pf_capture(scene.world, hangar, "design", NULL));
    text_buffer save = save_tree(scene.world, scene_spawn("design"));
    ck_assert_ptr_nonnull(pf_capture(scene.world, scene_spawn("bullet"), "design", NULL));
    pf_restored *restored = pf_world_restore(scene.world, save.text, save.length, NULL);
    ck_assert_ptr_null(pf_prefab_of(scene.world, restored->roots[0]));
    ck_assert_ptr_nonnull(pf_prefab_of(scene.world, scene_find(restored->roots[0], "ship")));
    pf_restored_free(restored);
    return save;
}

START_TEST(altered_bytes_with_a_right_checksum_restore_whole_or_not_at_all) {
    static const char values[] = {0, 1, 2, 3, 5, (char)0x90, (char)0xC0};
    text_buffer save = _i ? save_with_fallbacks() : save_tree(scene.world, make_level());
    pfi_cursor cursor = {.bytes = save.text, .size = save.length};
    pfi_text sections[PFI_SAVE_SECTIONS];
    ASSERT_OK(pfi_container_read_start(&cursor, &pfi_save_format));
    size_t start = cursor.at, count = pf_world_count(scene.world), accepted = 0;
    for (size_t i = 0; i < PFI_SAVE_SECTIONS; i++) {
        pfi_cursor_text(&cursor);
        sections[i] = pfi_cursor_binary(&cursor);
    }
    for (size_t at = start; at < cursor.at; at++) {
        char original = save.text[at];
        for (size_t i = 0; i < sizeof values; i++) {
            save.text[at] = values[i];
            hook_calls = 0;
            pf_restored *restored = restore_sections(sections);
            accepted += restored != NULL;
            ck_assert(restored || hook_calls == 0);
            for (size_t root = 0; restored && root < restored->root_count; root++)
                ASSERT_OK(pf_destroy(scene.world, restored->roots[root]));
            pf_restored_free(restored);
            ck_assert_uint_eq(pf_world_count(scene.world), count);
        }
        save.text[at] = original;
    }
    ck_assert_uint_gt(accepted, 0);
    free(save.text);
}
END_TEST

#define BYTES(literal)                                                                            \
    { literal, sizeof(literal) - 1 }

START_TEST(a_table_that_makes_no_sense_is_refused) {
    static const struct {
        pfi_text objects;
        const char *words;
    } cases[] = {
        {BYTES("\x91\x92\x00\xC0"), "no earlier object"},
        {BYTES("\x92\x92\x01\xC0\x92\x00\xC0"), "no earlier object"},
        {BYTES("\x91\x92\xC0\x01"), "prefab is not in the table"},
        {BYTES("\x91\x92\xC0\x92\x00\x01"), "not in the skeleton"},
        {BYTES("\x92\x92\xC0\x00\x92\x00\x92\x00\x02"), "not in the skeleton"},
        {BYTES("\x92\x92\xC0\x00\x92\x00\x92\x00\x00"), "not in the skeleton"},
        {BYTES("\x93\x92\xC0\x00\x92\x00\x92\x00\x01\x92\x01\x92\x00\x01"), "twice"},
        {BYTES("\x92\x93\xC0\x00\x81\xA4gone\x91\x01\x92\x00\x92\x00\x01"), "twice"},
        {BYTES("\x91\x93\xC0\x00\x81\xA4gone\x91\x00"), "not in the skeleton"},
        {BYTES("\x91\x93\xC0\xC0\x81\xA4gone\x90"), "detail"},
        {BYTES("\x91\x93\xC0\xC0\x81\xA6remove\x91\x01"), "name is no string"},
        {BYTES("\xDD\xFF\xFF\xFF\xFF"), "the save's objects"},
    };
    pfi_text sections[] = {BYTES("\x91\x93\xA4ship\x92\x92\xC0\xA0\x92\x00\xA4Left\x90"),
                           cases[_i].objects, BYTES("\x90"), BYTES("\x90"), BYTES("\x90")};
    ck_assert_ptr_null(restore_sections(sections));
    ASSERT_LAST_ERROR(PF_ERROR_FORMAT, cases[_i].words);
    ck_assert_uint_eq(pf_world_count(scene.world), 0);
}
END_TEST

START_TEST(each_allocation_of_a_save_may_fail) {
    make_level();
    text_buffer expected = save_of(scene.world, NULL), save = {0};
    size_t blocks = scene.counts.blocks, failures = 0;
    for (;; failures++) {
        scene.counts.fail_at = scene.counts.calls + failures + 1;
        pf_status status = pf_world_save(scene.world, (pf_sink){buffer_write, &save}, NULL);
        ck_assert_uint_eq(scene.counts.blocks, blocks);
        if (status == PF_OK)
            break;
        ASSERT_FAILS(status, PF_ERROR_MEMORY, "memory");
    }
    ck_assert_uint_gt(scene.counts.fail_at, scene.counts.calls);
    scene.counts.fail_at = 0;
    ck_assert_uint_gt(failures, 5);
    ck_assert_uint_eq(save.length, expected.length);
    ck_assert_mem_eq(save.text, expected.text, save.length);
    free(save.text);
    free(expected.text);
}
END_TEST

START_TEST(each_allocation_of_a_restore_may_fail) {
    pf_object level = make_level();
    char *expected = tree_json(scene.world, level);
    text_buffer save = save_tree(scene.world, level);
    pf_restored *restored = NULL;
    size_t attempts = 0;
    while (!restored) {
        pf_world *world = scene_new_world(NULL);
        pf_restore_desc desc = {.parent = scene_spawn("bullet")};
        ASSERT_OK(pf_world_set_hooks(world, scene.cargo,
                                     &(pf_hooks){.create = count_call, .destroy = count_call}));
        char *before = world_snapshot(world);
        hook_calls = 0;
        scene.counts.fail_at = scene.counts.calls + ++attempts;
        restored = pf_world_restore(world, save.text, save.length, &desc);
        scene.counts.fail_at = 0;
        if (!restored) {
            ASSERT_LAST_ERROR(PF_ERROR_MEMORY, "memory");
            ASSERT_TEXT(world_snapshot(world), before);
            ck_assert_uint_eq(hook_calls + pf_group_members(world, "crew", NULL, 0), 0);
        }
        free(before);
    }
    ck_assert_uint_gt(attempts, 20);
    ck_assert_uint_eq(hook_calls, 7);
    ASSERT_TEXT(tree_json(scene.world, restored->roots[0]), expected);
    pf_restored_free(restored);
    free(expected);
    free(save.text);
}
END_TEST

void add_tests(TCase *tests) {
    scene_use(tests);
    tcase_add_test(tests, a_cut_or_flipped_save_is_refused);
    tcase_add_test(tests, a_newer_version_is_named);
    tcase_add_loop_test(tests, altered_bytes_with_a_right_checksum_restore_whole_or_not_at_all, 0,
                        2);
    tcase_add_loop_test(tests, a_table_that_makes_no_sense_is_refused, 0, 12);
    tcase_add_test(tests, each_allocation_of_a_save_may_fail);
    tcase_add_test(tests, each_allocation_of_a_restore_may_fail);
}
