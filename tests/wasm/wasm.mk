# The runtime as WebAssembly, without threads. The Makefile includes this.
#
#   make wasm        builds $(BUILD)/wasm/libprefab-runtime.a, which holds msgpack-c too
#   make check-wasm [WASM_SUITES='world/model base/text']  runs the suites under Node.js
#   make web         builds the example in docs/examples/web; `check-wasm` tries it in Chromium
WASM_CFLAGS ?= -O2
# tests/wasm/left_out says which tests do not run, and why. A whole suite there is not built.
WASM_TESTS = $(call below,$(subst src/,tests/,$(call folders,runtime) src/text),*_test.c)
WASM_SUITES ?= $(filter-out $(shell awk '$$2 == "*" { print $$1 }' tests/wasm/left_out), \
	$(WASM_TESTS:tests/%_test.c=%))
CODE += $(wildcard docs/examples/web/*.c)

ifndef WASM_SOURCES
# The same rules again, with another compiler and the second half of this file.
WASM_MAKE = $(MAKE) --no-print-directory BUILD=$(BUILD)/wasm WASM_SOURCES=$(BUILD)/sources \
	CC=clang AR=llvm-ar CPPFLAGS= LDFLAGS= CFLAGS='--target=wasm32-wasi -fno-PIC $(WASM_CFLAGS)'
WASM_PROGRAMS = $(WASM_SUITES:%=$(BUILD)/wasm/tests/%_test.wasm)

.PHONY: wasm web check-wasm check-wasm-suites check-web
wasm:
	@sh src/packaging/packages install build wasm
	@sh src/packaging/sources $(BUILD)/sources msgpack-c libyaml
	+@$(WASM_MAKE) $(BUILD)/wasm/libprefab-runtime.a

check-wasm: check-wasm-suites check-web

# These two take turns at the packages and at the one build folder.
check-wasm-suites: wasm | $(if $(call asked,check-wasm),check-web)
	@sh src/packaging/packages install check node
	+@$(WASM_MAKE) $(WASM_PROGRAMS)
	@RUNNER='timeout 300 node --no-warnings tests/wasm/suite.mjs' JOBS=$(JOBS) \
		sh tests/suites $(WASM_PROGRAMS)

WEB_FILES := $(addprefix $(BUILD)/web/,index.html main.js)
$(WEB_FILES): $(BUILD)/web/%: docs/examples/web/%
	@mkdir -p $(@D) && cp $< $@

web: wasm $(WEB_FILES)
	@$(MAKE) --no-print-directory $(BUILD)/prefab
	+@$(WASM_MAKE) $(BUILD)/wasm/game.wasm
	@cp $(BUILD)/wasm/game.wasm $(BUILD)/web
	@$(BUILD)/prefab pack --store prefabs -o $(BUILD)/web/game.pfpack >/dev/null
	$(if $(call asked,web),@echo 'Serve it with this and open the address that it prints:' && \
		echo '  python3 -m http.server --bind 127.0.0.1 --directory $(BUILD)/web')

check-web: web
	@sh tests/npm $(BUILD)
	@sh src/packaging/packages install browser
	@$(ESLINT) docs/examples/web/*.js tests/wasm/*.mjs
	@$(TSC) --moduleDetection force docs/examples/web/*.js
	@NODE_PATH=$(NODE_MODULES) PREFAB_BUILD=$(call quote,$(abspath $(BUILD))) \
		node --test --test-reporter=spec tests/wasm/web.test.mjs
else
FLAGS := $(filter-out -fno-semantic-interposition,$(FLAGS))
MSGPACK := $(addprefix $(BUILD)/foreign/msgpack-c/src/,objectc.o unpack.o zone.o)
YAML := $(patsubst $(WASM_SOURCES)/%.c,$(BUILD)/foreign/%.o,$(wildcard $(WASM_SOURCES)/libyaml/src/*.c))
PACKAGE_FLAGS = -I$(BUILD)/include -I$(BUILD)/include/msgpack -I$(WASM_SOURCES)/msgpack-c/include \
	-I$(WASM_SOURCES)/libyaml/include
# Nothing guards the stack's end. Placed first, it traps there instead of overwriting data.
WASM_LINK = $(LINK) -Wl,--stack-first,-z,stack-size=262144

MSGPACK_HEADERS := $(addprefix $(BUILD)/include/msgpack/,sysdep.h pack_template.h)
$(BUILD)/compile.flags: $(MSGPACK_HEADERS)
$(MSGPACK_HEADERS): $(BUILD)/include/msgpack/%: $(WASM_SOURCES)/msgpack-c/cmake/%.in
	@mkdir -p $(@D)
	@sed 's/@MSGPACK_ENDIAN_BIG_BYTE@/0/; s/@MSGPACK_ENDIAN_LITTLE_BYTE@/1/' $< >$@

$(YAML): FOREIGN_FLAGS = -DYAML_VERSION_STRING='""' $(foreach part,MAJOR MINOR PATCH,-DYAML_VERSION_$(part)=0)
$(MSGPACK) $(YAML): $(BUILD)/foreign/%.o: $(WASM_SOURCES)/%.c $(BUILD)/compile.flags
	@mkdir -p $(@D)
	$(call say,CC,$<)$(CC) $(CFLAGS) $(PACKAGE_FLAGS) $(FOREIGN_FLAGS) -w -c $< -o $@

$(BUILD)/libprefab-runtime.a: $(MSGPACK)

$(BUILD)/game.wasm: docs/examples/web/game.c $(BUILD)/libprefab-runtime.a
	$(call say,LD,$@)$(WASM_LINK) -std=c11 -Iinclude $(WARNINGS) $(if $(filter 1,$(WERROR)),-Werror) \
		-mexec-model=reactor -Wl,--strip-all $^ -o $@

# The suites write their content as files. So they, and they alone, also get the text and file
# layers, with the machine's headers of libuv and Check over the stand-ins in tests/wasm/system.
SYSTEM := $(call objects,tests/wasm/system/*.c)
HARNESS := $(SYSTEM) $(filter-out %/calls.o %/command.o %/special_files.o,$(SUPPORT) \
	$(filter $(BUILD)/src/text/% $(BUILD)/src/io/%,$(LIBRARY_CODE)))
$(HARNESS) $(SUITES:=.o): private COMPILE += -O0 -isystem tests/wasm/system -D_WASI_EMULATED_SIGNAL

$(SYSTEM): $(BUILD)/%.o: %.c $(BUILD)/compile.flags
	@mkdir -p $(@D)
	$(call say,CC,$<)$(COMPILE) -MMD -MP -c $< -o $@

$(BUILD)/harness.a: $(HARNESS) $(YAML) $(BUILD)/link.flags
	$(call say,AR,$@)rm -f $@ && $(AR) qcs $@ $(filter %.o,$^)

# A function that is not there becomes an import, and fails the test that calls it.
$(SUITES:=.wasm): %.wasm: %.o $(BUILD)/tests/support/suite.o $(BUILD)/harness.a $(BUILD)/libprefab-runtime.a
	$(call say,LD,$@)$(WASM_LINK) -Wl,--allow-undefined $^ -o $@
endif
