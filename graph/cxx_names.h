/* C++ names that people can read. A C name stays as it is. The caller frees each result. */
#ifndef GIMLET_GRAPH_CXX_NAMES_H
#define GIMLET_GRAPH_CXX_NAMES_H

/*
 * Drops the standard library's inline namespaces and ABI tags, calls std::string by that name, and
 * writes "<...>" for template arguments that are long. It is for showing, not for identity.
 */
char *cxx_name_shorten(const char *name);

/* Demangles a symbol, without parameters; then shortens it. */
char *cxx_name_of_symbol(const char *symbol);

#endif
