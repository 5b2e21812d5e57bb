# The library that gimlet seeds and gimlet ci preload into a project's tests.
SPY := $(BUILD)/lib/gimlet/libgimlet-spy.so
all: $(SPY)

$(SPY): $(call objects,embedded,$(call sources,spy))
	$(call step,LINK)
	$(Q)$(CC) $(CFLAGS) $(LDFLAGS) $(EMBEDDED) -shared -Wl,-z,now $^ -ldl -lrt -o $@
