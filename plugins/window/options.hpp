// The options of `window`, checked.
#pragma once

#include <optional>

#include "aggregates.hpp"

namespace gale::window {

struct Top {
  std::size_t n = 0;
  std::size_t by = 0;  ///< Among the aggregates.
};

struct Options {
  enum class Kind : std::uint8_t { time, count, session };

  /// Throws if they do not fit together.
  explicit Options(const Context& c);
  static void describe(Description& d);

  [[nodiscard]] Names output_fields() const;
  /// All that its state depends on.
  [[nodiscard]] std::string meaning() const;

  Kind kind = Kind::time;
  std::int64_t size = 0;  ///< Milliseconds or tuples; for sessions, the gap.
  std::int64_t slide = 0;
  Names key;
  Names time;  ///< The field, or none for arrival time.
  std::vector<Aggregate> aggregates;
  std::optional<Top> top;

 private:
  void read_extent(const Context& c);
  void read_top(Value given);
};

}  // namespace gale::window
