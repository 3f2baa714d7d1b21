// Which of a join's two inputs is the left and which the right, and what each adds to a pair.
#pragma once

#include <array>
#include <gale/context.hpp>

namespace gale::join {

struct Side {
  std::string name;  ///< "left" or "right"
  std::uint32_t input = 0;
  Names fields;
  std::vector<std::uint32_t> beside_key;  ///< The places of the fields that are not in the key.
};

using Sides = std::array<Side, 2>;

/// Throws unless the bolt's inputs are the two that its options name.
Sides sides_of(const Context& c);

/// The key's fields, and then the others with `left_` or `right_` before their names.
Names pair_fields(const Context& c, const Sides& sides);

/// The time field of each input, or none for arrival time.
Names time_fields(const Context& c, const Sides& sides);

}  // namespace gale::join
