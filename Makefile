# Builds the libraries, the command and the tests into $(BUILD).
#
#   make               the command, and the static and shared libraries; installs nothing
#   make run           installs what is missing, spawns a prefab and compares the strategies
#   make game          builds and starts the example game, which needs SDL2
#   make bench         prints the benchmark's full report
#   make test          installs what is missing and runs every suite
#   make install       installs under PREFIX, with LIBDIR and DESTDIR; `make uninstall` undoes it
#   make dist          archives the last commit as $(BUILD)/prefab-VERSION.tar.gz
#   make amalgamation  writes the runtime as two files, into $(BUILD)/amalgamation/prefab
#   make windows       cross-builds the libraries, a DLL and the command into $(BUILD)/windows
#   make wasm          builds the runtime as WebAssembly, into $(BUILD)/wasm
#   make web           builds the example for a browser, into $(BUILD)/web
#   make clean         removes $(BUILD)
#
# docs/development.md describes lint, format, interface, soak, coverage, fuzz and each check-NAME,
# and docs/performance.md the measurements of each bench-NAME.
#
# BUILD, CC, CXX, CFLAGS, CPPFLAGS and LDFLAGS may be set. WERROR=1 makes warnings errors, and
# V=1 prints whole commands. VUE=FILE names Vue 2's vue.runtime.min.js, for the inspector.
BUILD ?= build
CFLAGS ?= -O2 -g
PREFIX ?= /usr/local
LIBDIR ?= lib
PKG_CONFIG ?= pkg-config
PYTHON ?= /usr/bin/python3
CLANG_FORMAT ?= clang-format
CLANG_TIDY ?= clang-tidy
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
VUE ?= /usr/share/javascript/vue/vue.runtime.min.js
export VUE CC CXX PKG_CONFIG PYTHON CLANG_FORMAT CLANG_TIDY

VERSION := $(shell sed -n 's/^.define PF_VERSION "\(.*\)"/\1/p' include/prefab/base.h)
# A minor release may add to a public struct, so the soname has the major and the minor number.
SONAME := libprefab.so.$(basename $(VERSION))

# The files of some folders and of those below them.
below = $(wildcard $(foreach folder,$(1),$(folder)/$(2) $(folder)/*/$(2) $(folder)/*/*/$(2)))
objects = $(patsubst %.c,$(BUILD)/%.o,$(wildcard $(1)))
folders = $(shell sed -n 's/^\([a-z/]*\)  *$(1)$$/\1/p' src/layers)
product = $(call objects,$(call below,$(call folders,$(1)),*.c))
RUNTIME := $(call product,runtime)
LIBRARY_CODE := $(RUNTIME) $(call product,library) $(call product,inspector)
LIBRARY := $(LIBRARY_CODE) $(BUILD)/page.o
COMMAND := $(call product,command)
SUPPORT := $(call objects,tests/support/*.c)
SUITES := $(patsubst %.c,$(BUILD)/%,$(call below,tests,*_test.c))
SCRIPT_SUITES := $(patsubst %.py,$(BUILD)/%,$(call below,tests,*_test.py))
# Programs that a suite compiles, after it has written the files that they include.
SUITE_CODE := $(wildcard tests/*/programs/*.[ch] tests/docs/*/*.[ch])
CODE := $(filter-out $(SUITE_CODE),$(call below,include src bench tests,*.[ch])) $(wildcard docs/examples/*.[ch])
PEER_CODE := $(wildcard bench/peers/*pp)

# pkg-config is asked at first use, when the packages are there, and only once.
once = $(eval $(1) := $$(shell $(2)))$($(1))
PACKAGES = $(shell $(PKG_CONFIG) --exists msgpack-c && echo msgpack-c || echo msgpack) libuv yaml-0.1 jansson
PACKAGE_FLAGS = $(call once,PACKAGE_FLAGS,$(PKG_CONFIG) --cflags $(PACKAGES))
PACKAGE_LIBS = $(call once,PACKAGE_LIBS,$(PKG_CONFIG) --libs $(PACKAGES))
CHECK_FLAGS = $(call once,CHECK_FLAGS,$(PKG_CONFIG) --cflags check)
CHECK_LIBS = $(call once,CHECK_LIBS,$(PKG_CONFIG) --libs check)
# Others' headers are not held to our warnings.
foreign = $(patsubst -I%,-isystem %,$(1))

WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes -Wmissing-prototypes
FLAGS := $(shell grep '^-' src/flags)
LANGUAGE = $(FLAGS) -Iinclude -Isrc $(call foreign,$(PACKAGE_FLAGS))
TEST_FLAGS = -Itests $(call foreign,$(CHECK_FLAGS))
COMPILE = $(CC) $(LANGUAGE) -I. $(WARNINGS) $(if $(filter 1,$(WERROR)),-Werror) -fPIC \
	$(CPPFLAGS) $(CFLAGS)
LINK = $(CC) $(CFLAGS) $(LDFLAGS)
LIBS = $(PACKAGE_LIBS) -lhttp_parser -lm -pthread
# --exclude-libs keeps the symbols of a static dependency from being exported. Apple's linker has
# neither option.
ELF_FLAGS = -Wl,-soname,$(SONAME) -Wl,--exclude-libs,ALL
SHARED_FLAGS = -shared $(if $(filter Darwin,$(shell uname)),,$(ELF_FLAGS))

asked = $(filter $(1),$(MAKECMDGOALS))
# Starts a command: a short line stands for it, unless V=1 asks for all of it or -s for nothing.
SILENT := $(findstring s,$(firstword -$(MAKEFLAGS)))
# A first run is one screen, and uses every processor.
ifeq ($(MAKECMDGOALS),run)
SILENT := s
MAKEFLAGS += -s -j$(JOBS)
endif
say = $(if $(V)$(SILENT),,@echo '$(1) $(2)' && )
quote = '$(subst ','\'',$(1))'

.PHONY: all install uninstall dist run bench bench-peers check-corpus check-assimp check-godot check-unity bench-corpus test lint format clean packages
.DELETE_ON_ERROR:

all: $(BUILD)/prefab $(BUILD)/libprefab.a $(BUILD)/libprefab.so $(BUILD)/libprefab-runtime.a

install: all
install uninstall:
	@$(foreach name,BUILD VERSION PREFIX LIBDIR DESTDIR,$(name)=$(call quote,$($(name)))) \
		sh src/packaging/install $@

dist:
	@sh src/packaging/dist $(BUILD)/prefab-$(VERSION).tar.gz

show = @printf '\n$$ %s\n' '$(1)' && $(1)
run: $(BUILD)/prefab
	$(call show,$< spawn weapons/turret)
	$(call show,$< bench --summary)
	@printf '%s\n' '' 'Next: `$< list` names the prefabs, `make bench` prints the full report,' \
		'and docs/getting-started.md writes a first program.'

bench: $(BUILD)/prefab
	$< bench $(BENCH_FLAGS)

bench-peers: $(BUILD)/prefab-peers
	$< bench $(BENCH_FLAGS)

check-corpus bench-corpus: $(BUILD)/prefab
	@[ -n $(call quote,$(CORPUS)) ] || { echo 'Give the folder as CORPUS=DIR.' >&2; exit 2; }
	@$(PYTHON) -B tests/corpus/corpus.py $(if $(filter bench-corpus,$@),--bench $(BENCH_FLAGS)) \
		$< $(call quote,$(CORPUS))

check-assimp check-godot check-unity: $(BUILD)/prefab
	@[ -n $(call quote,$(CORPUS)) ] || { echo 'Give the folder as CORPUS=DIR.' >&2; exit 2; }
	@$(PYTHON) -B tests/corpus/$(@:check-%=%).py $< $(call quote,$(CORPUS))

# EnTT comes from conda-forge, unless ENTT names a copy.
ENTT ?= $(BUILD)/entt/include
$(BUILD)/entt/include/entt/entt.hpp:
	@command -v micromamba >/dev/null || \
		{ echo 'Install micromamba, or give the folder that holds entt/ as ENTT=DIR.' >&2; exit 1; }
	micromamba create -q -y -p $(abspath $(BUILD)/entt) -c conda-forge entt
	@touch $@

PEER_FLAGS = -std=c++17 -DNDEBUG -I. -Iinclude -isystem $(ENTT) -isystem $(ENTT)/include -isystem $(ENTT)/src
ENTT_HEADER = $(firstword $(wildcard $(addsuffix /entt/entt.hpp,$(ENTT)/include $(ENTT)/src)) $(ENTT)/entt/entt.hpp)
PEERS := $(patsubst %.cpp,$(BUILD)/%.o,$(filter %.cpp,$(PEER_CODE)))
$(PEERS): $(BUILD)/%.o: %.cpp $(filter %.hpp,$(PEER_CODE)) bench/harness/harness.h \
		$(wildcard include/prefab/*.h) $(ENTT_HEADER) $(BUILD)/compile.flags
	@mkdir -p $(@D)
	$(call say,CXX,$<)$(CXX) $(PEER_FLAGS) -O3 -Wall -Wextra \
		$(if $(filter 1,$(WERROR)),-Werror) -c $< -o $@

$(BUILD)/prefab-peers: $(filter-out %/no_peers.o,$(COMMAND)) $(PEERS) $(BUILD)/libprefab.a
	$(call say,LD,$@)$(CXX) $(CFLAGS) $(LDFLAGS) $^ $(LIBS) -o $@

RUN_SUITES = PREFAB_COMMAND=$(call quote,$(abspath $(BUILD)/prefab)) \
	PREFAB_LOCALES=$(call quote,$(abspath $(BUILD)/locale)) \
	PREFAB_LINK=$(call quote,$(LINK)) \
	PREFAB_LIBS=$(call quote,$(BUILD)/libprefab.a $(LIBS)) \
	JOBS=$(JOBS) sh tests/suites

# After `run`, if both are asked for, so that the suites do not disturb its timing.
test: $(BUILD)/prefab $(SUITES) $(SCRIPT_SUITES) $(BUILD)/locale | $(call asked,run)
	@$(RUN_SUITES) $(SCRIPT_SUITES) $(SUITES)

.PHONY: interface soak coverage
interface: $(BUILD)/tests/install/interface_test $(BUILD)/prefab
	@PREFAB_COMMAND=$(call quote,$(abspath $(BUILD)/prefab)) $< --record

# The suite plays six sequences of SOAK_STEPS: four once, and two with each strategy.
SOAK_STEPS ?= 1666667
SOAK_SEED ?= 1
soak: $(BUILD)/tests/world/model_test $(BUILD)/tests/instance/snapshot/rollback_test
	PREFAB_MODEL_STEPS=$(SOAK_STEPS) PREFAB_MODEL_SEED=$(SOAK_SEED) \
		CK_TIMEOUT_MULTIPLIER=1000 $<
	PREFAB_MODEL_STEPS=$$(($(SOAK_STEPS) / 100 + 600)) PREFAB_MODEL_SEED=$(SOAK_SEED) \
		CK_TIMEOUT_MULTIPLIER=1000 $(word 2,$^)

coverage:
	@sh src/packaging/packages install coverage
	@rm -f $(call below,$(BUILD)/coverage/*,*.gcda)
	@$(MAKE) -s CC=gcc BUILD=$(BUILD)/coverage CFLAGS='-O0 --coverage -fprofile-update=atomic' test
	@sh .ci/coverage $(BUILD)/coverage $(notdir $(call folders,runtime) $(call folders,library))

# Without carets, clang does not count aloud the warnings that it hid in system headers.
TIDY_INCLUDED = $(CLANG_TIDY) --quiet --extra-arg=-fno-caret-diagnostics \
	--config-file=$(call quote,$(abspath .clang-tidy)) --checks=-bugprone-suspicious-include
TIDY_SUITES := $(BUILD)/tests/codegen/header_test $(BUILD)/tests/docs/snippets_test
lint: $(BUILD)/prefab $(TIDY_SUITES)
	@$(PYTHON) -m flake8 --max-line-length 100 $(call below,.ci docs/examples src tests,*.py)
	@$(PYTHON) -m mypy --strict --ignore-missing-imports --no-error-summary \
		--cache-dir $(BUILD)/mypy $(wildcard docs/examples/*.py) tests/corpus/assimp.py tests/corpus/corpus.py tests/corpus/unity.py .ci/layers.py \
		tests/corpus/godot.py src/import/godot/tabulate.py
	@$(CLANG_FORMAT) --dry-run --Werror $(CODE) $(PEER_CODE) $(SUITE_CODE)
	@printf '%s\n' $(filter %.c,$(CODE)) | xargs -P $(JOBS) -I {} \
		$(CLANG_TIDY) --quiet {} -- $(LANGUAGE) -I. $(TEST_FLAGS) $(SDL_FLAGS) \
		$(PYTHON_HEADERS) -fno-caret-diagnostics
	@PREFAB_TIDY=$(call quote,$(TIDY_INCLUDED)) CK_TIMEOUT_MULTIPLIER=10 $(RUN_SUITES) $(TIDY_SUITES)

format:
	@$(CLANG_FORMAT) -i $(CODE) $(PEER_CODE) $(SUITE_CODE)

clean:
	rm -rf $(BUILD)

# All compiling waits for this, so it runs once and first, under -j too.
packages:
	$(if $(call asked,run),@[ -x $(BUILD)/prefab ] || echo 'Building prefab...')
	@sh src/packaging/packages $(if $(call asked,run test),install,check) build \
		$(if $(call asked,test programs soak lint %_test),check) $(if $(call asked,test lint),c++ python locale) \
		$(call asked,lint)

# These two change only with their text, so that new flags and removed files cause a rebuild.
record = mkdir -p $(@D) && echo $(call quote,$(1)) | cmp -s - $@ || echo $(call quote,$(1)) >$@

$(BUILD)/compile.flags: packages
	@$(call record,$(COMPILE))

$(BUILD)/link.flags: packages
	@$(call record,$(LINK) $(SHARED_FLAGS) $(LIBS) $(LIBRARY) $(COMMAND) $(SUPPORT))

$(LIBRARY_CODE) $(COMMAND): $(BUILD)/%.o: %.c $(BUILD)/compile.flags
	@mkdir -p $(@D)
	$(call say,CC,$<)$(COMPILE) -MMD -MP -c $< -o $@

# The inspector's files, as arrays. The folder's time tells of a file that has gone.
$(BUILD)/page.c: src/inspector/embed src/inspector/page $(wildcard src/inspector/page/*) \
		$(wildcard $(VUE)) | packages
	@mkdir -p $(@D)
	$(call say,GEN,$@)sh $< $(call quote,$(VUE)) src/inspector/page/* >$@

$(BUILD)/page.o: $(BUILD)/page.c $(BUILD)/compile.flags
	$(call say,CC,$<)$(COMPILE) -c $< -o $@

$(SUPPORT) $(SUITES:=.o): $(BUILD)/%.o: %.c $(BUILD)/compile.flags
	@mkdir -p $(@D)
	$(call say,CC,$<)$(COMPILE) $(TEST_FLAGS) -MMD -MP -c $< -o $@

$(BUILD)/libprefab.a: $(LIBRARY)
$(BUILD)/libprefab-runtime.a: $(RUNTIME)
$(BUILD)/support.a: $(SUPPORT)
$(BUILD)/libprefab.a $(BUILD)/libprefab-runtime.a $(BUILD)/support.a: $(BUILD)/link.flags
	$(call say,AR,$@)rm -f $@ && $(AR) qcs $@ $(filter %.o,$^)

$(BUILD)/libprefab.so.$(VERSION): $(LIBRARY) $(BUILD)/link.flags
	$(call say,LD,$@)$(LINK) $(SHARED_FLAGS) $(LIBRARY) $(LIBS) -o $@

$(BUILD)/$(SONAME): $(BUILD)/libprefab.so.$(VERSION)
$(BUILD)/libprefab.so: $(BUILD)/$(SONAME)
$(BUILD)/$(SONAME) $(BUILD)/libprefab.so:
	$(call say,LN,$@)ln -sf $(<F) $@

$(BUILD)/prefab: $(COMMAND) $(BUILD)/libprefab.a
	$(call say,LD,$@)$(LINK) $^ $(LIBS) -o $@

$(SUITES): %: %.o $(BUILD)/support.a $(BUILD)/libprefab.a
	$(call say,LD,$@)$(LINK) $^ $(LIBS) $(CHECK_LIBS) -o $@

# A launcher, so that a suite in Python runs as the others do.
$(SCRIPT_SUITES): $(BUILD)/%: %.py
	@mkdir -p $(@D)
	@printf '%s\n' '#!/bin/sh' 'PYTHONPATH=tests exec "$${PYTHON:-$(PYTHON)}" -B $< "$$@"' >$@
	@chmod +x $@

# A locale with a decimal comma, for the tests of number text. Without glibc they use the system's.
$(BUILD)/locale: | packages
	@rm -rf $@.new && mkdir -p $@.new
	@[ ! -e /usr/share/i18n/locales/de_DE ] || localedef -i de_DE -f UTF-8 $@.new/de_DE.UTF-8
	@mv $@.new $@

include docs/examples/examples.mk

# Builds what `all`, `test` and `game` build from C, and runs none of it.
.PHONY: programs
programs: all $(SUITES) $(EXAMPLES) $(BUILD)/game

include tests/windows/windows.mk
include tests/fuzz/fuzz.mk tests/inspector/inspector.mk
include tests/amalgamation/amalgamation.mk
include tests/python/python.mk
include tests/wasm/wasm.mk tests/platforms/platforms.mk

-include $(call below,$(addprefix $(BUILD)/,src bench tests docs),*.d)
