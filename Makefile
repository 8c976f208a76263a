# Builds the libraries, the command and the tests into $(BUILD).
BUILD ?= build
CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes -Wmissing-prototypes

MSGPACK = $(shell pkg-config --exists msgpack-c && echo msgpack-c || echo msgpack)
PACKAGES = $(MSGPACK) libuv yaml-0.1
COMPILE = $(CC) -std=c11 -D_POSIX_C_SOURCE=200809L -Iinclude -Isrc $(WARNINGS) -fPIC \
	-fvisibility=hidden -MMD -MP $(shell pkg-config --cflags $(PACKAGES)) $(CPPFLAGS) $(CFLAGS)
LIBS = $(shell pkg-config --libs $(PACKAGES)) -lm -pthread

objects = $(patsubst %.c,$(BUILD)/%.o,$(wildcard $(1)))
LIBRARY := $(call objects,$(foreach part,base types world codec clone store instance text io,src/$(part)/*.c))
COMMAND := $(call objects,src/cli/*.c bench/*.c)
SUPPORT := $(call objects,tests/support/*.c)
SUITES := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/*/*_test.c))

all: $(BUILD)/prefab $(BUILD)/libprefab.a

$(BUILD)/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) -c $< -o $@

$(BUILD)/tests/%.o: CPPFLAGS += -Itests
$(BUILD)/src/cli/%.o: CPPFLAGS += -I.

$(BUILD)/libprefab.a: $(LIBRARY)
	rm -f $@ && $(AR) rcs $@ $^

$(BUILD)/support.a: $(SUPPORT)
	rm -f $@ && $(AR) rcs $@ $^

$(BUILD)/prefab: $(COMMAND) $(BUILD)/libprefab.a
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBS) -o $@

$(BUILD)/tests/%_test: $(BUILD)/tests/%_test.o $(BUILD)/support.a $(BUILD)/libprefab.a
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBS) $(shell pkg-config --libs check) -o $@

.SECONDARY:
-include $(wildcard $(BUILD)/*/*.d $(BUILD)/*/*/*.d)
