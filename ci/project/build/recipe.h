/* The ways in which a tree might be built, from the files of the build systems that it has. */
#ifndef GIMLET_CI_PROJECT_BUILD_RECIPE_H
#define GIMLET_CI_PROJECT_BUILD_RECIPE_H

#include "ci/project/tree/tree.h"

/* Where CMake and Meson build, in the copy of the tree. */
#define BUILD_FOLDER "gimlet-build"

enum build_system {
    SYSTEM_GIVEN, /* the user's command */
    SYSTEM_DEBIAN,
    SYSTEM_CMAKE,
    SYSTEM_MESON,
    SYSTEM_AUTOTOOLS,
    SYSTEM_MAKE,
    SYSTEM_NONE, /* only harnesses can be built, from the sources that they need */
};

/* Both commands run at the root. */
struct recipe {
    enum build_system system;
    char *configure; /* run once in a fresh copy; may be empty */
    char *make;      /* for CMake and Meson, targets may follow */
};

typedef ARRAY(struct recipe) recipe_array;

/* Appends at least one, likeliest first. A `given` command is the only one, and keeps its system if
 * it is the text of one of the others. */
void recipes_find(const struct tree *tree, const char *given, bool is_package,
                  recipe_array *recipes);
/* `recipe`, or the one that makes the tree's configure script again if the edits have outdated it.
 */
const struct recipe *recipe_for_edits(const recipe_array *recipes, const struct recipe *recipe,
                                      const string_array *edited);
void recipes_free(recipe_array *recipes);

const char *recipe_name(const struct recipe *recipe);
/* As one command that can be run again. The caller frees it. */
char *recipe_text(const struct recipe *recipe);
/* Whether it can be trusted to recompile what includes a changed header. */
bool recipe_tracks_headers(const struct recipe *recipe);

/*
 * Appends to a command the configured targets that compile any of `sources`, and, if asked, the
 * products: the libraries and programs that are no tests or examples. Returns how many products
 * there are. Only CMake and Meson list their targets.
 */
uint32_t recipe_add_targets(const struct recipe *recipe, const char *root,
                            const string_array *sources, bool with_products,
                            struct buffer *command);

/* lean.c */
/* Appends the options of CMake or Meson that leave out tests, examples and documentation. */
void lean_options_find(const struct tree *tree, enum build_system system, string_array *options);

#endif
