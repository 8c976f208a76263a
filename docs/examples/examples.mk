# The examples, the README's program and the game. The Makefile includes this.
#
#   make examples  builds and runs each example, and compares its output; part of `make test`
#   make game      builds and starts the game, which needs SDL2
EXAMPLES := $(patsubst %.c,$(BUILD)/%,$(wildcard docs/examples/*.c))
README_EXAMPLE := $(BUILD)/docs/readme
GAME := $(call objects,docs/examples/game/*.c)
CODE += $(wildcard docs/examples/game/*.[ch])

SDL_FLAGS = $(call foreign,$(call once,SDL_CFLAGS,$(PKG_CONFIG) --cflags sdl2))
SDL_LIBS = $(call once,SDL_LIBS,$(PKG_CONFIG) --libs sdl2)
# As a user would compile them: the public headers and no others.
EXAMPLE_COMPILE = $(filter-out -Isrc -I.,$(COMPILE))

.PHONY: examples game game-packages
test: examples
lint: LANGUAGE += $(SDL_FLAGS)

examples: $(EXAMPLES) $(README_EXAMPLE)/main $(README_EXAMPLE)/game/bolt.prefab.yaml \
		| $(call asked,run)
	@failed=0; \
	verify() { sh docs/examples/verify "$$@" || failed=1; }; \
	$(foreach example,$(EXAMPLES),verify $(example:$(BUILD)/%=%.c) $(call quote,$(abspath $(example))) .;) \
	verify $(README_EXAMPLE)/main.c $(call quote,$(abspath $(README_EXAMPLE)/main)) $(README_EXAMPLE); \
	exit $$failed

$(EXAMPLES:=.o): $(BUILD)/%.o: %.c $(BUILD)/compile.flags
	@mkdir -p $(@D)
	$(call say,CC,$<)$(EXAMPLE_COMPILE) -MMD -MP -c $< -o $@

$(EXAMPLES) $(README_EXAMPLE)/main: %: %.o $(BUILD)/libprefab.a
	$(call say,LD,$@)$(LINK) $^ $(LIBS) -o $@

# The README's first block of code in a language.
readme_block = mkdir -p $(@D) && awk '/^```/ && inside { exit } inside; $$0 == "```$(1)" { inside = 1 }' $< >$@

$(README_EXAMPLE)/game/bolt.prefab.yaml: README.md
	@$(call readme_block,yaml)

$(README_EXAMPLE)/main.c: README.md
	@$(call readme_block,c)

$(README_EXAMPLE)/main.o: $(README_EXAMPLE)/main.c $(BUILD)/compile.flags
	$(call say,CC,README.md)$(EXAMPLE_COMPILE) -MMD -MP -c $< -o $@

game: $(BUILD)/game
	$< prefabs

game-packages:
	@sh .ci/packages check game

$(GAME): $(BUILD)/%.o: %.c $(BUILD)/compile.flags | game-packages
	@mkdir -p $(@D)
	$(call say,CC,$<)$(EXAMPLE_COMPILE) $(SDL_FLAGS) -MMD -MP -c $< -o $@

$(BUILD)/game: $(GAME) $(BUILD)/libprefab.a
	$(call say,LD,$@)$(LINK) $^ $(LIBS) $(SDL_LIBS) -o $@

-include $(GAME:.o=.d)
