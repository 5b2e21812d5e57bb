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

# The parts of the runtime that are plain algorithms.
$(BUILD)/obj/libmutate.a: $(call objects,tool,$(call sources,runtime/mutate) $(wildcard runtime/*sweep.c))

$(BUILD)/tests/%: $(BUILD)/obj/tool/tests/unit/%.o $(UNIT_SUPPORT) $(LIBRARY) $(BUILD)/obj/libmutate.a
	$(call step,LINK)
	$(Q)$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBS) -lcmocka -o $@

$(UNIT_RUNS): run/%: %
	$(Q)$<

$(E2E_RUNS): run/%: all
	$(Q)MAKEFLAGS= GIMLET_HOME='$(abspath $(BUILD))' PLAIN_CC='$(CC)' PLAIN_CXX='$(CXX)' \
		bats --tap --timing --print-output-on-failure $*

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
