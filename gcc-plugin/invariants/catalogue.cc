#include "gcc-plugin/invariants/catalogue.h"

extern "C" {
#include "common/base/text.h"
}

namespace
{

invariants catalogue;
std::multimap<std::string, const mined_function *> functions;

/* Without the folder, so that the file serves another checkout of the same sources. */
std::string key_of(const char *symbol, const char *file)
{
    return std::string(symbol) + '/' + path_base(file);
}

const char *file_of(const subject &subject)
{
    return map_text(&subject.map, subject.record().file);
}

std::string key_of(const subject &subject)
{
    return key_of(map_text(&subject.map, subject.record().symbol), file_of(subject));
}

size_t common_ending(const std::string &left, const std::string &right)
{
    return static_cast<size_t>(
        std::mismatch(left.rbegin(), left.rend(), right.rbegin(), right.rend()).first -
        left.rbegin());
}

const mined_function *best_match(const subject &subject, uint64_t shape)
{
    auto [first, end] = functions.equal_range(key_of(subject));
    const mined_function *best = nullptr;
    size_t longest = 0;

    for (auto at = first; at != end; ++at) {
        size_t length =
            common_ending(invariants_text(&catalogue, at->second->file), file_of(subject));

        if (at->second->shape == shape && (!best || length > longest)) {
            best = at->second;
            longest = length;
        }
    }
    return best;
}

/* The file lists only the values that its invariants need. Returns false if one is not there. */
bool renumber_operands(formula &formula, const mined_block &mined, const watched_block &block)
{
    for (unsigned i = 0; i < formula.operand_count; i++) {
        const mined_value &wanted =
            catalogue.values.items[mined.values.first + formula.operands[i]];
        auto found =
            std::find_if(block.values.begin(), block.values.end(), [&](const watched_value &value) {
                return value.type == wanted.type &&
                       value.label == invariants_text(&catalogue, wanted.name);
            });

        if (found == block.values.end())
            return false;
        formula.operands[i] = static_cast<uint8_t>(found - block.values.begin());
    }
    return true;
}

bool plan_function(const mined_function &function, const watch_list &watch_list,
                   std::vector<planned_checks> &plans)
{
    range_each(i, function.blocks) {
        const mined_block &mined = catalogue.blocks.items[i];
        planned_checks plan = {mined.ordinal, mined.inputs, {}};

        if (mined.ordinal >= watch_list.blocks.size())
            return false;
        range_each(j, mined.invariants) {
            plan.invariants.push_back(catalogue.all.items[j]);
            if (!renumber_operands(plan.invariants.back().formula, mined,
                                   watch_list.blocks[mined.ordinal]))
                return false;
        }
        if (!plan.invariants.empty())
            plans.push_back(plan);
    }
    return true;
}

/* Not through warning(), which -Werror would make fatal and -w would hide. */
void warn_of_change(const subject &subject)
{
    char *file = text_printable(file_of(subject));
    char *name = text_printable(map_text(&subject.map, subject.record().name));

    fnotice(stderr,
            "%s:%u: warning: gimlet: %s has changed since it was mined, so its invariants are "
            "dropped; run gimlet invariants mine again\n",
            file, subject.record().first_line, name);
    free(file);
    free(name);
}

} // namespace

void catalogue_load(const char *path)
{
    struct error problem;

    if (invariants_load(&catalogue, path, &problem) < 0) {
        char *message = text_printable(problem.message);

        error_at(UNKNOWN_LOCATION, "gimlet: %s", message);
        free(message);
        return;
    }
    array_each(function, &catalogue.functions)
        functions.emplace(key_of(invariants_text(&catalogue, function->symbol),
                                 invariants_text(&catalogue, function->file)),
                          function);
}

bool catalogue_names(const subject &subject)
{
    return functions.count(key_of(subject));
}

std::vector<planned_checks> catalogue_find(const subject &subject, const watch_list &watch_list)
{
    const mined_function *function = best_match(subject, watch_list.shape);
    std::vector<planned_checks> plans;

    if (function && plan_function(*function, watch_list, plans))
        return plans;
    warn_of_change(subject);
    return {};
}
