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
$(BUILD)/obj/tool/tracer/%.o $(BUILD)/obj/tool/cli/tracer/%.o $(BUILD)/obj/tool/tests/%.o \
	lint/%: C_OPTIONS += $(OPTIONAL)

# The name of this file changes when either library comes or goes.
OPTIONAL_STAMP := $(BUILD)/obj/optional-$(ZYDIS)$(LIBIPT)
$(call objects,tool,$(call sources,tracer)): $(OPTIONAL_STAMP)
# Under .SECONDARY, make would not miss it.
ifeq ($(wildcard $(OPTIONAL_STAMP)),)
.PHONY: $(OPTIONAL_STAMP)
endif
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

# What the tests and the benchmark hold the tracer against: single-stepping, and a fake of Intel PT.
tracing = $(call objects,tool,$(patsubst %,tests/tracing/%.c,$(1)))
TRACING_TOOLS := $(addprefix $(BUILD)/tests/,against-steps fake-pt-tracer)

# The fake comes before the library, and so takes the place of perf_kernel.c.
$(BUILD)/tests/test_capture: $(BUILD)/obj/tool/tests/unit/test_capture.o $(call tracing,fake_perf) $(LIBRARY)
$(BUILD)/tests/test_capture: LIBS += -lcmocka
$(BUILD)/tests/against-steps: $(call tracing,against_steps decoders truth pt_writer stepper) $(LIBRARY)
$(BUILD)/tests/fake-pt-tracer: $(call tracing,fake_processor fake_perf pt_writer stepper) $(TRACER_PARTS)
$(BUILD)/tests/fake-pt-tracer: WRAPS := -Wl,--wrap=ptrace,--wrap=waitpid
$(TRACING_TOOLS) $(BUILD)/tests/test_capture:
	$(call step,LINK)
	$(Q)$(CC) $(CFLAGS) $(LDFLAGS) $(WRAPS) $^ $(LIBS) -o $@

run/tests/e2e/binary_edges.bats bench: $(if $(filter 11,$(ZYDIS)$(LIBIPT)),$(TRACING_TOOLS))

bench: $(BUILD)/bench/warm-traps $(BUILD)/bench/bare-forkserver.so

$(BUILD)/bench/warm-traps: $(call objects,tool,bench/warm_traps.c) $(LIBRARY)
	$(call step,LINK)
	$(Q)$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBS) -o $@

$(BUILD)/bench/bare-forkserver.so: $(call objects,embedded,bench/bare_forkserver.c)
	$(call step,LINK)
	$(Q)$(CC) $(CFLAGS) $(LDFLAGS) $(EMBEDDED) -shared $^ -o $@
