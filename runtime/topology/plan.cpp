#include "topology/plan.hpp"

#include <array>

namespace gale::topology {

std::string_view name_of(Guarantee guarantee) {
  return guarantee == Guarantee::at_most_once ? "at-most-once" : "at-least-once";
}

std::string_view name_of(GroupingType grouping) {
  static constexpr std::array names{"shuffle", "none",   "local_or_shuffle", "fields", "partial_key",
                                    "all",     "global", "direct",           "custom"};
  return names.at(static_cast<std::size_t>(grouping));
}

Names key_of(const Plan& plan, const Edge& edge) {
  Names key;
  for (const std::uint32_t position : edge.key) key.push_back(stream_of(plan, edge).fields[position]);
  return key;
}

}  // namespace gale::topology
