# One make for the whole tree. build/ has the layout of an install, so programs run from there.
VERSION := 0.1.0
BUILD ?= build

ifeq ($(origin CC),default)
CC := gcc
endif
# The C++ driver of the same GCC, as g++-11 for gcc-11.
ifeq ($(origin CXX),default)
CC_NAME := $(notdir $(lastword $(CC)))
CXX := $(if $(findstring gcc,$(CC_NAME)),$(CC:%$(CC_NAME)=%$(subst gcc,g++,$(CC_NAME))),g++)
endif
CFLAGS ?= -O2 -g
CXXFLAGS ?= -O2 -g
# Goes before each compilation, as in LAUNCHER=ccache.
LAUNCHER ?=
OBJCOPY ?= objcopy
PKG_CONFIG ?= pkg-config

GCC_MAJOR := $(firstword $(subst ., ,$(shell $(CC) -dumpversion)))
PLUGIN_HEADERS := $(shell $(CC) -print-file-name=plugin)/include
PACKAGES := libarchive libgit2 libdw libelf jansson

WARNINGS := -Wall -Wextra -Wconversion -Wshadow
DEFINES := -I. -D_GNU_SOURCE -DGIMLET_VERSION='"$(VERSION)"'
C_OPTIONS := -std=gnu11 -fopenmp-simd $(DEFINES) $(WARNINGS) \
	$(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags $(PACKAGES)))
CXX_OPTIONS := -std=gnu++17 -fno-rtti $(DEFINES) $(WARNINGS) -isystem $(PLUGIN_HEADERS)
LIBS := $(shell $(PKG_CONFIG) --libs $(PACKAGES)) -lm -pthread
# What is loaded into the compiler or linked into a target shows none of its own symbols, and takes
# no sanitizer from the flags that the tools are built with.
EMBEDDED := -fPIC -fvisibility=hidden -fno-lto -fno-sanitize=all

sources = $(sort $(shell find $(1) -name '*.c' -o -name '*.cc'))
objects = $(patsubst %,$(BUILD)/obj/$(1)/%.o,$(basename $(2)))

LIBRARY_SOURCES := $(call sources,common graph patchmap tracer fuzzer miner report $(wildcard harness) ci)
STYLE_SOURCES := $(call sources,runtime/styles)
RUNTIME_SOURCES := $(filter-out $(STYLE_SOURCES),$(call sources,runtime))
PLUGIN_SOURCES := $(call sources,gcc-plugin)
CLI_SOURCES := $(wildcard cli/*.c)

LIBRARY := $(BUILD)/obj/libgimlet.a
PLUGIN := $(BUILD)/lib/gimlet/gcc-$(GCC_MAJOR)/gimlet.so
PROGRAMS := $(addprefix $(BUILD)/bin/,gimlet gimlet-cc gimlet-c++)
ARCHIVES := $(addprefix $(BUILD)/lib/gimlet/,libgimlet-rt.a libgimlet-main.a)
PKG_CONFIG_FILE := $(BUILD)/lib/pkgconfig/gimlet.pc

.PHONY: all clean
.DELETE_ON_ERROR:
.SECONDARY:
all: $(PROGRAMS) $(PLUGIN) $(ARCHIVES) $(PKG_CONFIG_FILE)

clean:
	rm -rf $(BUILD)

# Prints a short line for a step, or with V=1 the command.
step = @mkdir -p $(@D)$(if $(V),,; printf '  %-4s %s\n' $(1) $@)
Q := $(if $(V),,@)

# Everything depends on this file, which changes whenever the compiler or the flags do.
SETTINGS := $(BUILD)/obj/settings
GCC_IDENTITY := $(shell cat $(PLUGIN_HEADERS)/plugin-version.h $(PLUGIN_HEADERS)/configargs.h 2>/dev/null | cksum)
SETTINGS_NOW := $(CC) $(CXX) $(GCC_IDENTITY) $(VERSION) $(CPPFLAGS) $(CFLAGS) $(CXXFLAGS) $(LDFLAGS)
ifneq ($(SETTINGS_NOW),$(file < $(SETTINGS)))
.PHONY: $(SETTINGS)
endif
$(SETTINGS):
	@test -f $(PLUGIN_HEADERS)/gcc-plugin.h || { echo "The plugin headers of $(CC) are missing." \
		"On Debian, install gcc-$(GCC_MAJOR)-plugin-dev, or run ./quickstart build." >&2; exit 1; }
	@$(PKG_CONFIG) --print-errors --exists $(PACKAGES)
	@mkdir -p $(@D)
	@printf '%s\n' '$(subst ','\'',$(SETTINGS_NOW))' >$@

$(BUILD)/obj/tool/%.o: %.c $(SETTINGS)
	$(call step,CC)
	$(Q)$(LAUNCHER) $(CC) $(C_OPTIONS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@

$(BUILD)/obj/embedded/%.o: %.c $(SETTINGS)
	$(call step,CC)
	$(Q)$(LAUNCHER) $(CC) $(C_OPTIONS) $(CPPFLAGS) $(CFLAGS) $(EMBEDDED) -MMD -MP -c $< -o $@

$(BUILD)/obj/embedded/%.o: %.cc $(SETTINGS)
	$(call step,CXX)
	$(Q)$(LAUNCHER) $(CXX) $(CXX_OPTIONS) $(CPPFLAGS) $(CXXFLAGS) $(EMBEDDED) -MMD -MP -c $< -o $@

$(BUILD)/%.a:
	$(call step,AR)
	$(Q)rm -f $@ && $(AR) qcsD $@ $^

# The tools.

$(LIBRARY): $(call objects,tool,$(LIBRARY_SOURCES) $(call sources,runtime/mutate))

$(BUILD)/bin/gimlet: $(call objects,tool,$(CLI_SOURCES) $(call sources,cli/gimlet)) $(LIBRARY)
	$(call step,LINK)
	$(Q)$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBS) -o $@

$(BUILD)/bin/gimlet-cc: COMPILER := $(CC)
$(BUILD)/bin/gimlet-c++: COMPILER := $(CXX)
$(BUILD)/bin/gimlet-cc $(BUILD)/bin/gimlet-c++: cli/wrapper/main.c \
		$(call objects,tool,$(CLI_SOURCES) $(filter-out %/main.c,$(call sources,cli/wrapper))) $(LIBRARY)
	$(call step,LINK)
	$(Q)$(CC) $(C_OPTIONS) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) -DCOMPILER='"$(lastword $(COMPILER))"' $^ -o $@

# The plugin. It takes from common/ only what it uses, and that needs only libc.

$(BUILD)/obj/libcommon.a: $(call objects,embedded,$(filter-out common/base/json.c,$(call sources,common)))

$(PLUGIN): $(call objects,embedded,$(PLUGIN_SOURCES)) $(BUILD)/obj/libcommon.a
	$(call step,LINK)
	$(Q)$(CXX) $(CXXFLAGS) $(LDFLAGS) $(EMBEDDED) -shared $^ -o $@

# The runtime. runtime/entry.h says why its core is one object.

$(BUILD)/obj/runtime.o: $(call objects,embedded,$(RUNTIME_SOURCES))
	$(call step,LINK)
	$(Q)$(CC) -r -nostdlib $^ -o $@ && $(OBJCOPY) --localize-hidden $@

$(BUILD)/lib/gimlet/libgimlet-rt.a: $(BUILD)/obj/runtime.o \
	$(call objects,embedded,$(filter-out %/harness_main.c,$(STYLE_SOURCES)))
$(BUILD)/lib/gimlet/libgimlet-main.a: $(call objects,embedded,runtime/styles/harness_main.c)

$(PKG_CONFIG_FILE): gimlet.pc.in $(SETTINGS)
	$(call step,GEN)
	$(Q)sed 's/@VERSION@/$(VERSION)/; s/@GCC_MAJOR@/$(GCC_MAJOR)/' $< >$@

include $(wildcard */rules.mk)
-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
