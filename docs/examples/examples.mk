# The examples and the game. The Makefile includes this.
#
#   make examples  builds and runs each example, and compares its output; part of `make test`
#   make game      builds and starts the game, which needs SDL2
EXAMPLES := $(patsubst %.c,$(BUILD)/%,$(wildcard docs/examples/*.c))
GAME := $(call objects,docs/examples/game/*.c)
CODE += $(wildcard docs/examples/game/*.[ch])

SDL_FLAGS = $(call foreign,$(call once,SDL_CFLAGS,$(PKG_CONFIG) --cflags sdl2))
SDL_LIBS = $(call once,SDL_LIBS,$(PKG_CONFIG) --libs sdl2)
# As a user would compile them: the public headers and no others.
EXAMPLE_COMPILE = $(filter-out -Isrc -I.,$(COMPILE))

.PHONY: examples game game-packages
test: examples

examples: $(EXAMPLES) | $(call asked,run)
	@failed=0; \
	verify() { sh docs/examples/verify "$$@" || failed=1; }; \
	$(foreach example,$(EXAMPLES),verify $(example:$(BUILD)/%=%.c) $(call quote,$(abspath $(example)));) \
	exit $$failed

$(EXAMPLES:=.o): $(BUILD)/%.o: %.c $(BUILD)/compile.flags
	@mkdir -p $(@D)
	$(call say,CC,$<)$(EXAMPLE_COMPILE) -MMD -MP -c $< -o $@

$(EXAMPLES): %: %.o $(BUILD)/libprefab.a
	$(call say,LD,$@)$(LINK) $^ $(LIBS) -o $@

game: $(BUILD)/game
	$< prefabs

game-packages:
	@sh src/packaging/packages check game

$(GAME): $(BUILD)/%.o: %.c $(BUILD)/compile.flags | game-packages
	@mkdir -p $(@D)
	$(call say,CC,$<)$(EXAMPLE_COMPILE) $(SDL_FLAGS) -MMD -MP -c $< -o $@

$(BUILD)/game: $(GAME) $(BUILD)/libprefab.a
	$(call say,LD,$@)$(LINK) $^ $(LIBS) $(SDL_LIBS) -o $@

-include $(GAME:.o=.d)
