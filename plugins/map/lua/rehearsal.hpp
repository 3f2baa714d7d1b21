// Lua's patterns backtrack, in C, where nothing can stop them. A rehearsal takes the same steps and
// watches the clock, so a search that survives it is safe to give to Lua. One thread.
#pragma once

#include <string_view>
#include <vector>

#include "budget.hpp"

namespace gale::lua {

class Rehearsal {
 public:
  /// The pattern comes without its anchor.
  Rehearsal(std::string_view text, std::string_view pattern, Budget& budget)
      : text_(text), pattern_(pattern), budget_(budget) {}

  /// False where even the worst case is short.
  [[nodiscard]] bool is_needed() const;
  /// Looks for up to `most` matches, and returns how many there were. It ends early at a fault in the
  /// pattern, which is Lua's to report. Throws Reject when the time is up.
  std::int64_t run(std::size_t from, bool is_anchored, std::int64_t most);

 private:
  struct Capture {
    std::size_t begin;  // `none` for (), which captures a position
    std::size_t end;    // `none` while it is open
  };
  struct BadPattern {};
  static constexpr std::size_t none = std::string_view::npos;

  // `at` is a place in the text and `item` one in the pattern. Most return where the text matched to, or
  // `none`.
  std::size_t match(std::size_t at, std::size_t item, int depth);
  std::size_t match_bracket(std::size_t at, std::size_t item, int depth);
  std::size_t match_repeat(std::size_t at, std::size_t item, std::size_t end, int depth);
  std::size_t match_special(std::size_t at, std::size_t& item);
  std::size_t match_balanced(std::size_t at, char opener, char closer);
  [[nodiscard]] bool is_special(std::size_t item) const;
  [[nodiscard]] std::size_t end_of(std::size_t item) const;
  bool accepts_at(std::size_t at, std::size_t item, std::size_t end);
  [[nodiscard]] bool accepts(unsigned char c, std::size_t item, std::size_t end) const;
  [[nodiscard]] char mark(std::size_t item) const { return item < pattern_.size() ? pattern_[item] : '\0'; }
  void spend(std::size_t steps);

  std::string_view text_;
  std::string_view pattern_;
  Budget& budget_;
  std::vector<Capture> captures_;
  std::size_t steps_ = 0;
};

}  // namespace gale::lua
