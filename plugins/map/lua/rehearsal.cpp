#include "rehearsal.hpp"

#include <absl/strings/ascii.h>

namespace gale::lua {
namespace {

/// What follows a %.
bool class_accepts(unsigned char c, unsigned char name) {
  const bool wanted = !absl::ascii_isupper(name);
  switch (absl::ascii_tolower(name)) {
    case 'a': return absl::ascii_isalpha(c) == wanted;
    case 'c': return absl::ascii_iscntrl(c) == wanted;
    case 'd': return absl::ascii_isdigit(c) == wanted;
    case 'g': return absl::ascii_isgraph(c) == wanted;
    case 'l': return absl::ascii_islower(c) == wanted;
    case 'p': return absl::ascii_ispunct(c) == wanted;
    case 's': return absl::ascii_isspace(c) == wanted;
    case 'u': return absl::ascii_isupper(c) == wanted;
    case 'w': return absl::ascii_isalnum(c) == wanted;
    case 'x': return absl::ascii_isxdigit(c) == wanted;
    case 'z': return (c == 0) == wanted;
    default: return c == name;
  }
}

bool is_repeat(char mark) { return mark == '*' || mark == '+' || mark == '-' || mark == '?'; }

}  // namespace

// Each start, and each item of varying length, multiplies the worst case by the length of the text.
bool Rehearsal::is_needed() const {
  constexpr double few_steps = 2e7;
  const auto choices = static_cast<double>(text_.size() + 1);
  double steps = choices * static_cast<double>(pattern_.size());
  for (std::size_t i = 0; i < pattern_.size(); ++i) {
    if (is_special(i) || is_repeat(pattern_[i])) steps *= choices;
  }
  return steps > few_steps;
}

std::int64_t Rehearsal::run(std::size_t from, bool is_anchored, std::int64_t most) {
  std::int64_t found = 0;
  try {
    for (std::size_t at = from, last_end = none; at <= text_.size() && found < most;) {
      captures_.clear();
      if (const std::size_t end = match(at, 0, 0); end != none && end != last_end) {
        ++found;
        at = last_end = end;
      } else {
        ++at;
      }
      if (is_anchored) break;
    }
  } catch (const BadPattern&) {
    return found;
  }
  return found;
}

std::size_t Rehearsal::match(std::size_t at, std::size_t item, int depth) {
  constexpr int deeper_than_lua = 1000;
  if (depth > deeper_than_lua) throw BadPattern();
  while (at != none && item < pattern_.size()) {
    const char first = pattern_[item];
    if (first == '(' || first == ')') return match_bracket(at, item, depth + 1);
    if (first == '$' && item + 1 == pattern_.size()) return at == text_.size() ? at : none;
    if (is_special(item)) {
      at = match_special(at, item);
      continue;
    }
    const std::size_t end = end_of(item);
    if (is_repeat(mark(end)) && accepts_at(at, item, end)) return match_repeat(at, item, end, depth + 1);
    if (mark(end) == '+') return none;
    if (is_repeat(mark(end))) {
      item = end + 1;
      continue;
    }
    at = accepts_at(at, item, end) ? at + 1 : none;
    item = end;
  }
  return at;
}

std::size_t Rehearsal::match_bracket(std::size_t at, std::size_t item, int depth) {
  spend(1);
  if (pattern_[item] == '(') {
    captures_.push_back({mark(item + 1) == ')' ? none : at, none});
    const std::size_t end = match(at, item + 1, depth);
    if (end == none) captures_.pop_back();
    return end;
  }
  std::size_t open = captures_.size();
  while (open > 0 && captures_[open - 1].end != none) --open;
  if (open-- == 0) throw BadPattern();
  captures_[open].end = at;
  const std::size_t end = match(at, item + 1, depth);
  if (end == none) captures_[open].end = none;
  return end;
}

std::size_t Rehearsal::match_repeat(std::size_t at, std::size_t item, std::size_t end, int depth) {
  if (pattern_[end] == '-') {
    for (;; ++at) {
      const std::size_t rest = match(at, end + 1, depth);
      if (rest != none || !accepts_at(at, item, end)) return rest;
    }
  }
  const std::size_t shortest = pattern_[end] == '+' ? at + 1 : at;
  const std::size_t longest = pattern_[end] == '?' ? at + 1 : text_.size();
  while (at < longest && accepts_at(at, item, end)) ++at;
  for (;; --at) {
    const std::size_t rest = match(at, end + 1, depth);
    if (rest != none || at == shortest) return rest;
  }
}

/// %bxy, %f[set] and %1.
bool Rehearsal::is_special(std::size_t item) const {
  const char kind = mark(item + 1);
  return pattern_[item] == '%' && (kind == 'b' || kind == 'f' || absl::ascii_isdigit(kind));
}

/// Moves `item` past it.
std::size_t Rehearsal::match_special(std::size_t at, std::size_t& item) {
  const char kind = pattern_[item + 1];
  item += 2;
  if (kind == 'f') {
    if (mark(item) != '[') throw BadPattern();
    const std::size_t end = end_of(item);
    const std::size_t set = std::exchange(item, end);
    spend(end - set);
    const bool was_in = accepts(at > 0 ? text_[at - 1] : '\0', set, end);
    return !was_in && accepts(at < text_.size() ? text_[at] : '\0', set, end) ? at : none;
  }
  if (kind != 'b') {
    const std::size_t number = kind - '1';
    if (number >= captures_.size() || captures_[number].end == none) throw BadPattern();
    if (captures_[number].begin == none) return none;
    const std::size_t size = captures_[number].end - captures_[number].begin;
    spend(1 + (size / 16));
    return text_.substr(at).starts_with(text_.substr(captures_[number].begin, size)) ? at + size : none;
  }
  item += 2;
  if (item > pattern_.size()) throw BadPattern();
  return match_balanced(at, pattern_[item - 2], pattern_[item - 1]);
}

std::size_t Rehearsal::match_balanced(std::size_t at, char opener, char closer) {
  if (!text_.substr(at).starts_with(opener)) return none;
  for (std::size_t open = 1; ++at < text_.size(); spend(1)) {
    if (text_[at] == closer) {
      if (--open == 0) return at + 1;
    } else if (text_[at] == opener) {
      ++open;
    }
  }
  return none;
}

/// Where a character, a class or a set ends.
std::size_t Rehearsal::end_of(std::size_t item) const {
  const auto after = [&](std::size_t place) { return place + (mark(place) == '%' ? 2 : 1); };
  std::size_t end = after(item);
  if (pattern_[item] == '[') {
    end = after(mark(end) == '^' ? end + 1 : end);
    while (end < pattern_.size() && pattern_[end] != ']') end = after(end);
    ++end;
  }
  if (end > pattern_.size()) throw BadPattern();
  return end;
}

bool Rehearsal::accepts_at(std::size_t at, std::size_t item, std::size_t end) {
  spend(end - item);
  return at < text_.size() && accepts(text_[at], item, end);
}

bool Rehearsal::accepts(unsigned char c, std::size_t item, std::size_t end) const {
  const auto byte = [&](std::size_t place) { return static_cast<unsigned char>(pattern_[place]); };
  if (pattern_[item] == '%') return class_accepts(c, byte(item + 1));
  if (pattern_[item] != '[') return pattern_[item] == '.' || byte(item) == c;
  const bool wanted = pattern_[item + 1] != '^';
  for (std::size_t i = item + (wanted ? 1 : 2); i + 1 < end; ++i) {
    const unsigned char low = byte(i);
    if (low == '%') {
      if (class_accepts(c, byte(++i))) return wanted;
      continue;
    }
    if (pattern_[i + 1] == '-' && i + 3 < end) i += 2;
    if (low <= c && c <= byte(i)) return wanted;
  }
  return !wanted;
}

void Rehearsal::spend(std::size_t steps) {
  constexpr std::size_t between_checks = 10000;
  steps_ += steps;
  if (steps_ < between_checks) return;
  steps_ = 0;
  budget_.check_time();
}

}  // namespace gale::lua
