# gimlet-tracer, which runs programs that were built without the plugin. Zydis and libipt are used if
# they are installed; ZYDIS=0 or LIBIPT=0 leaves one out.
has_header = $(shell $(CC) $(CPPFLAGS) -E -include $(1) -x c /dev/null >/dev/null 2>&1 && echo 1 || echo 0)
ifndef ZYDIS
ZYDIS := $(call has_header,Zydis/Disassembler.h)
endif
ifndef LIBIPT
LIBIPT := $(call has_header,intel-pt.h)
endif

OPTIONAL := -DHAVE_ZYDIS=$(ZYDIS) -DHAVE_LIBIPT=$(LIBIPT)
OPTIONAL_LIBS := $(if $(filter 1,$(ZYDIS)),-lZydis) $(if $(filter 1,$(LIBIPT)),-lipt)
LIBS += -Wl,--push-state,--as-needed $(OPTIONAL_LIBS) -Wl,--pop-state
$(BUILD)/obj/tool/fuzzer/binary/%.o $(BUILD)/obj/tool/tests/%.o lint/%: C_OPTIONS += $(OPTIONAL)

# The name of this file changes when either library comes or goes.
OPTIONAL_STAMP := $(BUILD)/obj/optional-$(ZYDIS)$(LIBIPT)
$(call objects,tool,$(call sources,fuzzer/binary)): $(OPTIONAL_STAMP)
$(OPTIONAL_STAMP):
	@mkdir -p $(@D) && rm -f $(@D)/optional-* && touch $@

TRACER := $(BUILD)/lib/gimlet/gimlet-tracer
# It takes orders with the runtime's code, but must not get the constructor that starts a forkserver.
TRACER_PARTS := $(call objects,tool,cli/tracer/main.c) $(LIBRARY) $(BUILD)/obj/libserving.a

all: $(TRACER)

$(BUILD)/obj/libserving.a: $(call objects,embedded,$(filter-out runtime/entry.c,$(RUNTIME_SOURCES)))

$(TRACER): $(TRACER_PARTS)
	$(call step,LINK)
	$(Q)$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBS) -o $@

# Teams on a real Slurm. It needs root, so make check leaves it out.
.PHONY: check-slurm
check-slurm: all
	$(Q)MAKEFLAGS= GIMLET_HOME='$(abspath $(BUILD))' tests/slurm/with-slurm \
		bats --tap --timing --print-output-on-failure tests/slurm
