# The classifier joins the tools' library, and without train/ the plugin's. make models retrains.
PACKAGES += libpcre2-8 libmd
LIBS += $(shell $(PKG_CONFIG) --libs libpcre2-8 libmd) -lsvm -pthread

$(LIBRARY): $(call objects,tool,$(call sources,classifier))
$(BUILD)/obj/libcommon.a: $(call objects,embedded,$(wildcard classifier/*.c))

# Fused multiplication would make a classification, and so an object, depend on the flags.
$(call objects,tool,classifier/lstm.c) $(call objects,embedded,classifier/lstm.c): \
	C_OPTIONS += -ffp-contract=off

CLASSIFIER_DATA := $(addprefix $(BUILD)/share/gimlet/,$(notdir $(wildcard classifier/data/*)))
all: $(CLASSIFIER_DATA)

$(CLASSIFIER_DATA): $(BUILD)/share/gimlet/%: classifier/data/%
	$(call step,COPY)
	$(Q)cp $< $@

.PHONY: models
models: all
	$(Q)classifier/retrain '$(abspath $(BUILD))/bin/gimlet' '$(abspath $(BUILD))/training'
