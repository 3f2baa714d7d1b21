// What windows and joins mean, computed plainly from all the input at once. A row is a map.
#pragma once

#include <gale/data.hpp>

#include "support/gale.hpp"

namespace gale::test {

using Table = std::vector<Data>;

struct Figure {
  std::string function;
  std::string field;  ///< Empty for a plain count.

  [[nodiscard]] std::string name() const { return field.empty() ? function : function + "_" + field; }
};

struct Windowing {
  enum class Kind : std::uint8_t { time, session, count };

  Kind kind = Kind::time;
  std::int64_t size = 0;  ///< For sessions, the gap.
  std::int64_t slide = 0;
  Words key;
  std::string time = "t";  ///< Empty for counts in the order of the input.
  std::vector<Figure> figures;
  std::size_t top = 0;  ///< By the first figure; 0 for all.

  /// The inside of a YAML flow map.
  [[nodiscard]] std::string options() const;
  [[nodiscard]] Table of(Table rows) const;
};

struct Joining {
  struct Outcome {
    Table pairs;
    Table unmatched_left;
    Table unmatched_right;
  };

  Words key;
  std::int64_t within = 0;

  [[nodiscard]] std::string options() const;
  /// Both have their time in `t`.
  [[nodiscard]] Outcome of(const Table& left, const Table& right) const;
};

}  // namespace gale::test
