#include "topology/spelling.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/str_join.h>
#include <fmt/core.h>

#include <gale/kit/spelling.hpp>

#include "base/secrets.hpp"

namespace gale::topology {
namespace {

constexpr std::size_t longest_shown = 100;
constexpr std::size_t most_listed = 24;

std::string masked(std::string_view text) { return mask_secrets(show_secret_references(text).text()); }

}  // namespace

std::optional<std::string> nearest(std::string_view word, const Names& candidates, std::size_t most) {
  return kit::nearest(word, candidates, most);
}

std::string suggestion(std::string_view word, const Names& candidates, std::string_view known) {
  if (const auto meant = nearest(word, candidates)) return fmt::format("; did you mean {}?", quote(*meant));
  return fmt::format("; {}: {}", known, listed(candidates));
}

std::string listed(const Names& names) {
  if (names.empty()) return "none";
  if (names.size() <= most_listed) return absl::StrJoin(names, ", ");
  return fmt::format("{} and {} more", absl::StrJoin(names.begin(), names.begin() + most_listed, ", "),
                     names.size() - most_listed);
}

std::string quote(std::string_view text) {
  const std::string shown = masked(text);
  if (shown.size() <= longest_shown) return "'" + shown + "'";
  std::size_t end = longest_shown;
  while (end > 0 && (shown[end] & 0xC0) == 0x80) --end;  // Not within a character.
  return "'" + shown.substr(0, end) + "...'";
}

std::string presentable(std::string_view text) {
  std::string shown;
  for (const char c : masked(text))
    shown += absl::ascii_iscntrl(c) ? absl::CHexEscape({&c, 1}) : std::string{c};
  return shown;
}

}  // namespace gale::topology
