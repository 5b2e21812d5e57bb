# The headers for harnesses, which the wrappers and pkg-config put last on the search path.
all: $(BUILD)/lib/gimlet/include/fuzzer/FuzzedDataProvider.h

$(BUILD)/lib/gimlet/include/%: runtime/include/%
	$(call step,COPY)
	$(Q)cp $< $@
