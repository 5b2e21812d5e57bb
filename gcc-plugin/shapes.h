/* From GCC's types to the shapes of common/formats/crossing.h. */
#ifndef GIMLET_PLUGIN_SHAPES_H
#define GIMLET_PLUGIN_SHAPES_H

#include "gcc-plugin/gcc.h"

#include "common/formats/crossing.h"

/* A pointer's target, an array's item, or null for any other type. */
tree item_type(tree type);
/* One of the kinds of char. */
bool is_byte(tree type);
/* Whether an integer of this name probably says how long its neighbour is. */
bool names_a_length(tree declaration);

/* The shapes of one crossing. Those that return a shape return SHAPE_KINDS for what has none. */
class shape_table
{
  public:
    /* `label` is the root's, and that of all that has no name of its own. */
    explicit shape_table(const std::string &label);

    shape of_value(tree type);
    /* `count` items of a type, where a pointer points. */
    shape of_target(tree type, uint64_t count = 1);
    /* A pointer at offset 0, with a length at `length`. */
    shape of_span(tree pointer_type, tree length_type, uint32_t length);

    /* Writes the record, and returns its symbol. */
    std::string emit(shape root, crossing_role role, uint64_t system_callee);

  private:
    shape blank(shape_kind kind, tree item = NULL_TREE) const;
    shape of_pointer(tree type);
    shape of_array(tree item, uint64_t count);
    shape of_standard_class(tree type);
    shape of_field(tree field, tree length);
    shape with_parts(shape whole, tree item);
    uint32_t parts_of(tree type);
    uint32_t fields_of(tree type);
    uint32_t add_label(const std::string &text);

    std::vector<shape> shapes;
    std::string labels;
    std::string path;   /* of the field that is being described, as "node.value.text" */
    uint32_t label = 0; /* of the same */
    std::map<tree, uint32_t> structures;
};

#endif
