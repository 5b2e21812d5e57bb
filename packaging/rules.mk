# make install, install-plugin and uninstall, with PREFIX and DESTDIR. docs/installing.md has more.
PREFIX ?= /usr/local

MANUAL := $(BUILD)/share/man/man1/gimlet.1
COMPLETION := $(BUILD)/share/bash-completion/completions/gimlet
all: $(MANUAL) $(COMPLETION)

$(MANUAL): packaging/manual packaging/gimlet.1.in $(BUILD)/bin/gimlet
	$(call step,GEN)
	$(Q)packaging/manual $(BUILD)/bin/gimlet <packaging/gimlet.1.in >$@

$(COMPLETION): packaging/completion.bash
	$(call step,COPY)
	$(Q)cp $< $@

# Quoted for the shell, since either part may hold spaces.
DESTINATION = '$(subst ','\'',$(DESTDIR)$(PREFIX))'

.PHONY: install install-plugin uninstall
install: all
	$(Q)packaging/install all $(DESTINATION) $(BUILD) $(GCC_MAJOR)

install-plugin: $(PLUGIN) $(BUILD)/bin/gimlet-cc $(BUILD)/bin/gimlet-c++ $(PKG_CONFIG_FILE)
	$(Q)packaging/install plugin $(DESTINATION) $(BUILD) $(GCC_MAJOR)

uninstall:
	$(Q)packaging/install remove $(DESTINATION)

# gimlet doctor also builds a program without the plugin.
$(call objects,tool,cli/gimlet/doctor.c): C_OPTIONS += -DCOMPILER='"$(lastword $(CC))"'
