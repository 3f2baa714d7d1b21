// What the helper functions keep between calls. It only saves work: no result depends on it. One thread.
#pragma once

#include <gale/kit/json.hpp>
#include <gale/kit/times.hpp>
#include <map>
#include <memory>

namespace re2 {
class RE2;
}

namespace gale::lua {

struct Caches {
  template <class T>
  using ByText = std::map<std::string, T, std::less<>>;

  kit::JsonReader json;
  ByText<kit::TimeParser> time_parsers;
  ByText<std::shared_ptr<const re2::RE2>> regexes;
  std::string text;
};

/// As string_view::find, in linear time. `from` is within the text or at its end.
std::size_t find_text(std::string_view text, std::string_view wanted, std::size_t from);

}  // namespace gale::lua
