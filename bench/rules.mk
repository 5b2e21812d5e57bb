# make bench runs every suite; SUITES='speed coverage' chooses some. docs/benchmarks.md has the rest.
SUITES ?= $(basename $(notdir $(wildcard bench/suites/*.sh)))

.PHONY: bench bench-quick figures
bench: all $(BUILD)/bench/meter $(BUILD)/bench/sync $(BUILD)/bench/same_edges
	$(Q)set -e; for suite in $(SUITES); do GIMLET_HOME='$(abspath $(BUILD))' bench/suites/$$suite.sh; done
	$(Q)$(MAKE) --no-print-directory figures

bench-quick: all $(BUILD)/bench/meter
	$(Q)GIMLET_HOME='$(abspath $(BUILD))' bench/quick

figures:
	$(Q)bench/page >docs/benchmarks.md

$(BUILD)/bench/meter: $(call objects,tool,bench/meter.c)
	$(call step,LINK)
	$(Q)$(CC) $(CFLAGS) $(LDFLAGS) $^ -o $@

$(BUILD)/bench/sync: $(call objects,tool,bench/sync.c) $(LIBRARY)
	$(call step,LINK)
	$(Q)$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBS) -o $@

$(BUILD)/bench/same_edges: $(call objects,tool,bench/same_edges.c) $(LIBRARY)
	$(call step,LINK)
	$(Q)$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBS) -o $@
