/* Loading a pack: all of it is verified, and then its prefabs become parts of its one source. */
#include "store/pack/pack.h"

#include <inttypes.h>
#include <stdio.h>

#define MEMORY_FILE "<pack>"
#define LAYER_NAME_SIZE 64

typedef struct index_entry {
    pfi_text name;
    uint32_t size, checksum, alias_count;
    pfi_cursor aliases;
} index_entry;

typedef struct pack_reading {
    pf_store *store;
    pfi_task *task;
    pfi_source *pack; /* its parts are the prefabs, and then the types */
    pfi_text types;
    pfi_cursor index; /* at its first entry */
    size_t count, name_count, head_size;
    PFI_ARRAY(pfi_text) aliases;
    pfi_faults faults;
    pfi_checksum_tables tables;
} pack_reading;

static pf_status note(pack_reading *reading, pf_status status) {
    if (status != PF_OK)
        pfi_error_place((pfi_place){.file = reading->pack->file});
    return pfi_faults_note(&reading->faults, status);
}

static void read_entry(pfi_cursor *cursor, index_entry *entry) {
    if (pfi_cursor_array(cursor) != PFI_PACK_INDEX_FIELDS)
        cursor->failed = true;
    entry->name = pfi_cursor_text(cursor);
    entry->size = pfi_cursor_number(cursor);
    entry->checksum = pfi_cursor_number(cursor);
    entry->alias_count = pfi_cursor_array(cursor);
    entry->aliases = *cursor;
    for (uint32_t i = 0; i < entry->alias_count && !cursor->failed; i++)
        (void)pfi_cursor_text(cursor);
}

/* Nothing in the head is believed, or sizes an allocation, before its checksum is known good. */
static pf_status read_head(pack_reading *reading, pfi_cursor *cursor) {
    PFI_TRY(pfi_container_read_start(cursor, &PFI_PACK_FORMAT));
    pfi_cursor_expect(cursor, "types");
    reading->types = pfi_cursor_binary(cursor);
    pfi_cursor_expect(cursor, "index");
    reading->count = pfi_cursor_array(cursor);
    reading->index = *cursor;
    for (size_t i = 0; i < reading->count && !cursor->failed; i++) {
        index_entry entry;
        read_entry(cursor, &entry);
        reading->name_count += 1 + (size_t)entry.alias_count;
    }
    PFI_TRY(pfi_container_read_checksum(cursor, &PFI_PACK_FORMAT, &reading->tables));
    reading->head_size = cursor->at;
    pfi_cursor_expect(cursor, "prefabs");
    if (pfi_cursor_array(cursor) != reading->count || cursor->failed)
        return pfi_container_fail(cursor, &PFI_PACK_FORMAT);
    return PF_OK;
}

static pf_status fail_damaged(pfi_text name, const char *how) {
    return PFI_FAIL(PF_ERROR_FORMAT, "the prefab '%.*s' is damaged: %s", PFI_SHOW(name), how);
}

/* It notes each prefab whose checksum is wrong, and goes on while it can find the next. */
static pf_status read_prefabs(pack_reading *reading, pfi_cursor *cursor) {
    pfi_source *pack = reading->pack;
    pack->parts = pfi_allocate_zeroed(pack->allocator, reading->count + 1, sizeof *pack->parts);
    if (!pack->parts)
        return PF_ERROR_MEMORY;
    pfi_cursor index = reading->index;
    for (size_t i = 0; i < reading->count; i++) {
        index_entry entry;
        read_entry(&index, &entry);
        if (pfi_prefab_name_check(entry.name) != PF_OK)
            return PFI_FAIL(PF_ERROR_FORMAT, "%s", pf_last_error()->message);
        pfi_text bytes = pfi_cursor_binary(cursor);
        if (cursor->failed || bytes.length != entry.size)
            return fail_damaged(entry.name, cursor->cut ? "the pack ends before it does"
                                                        : "its size is not that in the index");
        if (pfi_checksum(&reading->tables, bytes.data, bytes.length) != entry.checksum)
            (void)note(reading, fail_damaged(entry.name, "it does not match its checksum"));
        (void)pfi_source_set_part(pack, i, bytes);
    }
    if (cursor->at != cursor->size)
        return PFI_FAIL(PF_ERROR_FORMAT, "the pack is damaged: more follows its end, at byte %zu",
                        cursor->at);
    return PF_OK;
}

static pf_status add_prefabs(pack_reading *reading, pfi_change *change) {
    PFI_TRY(pfi_layer_reserve(change->layer, reading->name_count));
    pfi_cursor index = reading->index;
    for (size_t i = 0; i < reading->count; i++) {
        index_entry entry;
        read_entry(&index, &entry);
        PFI_TRY(PFI_RESERVE(reading->pack->allocator, &reading->aliases, entry.alias_count));
        for (uint32_t alias = 0; alias < entry.alias_count; alias++)
            reading->aliases.items[alias] = pfi_cursor_text(&entry.aliases);
        PFI_TRY(pfi_layer_add_prefab(change->layer, entry.name, &reading->pack->parts[i],
                                     reading->aliases.items, entry.alias_count));
    }
    return PF_OK;
}

/* The head has every prefab's checksum, so it stands for the whole. */
static void name_by_content(char layer[LAYER_NAME_SIZE], const void *bytes, size_t head_size) {
    snprintf(layer, LAYER_NAME_SIZE, MEMORY_FILE "%016" PRIx64, pfi_hash_bytes(bytes, head_size));
}

static pf_status make_layer(pack_reading *reading, const char *layer) {
    char by_content[LAYER_NAME_SIZE];
    if (!layer)
        name_by_content(by_content, reading->pack->bytes, reading->head_size);
    pfi_change *change = layer ? pfi_change_begin(reading->store, layer)
                               : pfi_change_begin_on_top(reading->store, by_content);
    if (!change)
        return note(reading, pfi_failure());
    pfi_source *types = pfi_source_set_part(reading->pack, reading->count, reading->types);
    /* Faults in the types have been logged. */
    pf_status status = pfi_change_set_types(change, &types, 1) ? PF_OK : pfi_failure();
    if (status == PF_OK)
        (void)note(reading, add_prefabs(reading, change));
    if (status == PF_OK && reading->faults.count == 0) {
        status = pfi_change_commit(change, reading->task);
        return reading->task->quiet ? status : note(reading, status);
    }
    pfi_change_abandon(change);
    return status;
}

pf_status pfi_pack_load(pf_store *store, pfi_source *pack, const char *layer, pfi_task *task) {
    pack_reading reading = {
        .store = store, .task = task, .pack = pack, .faults = {.log = &store->registry.log}};
    pfi_checksum_tables_fill(&reading.tables);
    pfi_cursor cursor = {.bytes = pack->bytes, .size = pack->size};
    pf_status status = read_head(&reading, &cursor);
    (void)note(&reading, status == PF_OK ? read_prefabs(&reading, &cursor) : status);
    if (reading.faults.count == 0)
        status = make_layer(&reading, layer);
    PFI_ARRAY_FREE(pack->allocator, &reading.aliases);
    return reading.faults.count > 0 ? pfi_faults_finish(&reading.faults) : status;
}

pf_status pf_store_load_pack(pf_store *store, const void *bytes, size_t size) {
    if (!store || (!bytes && size > 0))
        return PFI_FAIL_NULL(store ? "bytes" : "store");
    pfi_source *pack =
        pfi_source_create(&store->registry.allocator, MEMORY_FILE, bytes, size, NULL, 0);
    if (!pack) {
        pfi_log_last_error(&store->registry.log, PF_SEVERITY_ERROR);
        return pfi_failure();
    }
    pf_status status = pfi_pack_load(store, pack, NULL, &(pfi_task){0});
    pfi_source_release(pack);
    return status;
}

pf_status pf_store_unload_pack(pf_store *store, const void *bytes, size_t size) {
    if (!store || (!bytes && size > 0))
        return PFI_FAIL_NULL(store ? "bytes" : "store");
    pack_reading reading = {.store = store};
    pfi_checksum_tables_fill(&reading.tables);
    pfi_cursor cursor = {.bytes = bytes ? bytes : "", .size = size};
    PFI_TRY(read_head(&reading, &cursor));
    char layer[LAYER_NAME_SIZE];
    name_by_content(layer, cursor.bytes, reading.head_size);
    return pfi_store_unload(store, layer, NULL);
}
