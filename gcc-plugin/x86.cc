#include "gcc-plugin/x86.h"

#include "common/formats/check_protocol.h"

namespace
{

/*
 * Once per executable or shared library: page-aligned bounds around the counters, so that the
 * runtime can map shared memory over them, and a constructor that reports the bounds. Linkers place
 * unknown sections in the order in which they first meet them, which puts the guard right after the
 * counters. The reference to the runtime is weak, so that a library loads in any program. A page
 * boundary also follows the map, so that a slightly longer map moves nothing else.
 */
const char module_assembly[] =
    ".ifndef __gimlet_module\n"
    ".pushsection " COUNTER_SECTION ",\"awG\",@nobits,__gimlet_module,comdat\n"
    ".balign 4096\n"
    ".zero 1\n"
    ".popsection\n"
    ".pushsection gimlet_guard,\"awG\",@nobits,__gimlet_module,comdat\n"
    ".balign 4096\n"
    ".Lgimlet_guard: .zero 1\n"
    ".popsection\n"
    ".pushsection " MAP_SECTION ",\"aG\",@progbits,__gimlet_module,comdat\n"
    ".zero 1\n"
    ".popsection\n"
    ".pushsection gimlet_map_end,\"aG\",@progbits,__gimlet_module,comdat\n"
    ".balign 4096\n"
    ".zero 1\n"
    ".popsection\n"
    ".pushsection .text.__gimlet_module,\"axG\",@progbits,__gimlet_module,comdat\n"
    ".weak __gimlet_module, __gimlet_register\n"
    ".hidden __gimlet_module, __start_" COUNTER_SECTION ", __stop_" COUNTER_SECTION "\n"
    ".type __gimlet_module,@function\n"
    "__gimlet_module:\n"
    "endbr64\n"
    "movq __gimlet_register@GOTPCREL(%rip),%rax\n"
    "testq %rax,%rax\n"
    "jz .Lgimlet_alone\n"
    "leaq __start_" COUNTER_SECTION "(%rip),%rdi\n"
    "leaq __stop_" COUNTER_SECTION "(%rip),%rsi\n"
    "leaq .Lgimlet_guard(%rip),%rdx\n"
    "jmp *%rax\n"
    ".Lgimlet_alone: ret\n"
    ".size __gimlet_module,.-__gimlet_module\n"
    ".popsection\n"
    ".pushsection .init_array.00101,\"awG\",@init_array,__gimlet_module,comdat\n"
    ".balign 8\n"
    ".quad __gimlet_module\n"
    ".popsection\n"
    ".endif\n";

/* As top-level asm, the text survives LTO, which may then see it more than once. */
void emit_toplevel(const std::string &text)
{
    symtab->finalize_toplevel_asm(build_string(static_cast<unsigned>(text.size()), text.c_str()));
}

void emit_module_once()
{
    static bool emitted;

    if (emitted)
        return;
    emitted = true;
    if (ix86_asm_dialect == ASM_INTEL)
        emit_toplevel(std::string(".att_syntax\n") + module_assembly + ".intel_syntax noprefix\n");
    else
        emit_toplevel(module_assembly);
}

/* The body holds the user's file names and literals, so all but harmless bytes are escaped. */
std::string quoted(const buffer &body)
{
    std::string text = ".ascii \"";

    for (size_t i = 0; i < body.size; i++) {
        uint8_t byte = body.data[i];

        if (ISALNUM(byte) || byte == '_' || byte == '.') {
            text += static_cast<char>(byte);
            continue;
        }
        text += '\\';
        for (int shift = 6; shift >= 0; shift -= 3)
            text += static_cast<char>('0' + (byte >> shift & 7));
    }
    return text + "\"\n";
}

std::string section_with_symbol(const char *section_and_flags, const std::string &group,
                                const std::string &symbol)
{
    return std::string(".pushsection ") + section_and_flags + "," + group + ",comdat\n.weak " +
           symbol + "\n.hidden " + symbol + "\n" + symbol + ":\n";
}

/* "inline" makes the inliner count it as one instruction. With no "memory" clobber, the optimiser
   and ASan leave the code around it alone. */
gasm *build_asm(const std::string &text, vec<tree, va_gc> *inputs,
                vec<tree, va_gc> *outputs = nullptr, vec<tree, va_gc> *clobbers = nullptr)
{
    gasm *statement = gimple_build_asm_vec(text.c_str(), inputs, outputs, clobbers, nullptr);

    gimple_asm_set_volatile(statement, true);
    gimple_asm_set_inline(statement, true);
    return statement;
}

/* The assembler takes a difference of symbols as a displacement only in AT&T syntax. */
std::string no_op(const std::string &prefix, const std::string &displacement,
                  const std::string &base, const std::string &index)
{
    return "{|.att_syntax\n\t}" + prefix + "nopq " + displacement + "({|%%}" + base + ",{|%%}" +
           index + "){|\n\t.intel_syntax noprefix}";
}

vec<tree, va_gc> *constrained(const char *constraint, const std::vector<tree> &values)
{
    vec<tree, va_gc> *operands = nullptr;

    for (tree value : values) {
        tree text = build_string(static_cast<unsigned>(strlen(constraint) + 1), constraint);

        vec_safe_push(operands, build_tree_list(build_tree_list(NULL_TREE, text), value));
    }
    return operands;
}

/* It is too late for top-level asm, so the record comes with the hook. */
std::string local_hook(local_kind kind, const std::string &description, const char *second)
{
    buffer body = {};

    buffer_append_byte(&body, kind);
    buffer_append(&body, description.c_str(), description.size() + 1);

    std::string record = quoted(body);

    buffer_free(&body);
    return ".pushsection " LOCAL_SECTION ",\"a\",@progbits\n.Lgimlet_local%=: " + record +
           ".popsection\n\t" + no_op("", ".Lgimlet_local%=-.", "%q0", second);
}

} // namespace

bool x86_target_supported()
{
    return TARGET_LP64;
}

/*
 * A function's counters and record form a COMDAT group named by the record's hash. So copies of an
 * inline function share them, and the linker drops the record along with the code.
 */
void x86_emit_record(subject &subject)
{
    buffer body = {};
    char hash[HASH_NAME_SIZE];

    emit_module_once();
    map_write(&subject.map, &body);
    hash_name(body.data, body.size, hash);
    hash[20] = '\0';

    const std::string &counters = subject.counter_symbol = std::string("__gimlet_c") + hash;
    const std::string &record = subject.record_symbol = std::string("__gimlet_m") + hash;

    emit_toplevel(".ifndef " + record + "\n" +
                  section_with_symbol(COUNTER_SECTION ",\"awG\",@nobits", counters, counters) +
                  ".zero " + std::to_string(MAX(subject.record().counters.count, 1U)) +
                  "\n.popsection\n" +
                  section_with_symbol(MAP_SECTION ",\"aG\",@progbits", counters, record) +
                  ".byte " + std::to_string(MAP_MAGIC) + "," + std::to_string(MAP_VERSION) +
                  "\n.long " + std::to_string(body.size) + "\n.long " + counters + "-.\n" +
                  quoted(body) + ".popsection\n.endif\n");
    buffer_free(&body);
}

std::string x86_emit_data(const char *section_name, const buffer &body)
{
    char hash[HASH_NAME_SIZE];

    hash_name(body.data, body.size, hash);

    std::string symbol = std::string("__gimlet_d") + hash;

    emit_toplevel(".ifndef " + symbol + "\n" +
                  section_with_symbol((std::string(section_name) + ",\"aG\",@progbits").c_str(),
                                      symbol, symbol) +
                  quoted(body) + ".popsection\n.endif\n");
    return symbol;
}

void x86_emit_notes(const char *section_name, const buffer &strings)
{
    emit_toplevel(std::string(".pushsection ") + section_name + ",\"MS\",@progbits,1\n" +
                  quoted(strings) + ".popsection\n");
}

gasm *x86_build_counter(const subject &subject, uint32_t counter)
{
    std::string address = subject.counter_symbol + "+" + std::to_string(counter);

    return build_asm("{incb " + address + "(%%rip)|inc BYTE PTR " + address + "[rip]}", nullptr);
}

static vec<tree, va_gc> *memory_clobber()
{
    vec<tree, va_gc> *clobbers = nullptr;

    vec_safe_push(clobbers, build_tree_list(NULL_TREE, build_string(sizeof "memory", "memory")));
    return clobbers;
}

gasm *x86_build_hook(const std::string &record, uint32_t hook, const std::vector<tree> &operands,
                     bool touches_memory)
{
    std::string text = no_op("", record + "+" + std::to_string(hook) + "-.", "%q0",
                             operands.size() > 1 ? "%q1" : "%q0");

    if (operands.size() > 2)
        text += "\n\t" + no_op("%{disp32%} ", "1", "%q2", "%q2");
    /* "l" is any register that can be an index, which the stack pointer cannot. */
    return build_asm(text, constrained("l", operands), nullptr,
                     touches_memory ? memory_clobber() : nullptr);
}

/* The clobber keeps the variable's first store from moving ahead of its fill. */
gasm *x86_build_memory_hook(const std::string &description, tree address, tree size)
{
    return build_asm(local_hook(LOCAL_IN_MEMORY, description, "%q1"),
                     constrained("l", {address, size}), nullptr, memory_clobber());
}

gasm *x86_build_register_hook(const std::string &description, tree unset, tree filled)
{
    gasm *hook = build_asm(local_hook(LOCAL_IN_REGISTER, description, "%q0"),
                           constrained("0", {unset}), constrained("=l", {filled}));

    SSA_NAME_DEF_STMT(filled) = hook;
    return hook;
}
