/* prefab init: a new project, with a small store, its editor setup and a program. */
#include "cli/commands/commands.h"

#include "codegen/codegen.h"

#define SCHEMA "prefab.schema.json"
/* For editors that read no .vscode folder. */
#define MODELINE "# yaml-language-server: $schema=../" SCHEMA "\n"

typedef struct project_file {
    const char *name, *content;
} project_file;

static const project_file files[] = {
    {"prefabs/game.types.yaml",
     MODELINE "Monster:\n"
              "  description: Something to fight.\n"
              "  fields:\n"
              "    health: {type: i32, default: 10, min: 1, description: Its hit points.}\n"
              "    mood: Mood\n"
              "    weapon: {type: shared<Weapon>, description: What it fights with.}\n"
              "\n"
              "Mood:\n"
              "  enum: [calm, angry]\n"
              "\n"
              "Weapon:\n"
              "  fields:\n"
              "    damage: {type: i32, min: 0, max: 100, description: The hit points that a blow "
              "takes.}\n"},
    {"prefabs/club.data.yaml", MODELINE "type: Weapon\n"
                                        "value:\n"
                                        "  damage: 3\n"},
    {"prefabs/goblin.prefab.yaml", MODELINE "parameters:\n"
                                            "  health:\n"
                                            "    type: i32\n"
                                            "    default: 30\n"
                                            "    description: How tough this goblin is.\n"
                                            "    bind: Monster.health\n"
                                            "components:\n"
                                            "  Transform:\n"
                                            "  Monster:\n"
                                            "    mood: angry\n"
                                            "    weapon: club\n"},
    {"prefabs/camp.prefab.yaml", MODELINE "children:\n"
                                          "  - name: Guard\n"
                                          "    prefab: goblin\n"
                                          "  - name: Chief\n"
                                          "    prefab: goblin\n"
                                          "    arguments:\n"
                                          "      health: 80\n"},
    {".vscode/settings.json",
     "{\n"
     "  \"yaml.schemas\": {\n"
     "    \"./prefab.schema.json\": [\"*.prefab.yaml\", \"*.data.yaml\", \"*.types.yaml\"]\n"
     "  }\n"
     "}\n"},
    {".vscode/extensions.json", "{\"recommendations\": [\"redhat.vscode-yaml\"]}\n"},
    {"Makefile",
     "# `make run` builds the game and runs it. `make` also brings the editor's schema up to "
     "date.\n"
     "PREFAB ?= prefab\n"
     "PKG_CONFIG ?= pkg-config\n"
     "\n"
     ".PHONY: all run generate\n"
     "all: game\n"
     "\n"
     "run: game\n"
     "\t./game\n"
     "\n"
     "game: main.c generate\n"
     "\t$(CC) $(CFLAGS) $(LDFLAGS) main.c $$($(PKG_CONFIG) --cflags --libs prefab) -o $@\n"
     "\n"
     "generate:\n"
     "\t$(PREFAB) schema -o prefab.schema.json\n"
     "\t$(PREFAB) check\n"
     "\t$(PREFAB) header -o types.h\n"},
    {"main.c",
     "#include \"types.h\" /* `make` writes it from the types files */\n"
     "\n"
     "#include <prefab/prefab.h>\n"
     "#include <stdio.h>\n"
     "#include <stdlib.h>\n"
     "\n"
     "static void require(bool succeeded) {\n"
     "    if (!succeeded) {\n"
     "        fprintf(stderr, \"%s\\n\", pf_last_error()->message);\n"
     "        exit(1);\n"
     "    }\n"
     "}\n"
     "\n"
     "static void print_monsters(pf_world *world, const prefab_types *types) {\n"
     "    pf_query query;\n"
     "    pf_query_begin(&query, world, &(pf_query_desc){.types = PF_TYPES(types->Monster)});\n"
     "    while (pf_query_next(&query))\n"
     "        for (size_t row = 0; row < query.count; row++) {\n"
     "            const Monster *monster = PF_ROW(&query, Monster, 0, row);\n"
     "            const Weapon *weapon =\n"
     "                pf_shared(world, pf_string_text(monster->weapon), types->Weapon);\n"
     "            printf(\"health %d, damage %d\\n\", monster->health, weapon ? weapon->damage : "
     "0);\n"
     "        }\n"
     "}\n"
     "\n"
     "int main(void) {\n"
     "    pf_store *store = pf_store_create(NULL);\n"
     "    prefab_types types;\n"
     "    require(store && prefab_register_types(store, &types) == PF_OK);\n"
     "    require(pf_store_load(store, \"prefabs\") == PF_OK);\n"
     "\n"
     "    pf_world *world = pf_world_create(store, NULL);\n"
     "    require(world && pf_instantiate(world, \"camp\", NULL).id);\n"
     "    pf_argument wounded = {.name = \"health\", .value = pf_int(5)};\n"
     "    pf_spawn_desc desc = {.arguments = &wounded, .argument_count = 1};\n"
     "    require(pf_instantiate(world, \"goblin\", &desc).id);\n"
     "    print_monsters(world, &types);\n"
     "\n"
     "    pf_world_destroy(world);\n"
     "    pf_store_destroy(store);\n"
     "}\n"},
};

static pf_status add_schema(cli_command *command, const char *folder) {
    const char *store = pfi_join_path(&command->arena, folder, CLI_DEFAULT_STORE);
    pfi_file_change change = {.path = pfi_join_path(&command->arena, folder, SCHEMA)};
    command->store = pf_store_create(NULL);
    if (!store || !change.path || !command->store)
        return PF_ERROR_MEMORY;
    PFI_TRY(pf_store_load(command->store, store));
    PFI_TRY(codegen_make_schema(command->store, &command->arena, &change.content));
    pfi_transaction transaction = {.arena = &command->arena};
    pf_status status = pfi_transaction_apply(&transaction, &change, 1);
    (void)pfi_transaction_end(&transaction, true);
    return status;
}

/* The schema comes from the store, so it is last; if it fails, the other files go again. */
static pf_status create_project(cli_command *command, const char *folder) {
    PFI_TRY(pfi_check_path_given(folder));
    pfi_file_change changes[PFI_COUNT_OF(files)];
    for (size_t i = 0; i < PFI_COUNT_OF(files); i++) {
        changes[i] =
            (pfi_file_change){.path = pfi_join_path(&command->arena, folder, files[i].name),
                              .content = pfi_text_of(files[i].content)};
        if (!changes[i].path)
            return PF_ERROR_MEMORY;
    }
    pfi_transaction transaction = {.arena = &command->arena};
    pf_status status = pfi_transaction_apply(&transaction, changes, PFI_COUNT_OF(files));
    if (status == PF_OK)
        status = add_schema(command, folder);
    (void)pfi_transaction_end(&transaction, status == PF_OK);
    return status;
}

int init_main(cli_command *command) {
    if (!cli_parse(command, "FOLDER",
                   "Starts a project: a small store, a schema and settings for editors, and a C\n"
                   "program with its Makefile. If one of those files exists, it writes none.",
                   (const cli_option[]){{0}}))
        return command->status;
    int status = cli_exit_status(create_project(command, command->operands[0]));
    if (status == CLI_SUCCESS)
        puts("Open the folder in your editor, and type `make run` in it.");
    return status;
}
