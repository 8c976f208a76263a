# The fuzz targets. They and the library are built by clang in a folder of their own.
FUZZERS := $(patsubst tests/fuzz/%_fuzz.c,%,$(wildcard tests/fuzz/*_fuzz.c))
FUZZ ?= $(FUZZERS)
FUZZ_SECONDS ?= 600
FUZZ_CC ?= clang
FUZZ_FLAGS := -O1 -g -fno-omit-frame-pointer \
	-fsanitize=fuzzer-no-link,address,undefined,float-cast-overflow -fno-sanitize-recover=all
FUZZ_OBJECTS := $(call objects,tests/fuzz/*.c)
export FUZZ_CC

.PHONY: fuzz
fuzz:
	$(if $(filter-out $(FUZZERS),$(FUZZ)),$(error FUZZ must be among: $(FUZZERS)))
	@sh src/packaging/packages install build python fuzz
	@$(MAKE) --no-print-directory BUILD=$(BUILD)/fuzz CC=$(FUZZ_CC) CFLAGS='$(FUZZ_FLAGS)' \
		$(FUZZ:%=$(BUILD)/fuzz/%_fuzz)
	@$(PYTHON) -B tests/fuzz/run.py $(BUILD)/fuzz $(FUZZ_SECONDS) $(JOBS) $(FUZZ)

# The harness's own branches are not coverage.
$(FUZZ_OBJECTS): $(BUILD)/%.o: %.c $(BUILD)/compile.flags
	@mkdir -p $(@D)
	$(call say,CC,$<)$(COMPILE) -fno-sanitize=fuzzer-no-link -Itests -MMD -MP -c $< -o $@

$(BUILD)/%_fuzz: $(BUILD)/tests/fuzz/%_fuzz.o $(filter-out %_fuzz.o,$(FUZZ_OBJECTS)) \
		$(call objects,$(call below,src/import,*.c)) $(BUILD)/libprefab.a
	$(call say,LD,$@)$(LINK) -fsanitize=fuzzer $^ $(LIBS) -o $@
