# The demangler, which has no pkg-config file.
LIBS += -liberty
