/* All the assembly that the plugin writes. common/x86/x86_site.h describes the two instructions. */
#ifndef GIMLET_PLUGIN_X86_H
#define GIMLET_PLUGIN_X86_H

#include "gcc-plugin/subject.h"

bool x86_target_supported();

/* Writes the function's counters and map record, and sets the subject's names for them. */
void x86_emit_record(subject &subject);
/* Writes bytes that the linker keeps once, and only if code names them. Returns their symbol. */
std::string x86_emit_data(const char *section_name, const buffer &body);

/* Adds C strings to a section that is not loaded, in which the linker merges equal ones. */
void x86_emit_notes(const char *section_name, const buffer &strings);

gasm *x86_build_counter(const subject &subject, uint32_t counter);
/* Takes one to three operands, each of which fits a register. */
gasm *x86_build_hook(const std::string &record, uint32_t hook, const std::vector<tree> &operands,
                     bool touches_memory = false);
/* Hooks on a local variable, each with a record of its own. `filled` gets the value of `unset`. */
gasm *x86_build_memory_hook(const std::string &description, tree address, tree size);
gasm *x86_build_register_hook(const std::string &description, tree unset, tree filled);

#endif
