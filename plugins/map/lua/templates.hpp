// Options with {{ expression }} in their text. All of one bolt's are evaluated in one call. One thread.
#pragma once

#include "program.hpp"

namespace gale::lua {

/// Appends a value, in the way that keeps it data in its place. It may throw Reject.
using Escape = void (*)(std::string& out, Value value);

/// Text and bytes as they are, and anything else as JSON. Null is rejected.
void append_plain(std::string& out, Value value);

struct Template {
  struct Gap {
    std::size_t at = 0;  ///< In `text`.
    std::size_t expression = 0;
    Escape escape = append_plain;
  };

  std::string text;  ///< With the expressions left out.
  std::vector<Gap> gaps;
};

class Templates {
 public:
  /// `label` begins messages about it: "`url`". Throws std::invalid_argument.
  Template parse(const std::string& label, std::string_view text);
  /// After the last `parse`. Throws std::invalid_argument.
  void compile(const Names& fields) { expressions_.emplace(fields, std::nullopt, sources_); }

  /// What `append` fills in from now on, for as long as the row is valid. Both throw Reject.
  void evaluate(Values row) { results_ = *expressions_->evaluate(row); }
  void append(std::string& out, const Template& which) const;

 private:
  std::vector<Source> sources_;
  std::optional<Expressions> expressions_;
  Values results_;
};

}  // namespace gale::lua
