# The page's files are built into the program. make check-browser drives it in headless Chromium.
$(call objects,tool,report/write_html.c): $(wildcard report/page/*)

.PHONY: check-browser
check-browser: all
	$(Q)MAKEFLAGS= GIMLET_HOME='$(abspath $(BUILD))' PLAIN_CC='$(CC)' \
		bats --tap --timing --print-output-on-failure tests/browser
