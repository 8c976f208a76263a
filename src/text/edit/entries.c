/* The objects and overrides in the tree of a prefab's file. */
#include "text/edit/edit.h"

/* With no `entries`, it only counts. */
static void list(pfi_written_entry entry, pfi_written_entry *entries, size_t *count) {
    if (entries)
        entries[*count] = entry;
    ++*count;
    for (size_t pair = 0; entry.node->kind == PFI_YAML_MAPPING && pair < entry.node->count;
         pair++) {
        const pfi_yaml *inner = pfi_yaml_value(entry.node, pair);
        pfi_text key = pfi_yaml_key(entry.node, pair)->text;
        for (size_t i = 0; pfi_text_is(key, "children") && i < inner->count; i++)
            list((pfi_written_entry){inner->items[i], NULL, entry.node}, entries, count);
        for (size_t i = 0; pfi_text_is(key, "overrides") && i < inner->count; i++)
            list((pfi_written_entry){pfi_yaml_value(inner, i), pfi_yaml_key(inner, i), entry.node},
                 entries, count);
    }
}

pf_status pfi_edit_list_entries(pfi_edit *edit, pfi_written_entry **entries, size_t *count) {
    pfi_written_entry root = {.node = edit->root};
    size_t room = 0;
    list(root, NULL, &room);
    *entries = pfi_yaml_document_allocate(&edit->document, room, sizeof **entries);
    if (!*entries)
        return edit->document.status;
    *count = 0;
    list(root, *entries, count);
    return PF_OK;
}
