// The options of `map`. What reads them throws std::invalid_argument if they do not fit.
#pragma once

#include <gale/context.hpp>

#include "lua/program.hpp"

namespace gale::map {

void declare_options(Description& description);
/// That those of expressions and those of scripts are not mixed.
void check_options(const Context& context);

lua::Limits limits_of(const Context& context);
std::vector<lua::Source> assignments_of(const Context& context);
/// The input's fields and then the new ones, or those of `keep`.
Names output_fields(const Context& context, Names input, std::span<const lua::Source> assignments);

/// Where a field is. It is appended if it is new.
std::size_t place_of(const std::string& field, Names& fields);

}  // namespace gale::map
