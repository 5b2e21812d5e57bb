/* The plugin's entry point, and the pass that runs its steps in order. */
#include "gcc-plugin/gcc.h"

#include <plugin-version.h>

#include "gcc-plugin/counters.h"
#include "gcc-plugin/crossings.h"
#include "gcc-plugin/dependencies.h"
#include "gcc-plugin/describe.h"
#include "gcc-plugin/error_marks.h"
#include "gcc-plugin/error_sources.h"
#include "gcc-plugin/hooks.h"
#include "gcc-plugin/invariants/plan.h"
#include "gcc-plugin/locals.h"
#include "gcc-plugin/manifest.h"
#include "gcc-plugin/options.h"
#include "gcc-plugin/patch.h"
#include "gcc-plugin/version.h"
#include "gcc-plugin/x86.h"

__attribute__((visibility("default"))) int plugin_is_GPL_compatible;

namespace
{

const pass_data pass_description = {
    GIMPLE_PASS, "gimlet", OPTGROUP_NONE, TV_NONE, PROP_ssa | PROP_cfg, 0, 0, 0, 0,
};

class gimlet_pass : public gimple_opt_pass
{
  public:
    explicit gimlet_pass(gcc::context *context) : gimple_opt_pass(pass_description, context)
    {
    }

    /* Functions that appear after the unit's assembly is written, such as ASan's constructors,
       would refer to counters that nothing defines. */
    bool gate(function *fn) override
    {
        return !in_lto_p && symtab->state < EXPANSION && !seen_error() && !opted_out(fn->decl);
    }

    unsigned int execute(function *fn) override
    {
        subject subject(fn);

        give_branches_own_blocks(fn);
        describe_function(subject);
        mark_patched_blocks(subject);
        mark_error_blocks(subject);
        plan_counters(subject);
        plan_hooks(subject);

        invariant_plan invariants = plan_invariants(subject);

        x86_emit_record(subject);
        insert_counters(subject);
        insert_hooks(subject);
        insert_invariants(subject, invariants);
        insert_crossings(subject);
        return 0;
    }
};

void check_target(void *, void *)
{
    if (!x86_target_supported())
        error("gimlet: only 64-bit x86 code can be instrumented");
}

} // namespace

__attribute__((visibility("default"))) int plugin_init(plugin_name_args *plugin_info,
                                                       plugin_gcc_version *version)
{
    static struct plugin_info information = {GIMLET_VERSION, options_help};

    if (!version_matches(*plugin_info, *version, gcc_version) || !options_parse(*plugin_info))
        return 1;

    /* Right after "ssa" every source line still has its statements: optimisation merges most error
       exits. It is also before LTO streams the function out. */
    register_pass_info pass = {new gimlet_pass(g), "ssa", 1, PASS_POS_INSERT_AFTER};

    register_callback(plugin_info->base_name, PLUGIN_INFO, nullptr, &information);
    register_callback(plugin_info->base_name, PLUGIN_START_UNIT, check_target, nullptr);
    register_callback(plugin_info->base_name, PLUGIN_START_UNIT, start_invariants, nullptr);
    register_callback(plugin_info->base_name, PLUGIN_PASS_MANAGER_SETUP, nullptr, &pass);
    locals_register(*plugin_info);
    error_sources_register(*plugin_info);
    dependencies_register(*plugin_info);
    manifest_register(*plugin_info);
    return 0;
}
