# The runtime as two files. The Makefile includes this.
#
#   make amalgamation        writes prefab.c and prefab.h into $(BUILD)/amalgamation/prefab
#   make check-amalgamation  compiles them with each compiler, and compares them with the library
#   make bench-amalgamation  prints the time of a spawn with them, over that with the library
DROP := $(BUILD)/amalgamation
DROP_CODE := $(DROP)/prefab/prefab.c
DROP_SOURCES := $(sort $(RUNTIME:$(BUILD)/%.o=%.c))
DROP_FOLDERS := $(sort $(dir $(DROP_SOURCES))) include/prefab/

.PHONY: amalgamation bench-amalgamation check-amalgamation amalgamation-packages
amalgamation: $(DROP_CODE)

# A folder's time tells of a file that has gone.
$(DROP_CODE): $(addprefix src/packaging/amalgamation/,join.awk preamble.in) $(DROP_SOURCES) \
		$(DROP_FOLDERS) $(wildcard $(DROP_FOLDERS:=*.h))
	@mkdir -p $(@D)
	$(call say,GEN,$@ $(@:.c=.h))awk -f $< $(@D) $(word 2,$^) $(DROP_SOURCES)

amalgamation-packages: packages
	@sh src/packaging/packages install check c++ portability mingw

# msgpack-c's headers are portable, but they lie among the host's, which MinGW must not see.
MSGPACK = $(firstword $(PACKAGES))
$(DROP)/msgpack: | amalgamation-packages
	@mkdir -p $@
	@cd $@ && ln -s $$($(PKG_CONFIG) --variable=includedir $(MSGPACK))/msgpack* .

# Each build has a user's flags, and none of src/flags. `plain` takes the paths that MSVC takes,
# and keeps its inner names visible, so that the suites can run on it. There glibc writes INFINITY
# as a number that is too large.
DROP_COMPILE_gcc-O0 = gcc -std=c11 -O0
DROP_COMPILE_gcc-O2 = gcc -std=gnu17 -O2 -march=native
DROP_COMPILE_clang-O0 = clang -std=c11 -O0
DROP_COMPILE_clang-O2 = clang -std=gnu17 -O2 -march=native
DROP_COMPILE_mingw-O0 = x86_64-w64-mingw32-gcc -std=c11 -O0
DROP_COMPILE_mingw-O2 = x86_64-w64-mingw32-gcc -O2
DROP_COMPILE_plain = clang -std=c11 -O0 -fgnuc-version=0 -U__SIZEOF_INT128__ -Wvla -DPFI_PRIVATE= \
	-Wno-literal-range
DROP_BUILDS := gcc-O2 clang-O2 mingw-O2 gcc-O0 clang-O0 mingw-O0 plain
DROP_GAMES := $(addprefix $(DROP)/game-,$(filter-out mingw-%,$(DROP_BUILDS)))

$(DROP_BUILDS:%=$(DROP)/%.o): $(DROP)/%.o: $(DROP_CODE) | $(DROP)/msgpack
	$(call say,CC,$@)$(DROP_COMPILE_$*) $(WARNINGS) -Werror -isystem $(DROP)/msgpack -c $< -o $@

DROP_LIBS = $(shell $(PKG_CONFIG) --libs $(MSGPACK)) -lm -pthread
GAME_CODE := tests/amalgamation/game.c tests/amalgamation/pack.h tests/world/checksum/script.h
$(DROP_GAMES): $(DROP)/game-%: $(GAME_CODE) $(DROP)/%.o
	$(call say,LD,$@)$(CC) -std=c11 -I$(DROP) -Itests $< $(DROP)/$*.o $(DROP_LIBS) -o $@

$(DROP)/game: $(GAME_CODE) $(BUILD)/libprefab-runtime.a
	$(call say,LD,$@)$(COMPILE) -Itests $(LDFLAGS) $< $(filter %.a,$^) $(DROP_LIBS) -o $@

$(DROP)/prefabs.pfpack: $(BUILD)/prefab $(call below,prefabs,*.yaml)
	@mkdir -p $(@D) && rm -f $@
	$(call say,GEN,$@)$< pack -o $@

# The suites of the code that has a second path for other compilers. plain.o has all of the
# runtime, so the archive gives only the higher layers.
PLAIN_SUITES := $(addprefix $(DROP)/suites/,$(addsuffix _test,base/table clone/generated \
	clone/references instance/spawn/spawn world/checksum/checksum world/frame/propagate \
	world/frame/query))
$(PLAIN_SUITES): $(DROP)/suites/%: $(BUILD)/tests/%.o $(DROP)/plain.o $(BUILD)/support.a \
		$(BUILD)/libprefab.a
	@mkdir -p $(@D)
	$(call say,LD,$@)$(LINK) $^ $(LIBS) $(CHECK_LIBS) -o $@

check-amalgamation: $(DROP_BUILDS:%=$(DROP)/%.o) $(DROP_GAMES) $(DROP)/game \
		$(DROP)/prefabs.pfpack $(PLAIN_SUITES)
	@sh tests/amalgamation/check $(DROP) $(DROP_GAMES)
	@$(RUN_SUITES) $(PLAIN_SUITES)

# One program has both runtimes, each hidden behind a copy of spawner.c.
$(DROP)/timed.o: $(DROP_CODE) $(BUILD)/compile.flags
	$(call say,CC,$@)$(CC) $(PACKAGE_FLAGS) $(CPPFLAGS) $(CFLAGS) -c $< -o $@

$(DROP)/library_spawner.o: $(BUILD)/libprefab-runtime.a
$(DROP)/amalgamation_spawner.o: $(DROP)/timed.o
$(DROP)/%_spawner.o: tests/amalgamation/spawner.c $(wildcard tests/amalgamation/*.h)
	@mkdir -p $(@D)
	$(call say,LD,$@)$(COMPILE) -r -nostdlib $< $(filter %.a %.o,$^) -o $@
	@objcopy --redefine-sym spawner=$*_spawner --keep-global-symbol $*_spawner $@

$(DROP)/ratio: tests/amalgamation/ratio.c $(DROP)/library_spawner.o $(DROP)/amalgamation_spawner.o
	$(call say,LD,$@)$(COMPILE) $(LDFLAGS) $^ $(DROP_LIBS) -o $@

bench-amalgamation: $(DROP)/ratio $(DROP)/prefabs.pfpack
	@$^ weapons/bullet weapons/turret ships/carrier levels/siege
