# `make check-platforms`: Linux, Windows and WebAssembly write the same bytes. The Makefile includes
# this, also when it runs again for one of those two.
SCRIPT := tests/platforms/script
WINDOWS_CFLAGS ?= $(CFLAGS)

.PHONY: check-platforms
check-platforms:
	@sh src/packaging/packages install build mingw wine wasm node
	@$(MAKE) $(BUILD)/prefab $(BUILD)/$(SCRIPT) wasm
	@$(MAKE) CFLAGS=$(call quote,$(WINDOWS_CFLAGS)) windows
	+@$(WASM_MAKE) $(BUILD)/wasm/$(SCRIPT).wasm
	@$(MAKE) $(FOR_WINDOWS) CFLAGS=$(call quote,$(WINDOWS_CFLAGS)) $(WINDOWS)/$(SCRIPT).exe
	@sh tests/windows/wine $(WINDOWS) sh tests/platforms/compare $(BUILD)

$(BUILD)/$(SCRIPT).o: $(SCRIPT).c $(BUILD)/compile.flags
	@mkdir -p $(@D)
	$(call say,CC,$<)$(EXAMPLE_COMPILE) -ffp-contract=off -MMD -MP -c $< -o $@

$(BUILD)/$(SCRIPT) $(BUILD)/$(SCRIPT).exe: $(BUILD)/$(SCRIPT).o $(BUILD)/libprefab-runtime.a
	$(call say,LD,$@)$(LINK) $^ $(LIBS) -o $@

$(BUILD)/$(SCRIPT).wasm: $(BUILD)/$(SCRIPT).o $(BUILD)/libprefab-runtime.a
	$(call say,LD,$@)$(WASM_LINK) $^ -o $@
