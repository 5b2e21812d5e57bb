# make check: the unit tests, then the end-to-end tests. make lint: format, analysis and warnings.
# E2E=tests/e2e/NAME.bats or FILES='FILE...' narrows either to some files.

UNIT_SOURCES := $(wildcard tests/unit/test_*.c)
UNIT_TESTS := $(patsubst tests/unit/%.c,$(BUILD)/tests/%,$(UNIT_SOURCES))
UNIT_SUPPORT := $(call objects,tool,$(filter-out $(UNIT_SOURCES),$(wildcard tests/unit/*.c)))
E2E ?= $(wildcard tests/e2e/*.bats)
UNIT_RUNS := $(addprefix run/,$(UNIT_TESTS))
E2E_RUNS := $(addprefix run/,$(E2E))

.PHONY: check check-unit check-e2e $(UNIT_RUNS) $(E2E_RUNS)
check: check-unit check-e2e
check-unit: $(UNIT_RUNS)
check-e2e: $(E2E_RUNS)

# What is worth repeating with another GCC: the tests that look at what the plugin made.
.PHONY: check-compiler
check-compiler: $(patsubst %,run/tests/e2e/%.bats,builds ccache errors findings fixtures harnesses install \
	invariants patch report search torture)

# The parts of the runtime that are plain algorithms.
$(BUILD)/obj/libsweep.a: $(call objects,tool,$(wildcard runtime/*sweep.c))

$(BUILD)/tests/%: $(BUILD)/obj/tool/tests/unit/%.o $(UNIT_SUPPORT) $(LIBRARY) $(BUILD)/obj/libsweep.a
	$(call step,LINK)
	$(Q)$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBS) -lcmocka -o $@

$(UNIT_RUNS): run/%: %
	$(Q)$<

$(E2E_RUNS): run/%: all
	$(Q)MAKEFLAGS= GIMLET_HOME='$(abspath $(BUILD))' PLAIN_CC='$(CC)' PLAIN_CXX='$(CXX)' \
		HAVE_ZYDIS=$(ZYDIS) bats --tap --timing --print-output-on-failure $*

# make check-sanitized: the unit tests under ASan and UBSan, and Gimlet fuzzing its own parsers. One
# build of the tree with gimlet-cc serves both. FUZZ_RUNS=N fuzzes each parser for longer.
SANITIZED := $(BUILD)/sanitized
HARNESSES := $(patsubst tests/%.c,$(BUILD)/%,$(wildcard tests/fuzz/*.c))

.PHONY: check-sanitized check-fuzz harnesses sanitized
sanitized: all
	$(Q)$(MAKE) $(SANITIZED_OPTIONS) harnesses

check-fuzz: sanitized
	$(Q)MAKEFLAGS= GIMLET_HOME='$(abspath $(BUILD))' PLAIN_CC='$(CC)' \
		bats --tap --timing --print-output-on-failure tests/fuzz

check-sanitized: sanitized check-fuzz
	$(Q)$(MAKE) $(SANITIZED_OPTIONS) check-unit

SANITIZED_OPTIONS := --no-print-directory BUILD=$(SANITIZED) CC=$(BUILD)/bin/gimlet-cc \
	CFLAGS='-fsanitize=address,undefined -fno-sanitize-recover=undefined'

harnesses: $(HARNESSES)

$(BUILD)/fuzz/%: $(BUILD)/obj/tool/tests/fuzz/%.o $(LIBRARY)
	$(call step,LINK)
	$(Q)$(CC) $(CFLAGS) $(LDFLAGS) -fsanitize=fuzzer $^ $(LIBS) -o $@

FILES ?= $(shell find . -path ./$(BUILD) -prune -o -path ./.git -prune -o -type f -printf '%P\n')
LINT_C := $(filter %.c %.cc %.h,$(FILES))
# Programs under test have their bugs and oddities on purpose.
LINT_ANALYSED := $(filter-out tests/torture/% tests/targets/% examples/% bench/harnesses/% %.h,$(LINT_C))
LINT_SHELL := $(filter %.sh %.bash %.bats,$(FILES)) \
	$(shell grep -slE '^\#!.*\b(ba)?sh$$' /dev/null $(filter-out %.md %.sh %.bash %.bats $(LINT_C),$(FILES)))
lint_options = $(if $(filter %.cc,$(1)),$(CXX_OPTIONS),$(C_OPTIONS) -DCOMPILER='"gcc"')

.PHONY: lint lint-format lint-shell format $(addprefix lint/,$(LINT_ANALYSED))
lint: lint-format lint-shell $(addprefix lint/,$(LINT_ANALYSED))

format:
	$(Q)clang-format -i $(LINT_C) </dev/null

lint-format:
	$(Q)clang-format --dry-run --Werror $(LINT_C) </dev/null

lint-shell:
	$(Q)$(if $(strip $(LINT_SHELL)),shellcheck --external-sources --source-path=SCRIPTDIR $(LINT_SHELL))

$(addprefix lint/,$(LINT_ANALYSED)): lint/%:
	$(Q)$(if $(filter tests/%,$*),,$(if $(filter %.cc,$*),$(CXX),$(CC)) $(call lint_options,$*) \
		-Werror -fsyntax-only $*)
	$(Q)report=$$(clang-tidy --quiet $* -- $(call lint_options,$*) -w 2>&1) || { echo "$$report"; exit 1; }
