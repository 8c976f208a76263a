# The inspector's page in a browser. The Makefile includes this.
#
#   make check-inspector [PAGES='world map']   lints the page, checks its types, and runs the tests
#   make bench-inspector [BENCH_FLAGS=SECONDS]  times each view, on the `game` world
PAGES ?= $(patsubst tests/inspector/%.test.mjs,%,$(wildcard tests/inspector/*.test.mjs))
NODE_MODULES = $(BUILD)/npm/node_modules
PAGE_CODE = src/inspector/page/*.js tests/inspector/*.mjs
ESLINT = NODE_PATH=$(NODE_MODULES) $(NODE_MODULES)/.bin/eslint --max-warnings 0 \
	--config tests/eslint.config.cjs
TSC = $(NODE_MODULES)/.bin/tsc --allowJs --checkJs --noEmit --strict --allowUmdGlobalAccess \
	--target es2023 --module es2022 --moduleResolution bundler --baseUrl $(NODE_MODULES)

.PHONY: bench-inspector check-inspector lint-inspector npm-packages
npm-packages:
	@sh tests/npm $(BUILD)

lint-inspector: npm-packages
	@$(ESLINT) tests/eslint.config.cjs $(PAGE_CODE)
	@$(TSC) src/inspector/page.d.ts src/inspector/page/*.js

# The benchmark's `game` world, playing with the inspector.
HOST := $(BUILD)/tests/inspector/host
$(HOST).o: $(BUILD)/%.o: %.c $(BUILD)/compile.flags
	@mkdir -p $(@D)
	$(call say,CC,$<)$(COMPILE) -MMD -MP -c $< -o $@

$(HOST): %: %.o $(call objects,bench/harness/*.c bench/subjects/frame.c) $(BUILD)/libprefab.a
	$(call say,LD,$@)$(LINK) $^ $(LIBS) -o $@

check-inspector: lint-inspector $(BUILD)/prefab $(BUILD)/game $(HOST)
	@sh src/packaging/packages install browser
	@NODE_PATH=$(NODE_MODULES) PREFAB_BUILD=$(call quote,$(abspath $(BUILD))) \
		node --test --test-concurrency=1 --test-reporter=spec $(PAGES:%=tests/inspector/%.test.mjs)

bench-inspector: npm-packages $(HOST)
	@sh src/packaging/packages install browser
	@NODE_PATH=$(NODE_MODULES) PREFAB_BUILD=$(call quote,$(abspath $(BUILD))) \
		node tests/inspector/bench.mjs $(BENCH_FLAGS)
