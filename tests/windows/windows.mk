# `make windows` and `make check-windows`: this Makefile once more, with MinGW-w64, and Wine.
.PHONY: windows check-windows windows-packages

ifndef WINDOWS_DEPENDENCIES
WINDOWS := $(BUILD)/windows
SOURCE_PACKAGES := msgpack-c libuv1 libyaml jansson http-parser
built_for_windows = $(1:%=$(WINDOWS)/dependencies/%.built)
FOR_WINDOWS = BUILD=$(WINDOWS) WINDOWS_DEPENDENCIES=$(WINDOWS)/dependencies \
	CC=x86_64-w64-mingw32-gcc AR=x86_64-w64-mingw32-ar \
	CPPFLAGS='-isystem $(WINDOWS)/dependencies/include'

windows-packages:
	@sh src/packaging/packages install build mingw $(if $(call asked,check-windows),python wine)
	@sh src/packaging/sources $(WINDOWS)/dependencies/sources $(SOURCE_PACKAGES) check

$(call built_for_windows,%): tests/windows/dependencies | windows-packages
	$(call say,DEP,$*)JOBS=$(JOBS) sh $< $(@D) $* && touch $@

windows: $(call built_for_windows,$(SOURCE_PACKAGES))
	@$(MAKE) $(FOR_WINDOWS) windows

check-windows: $(call built_for_windows,$(SOURCE_PACKAGES) check) | $(call asked,windows)
	@$(MAKE) $(FOR_WINDOWS) check-windows
else
PACKAGE_FLAGS :=
# check.h takes its messages for the old Microsoft dialect, without %zu. Ours prints them as C99.
CHECK_FLAGS := -Wno-format
CHECK_LIBS := -lcheck -pthread
LIBS := -static -L$(WINDOWS_DEPENDENCIES)/lib -lmsgpackc -luv -lyaml -ljansson -lhttp_parser \
	-lws2_32 -liphlpapi -lpsapi -luserenv -ladvapi32 -lshell32
# MinGW's own isnan, isfinite and signbit narrow a double in a branch that they do not take.
WARNINGS += -Wno-float-conversion
# MSVC has no arrays of variable length.
$(LIBRARY) $(COMMAND): private WARNINGS += -Wvla

windows: $(addprefix $(BUILD)/,prefab.exe prefab.dll libprefab.a libprefab-runtime.a)

# PF_API is empty here, so that a game that links a static library exports nothing of it.
$(BUILD)/prefab.def: src/packaging/exports.cmake $(wildcard include/prefab/*.h)
	$(call say,GEN,$@)cmake -DOUTPUT=$@ -P $<

$(BUILD)/prefab.dll: $(BUILD)/prefab.def $(LIBRARY) $(BUILD)/link.flags
	$(call say,LD,$@)$(LINK) -shared -Wl,--out-implib,$(@D)/libprefab.dll.a $< $(LIBRARY) $(LIBS) -o $@

$(BUILD)/prefab.exe: $(COMMAND) $(BUILD)/libprefab.a
	$(call say,LD,$@)$(LINK) $^ $(LIBS) -o $@

$(BUILD)/check_in_wine.o: tests/windows/check_in_wine.c $(BUILD)/compile.flags
	$(call say,CC,$<)$(COMPILE) -c $< -o $@

$(SUITES:=.exe): %.exe: %.o $(BUILD)/check_in_wine.o $(BUILD)/support.a $(BUILD)/libprefab.a
	$(call say,LD,$@)$(LINK) -s -Wl,--wrap=_tcase_add_test,--wrap=_mark_point $^ $(LIBS) $(CHECK_LIBS) -o $@

LEFT_OUT := $(shell sed -n 's|^\([a-z_/]*\) \* .*|$(BUILD)/tests/\1_test|p' tests/windows/left_out)
# SUITE=io/files/atomic picks some.
WINDOWS_SUITES := $(addsuffix .exe,$(if $(SUITE),$(SUITE:%=$(BUILD)/tests/%_test),$(filter-out $(LEFT_OUT),$(SUITES))))

# Wine loses track of nested folders when a watch restarts while any program has another open. So
# the suites that watch run after the others, one at a time.
WATCHING_SUITES := $(filter $(patsubst %.c,$(BUILD)/%.exe,$(shell grep -rlE --include='*_test.c' \
	'watch/loading\.h|\.watch = ' tests)),$(WINDOWS_SUITES))

# They share the Windows user's folder, so they run one at a time.
DRIVING_SUITES := $(if $(SUITE),,$(filter $(BUILD)/tests/end_to_end/% %/http_test,$(SCRIPT_SUITES)))

# Takes how many at once, and which. Check cannot fork here, so it has no time limit of its own.
# Wine's own errors go to the suite's log; WINEDEBUG silences only its notes on calls that it stubs.
run_in_wine = $(if $2,JOBS=$1 RUNNER='env WINEDEBUG=fixme-all timeout 600 wine' \
	sh tests/windows/wine $(BUILD) sh tests/suites $2)

check-windows: $(WINDOWS_SUITES) $(DRIVING_SUITES) $(if $(SUITE),$(BUILD)/prefab.exe,windows)
	@$(call run_in_wine,$(JOBS),$(filter-out $(WATCHING_SUITES),$(WINDOWS_SUITES)))
	@$(call run_in_wine,1,$(WATCHING_SUITES))
	$(if $(SUITE),,@sh tests/windows/wine $(BUILD) sh tests/windows/drive $(DRIVING_SUITES))
	$(if $(SUITE),,@JOBS=$(JOBS) LIBS='$(LIBS)' sh tests/windows/wine $(BUILD) \
		sh tests/windows/consumers $(BUILD))
endif
