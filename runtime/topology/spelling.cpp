#include "topology/spelling.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/str_join.h>
#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <vector>

#include "base/secrets.hpp"

namespace gale::topology {
namespace {

constexpr std::size_t longest_shown = 100;
constexpr std::size_t most_listed = 24;

std::string folded(std::string_view word) {
  std::string text(word);
  for (char& c : text) c = c == '-' || c == '_' ? '.' : absl::ascii_tolower(c);
  return text;
}

/// Insertions, deletions, replacements and swaps of neighbours; gives up once it is past `most`.
std::size_t edit_distance(std::string_view a, std::string_view b, std::size_t most) {
  // Ids often share a long start, which would otherwise put off giving up.
  const std::size_t shared = std::ranges::mismatch(a, b).in1 - a.begin();
  a.remove_prefix(shared);
  b.remove_prefix(shared);
  std::vector<std::size_t> older(b.size() + 1);
  std::vector<std::size_t> old(b.size() + 1);
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (std::size_t i = 1; i <= a.size() && std::ranges::min(row) <= most; ++i) {
    older.swap(old);
    old.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({old[j] + 1, row[j - 1] + 1, old[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      const bool swapped = i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1];
      if (swapped) row[j] = std::min(row[j], older[j - 2] + 1);
    }
  }
  return row.back();
}

std::string masked(std::string_view text) { return mask_secrets(show_secret_references(text).text()); }

}  // namespace

std::optional<std::string> nearest(std::string_view word, const Names& candidates, std::size_t most) {
  if (word.size() > longest_shown) return std::nullopt;
  const std::string wanted = folded(word);
  std::size_t too_far = std::min(most, (word.size() + 1) / 3) + 1;
  std::optional<std::string> best;
  for (const std::string& candidate : candidates) {
    if (std::max(candidate.size(), word.size()) - std::min(candidate.size(), word.size()) >= too_far)
      continue;
    const std::size_t distance = edit_distance(wanted, folded(candidate), too_far - 1);
    if (distance < too_far) {
      too_far = distance;
      best = candidate;
    }
  }
  return best;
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
