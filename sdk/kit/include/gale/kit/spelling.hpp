// Finds the name that a user meant. Any thread. Whoever includes this links absl::strings.
#pragma once

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <gale/description.hpp>
#include <numeric>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gale::kit {
namespace detail {

inline std::string folded_word(std::string_view word) {
  std::string text(word);
  for (char& c : text) c = c == '-' || c == '_' ? '.' : absl::ascii_tolower(c);
  return text;
}

/// Insertions, deletions, replacements and swaps of neighbours; gives up once it is past `most`.
inline std::size_t edit_distance(std::string_view a, std::string_view b, std::size_t most) {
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

}  // namespace detail

/// The candidate fewest edits away, if that is at most `most` and at most a third of the word.
/// Letter case and the choice among '.', '-' and '_' cost nothing.
inline std::optional<std::string> nearest(std::string_view word, const Names& candidates,
                                          std::size_t most = 3) {
  constexpr std::size_t longest = 100;
  if (word.size() > longest) return std::nullopt;
  const std::string wanted = detail::folded_word(word);
  std::size_t too_far = std::min(most, (word.size() + 1) / 3) + 1;
  std::optional<std::string> best;
  for (const std::string& candidate : candidates) {
    if (std::max(candidate.size(), word.size()) - std::min(candidate.size(), word.size()) >= too_far)
      continue;
    const std::size_t distance = detail::edit_distance(wanted, detail::folded_word(candidate), too_far - 1);
    if (distance < too_far) {
      too_far = distance;
      best = candidate;
    }
  }
  return best;
}

/// "; did you mean 'x'?", else "; `known`: a, b, c".
inline std::string suggestion(std::string_view word, const Names& candidates, const std::string& known) {
  if (const auto meant = nearest(word, candidates)) return "; did you mean '" + *meant + "'?";
  return candidates.empty() ? "" : "; " + known + ": " + absl::StrJoin(candidates, ", ");
}

}  // namespace gale::kit
