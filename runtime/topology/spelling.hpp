// Finds the name that a user meant. Any thread.
#pragma once

#include <gale/description.hpp>
#include <optional>
#include <string>
#include <string_view>

namespace gale::topology {

/// See kit::nearest.
std::optional<std::string> nearest(std::string_view word, const Names& candidates, std::size_t most = 3);

/// The end of a message about an unknown word: "; did you mean 'x'?", else "; `known`: a, b, c".
std::string suggestion(std::string_view word, const Names& candidates, std::string_view known);

/// "a, b, c", cut short if there are many; "none" if there are none.
std::string listed(const Names& names);

/// A user's text as a message shows it: in quotes, with secrets masked, and cut short if it is long.
std::string quote(std::string_view text);

/// One line that cannot steer a terminal, with URL passwords masked and secret references spelt out.
std::string presentable(std::string_view text);

}  // namespace gale::topology
