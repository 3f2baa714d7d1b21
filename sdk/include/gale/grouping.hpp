// Custom groupings. Derive from gale::Grouping and define
//
//   void choose(const gale::Tuple& tuple, std::vector<std::uint32_t>& chosen);
//
// which appends the ranks, from 0 to Context::task_count() - 1, of the tasks that get the tuple.
// The context is the receiving bolt's, with this subscription as its only input. Each sending
// executor has its own instance. An exception makes the emit fail.
#pragma once

#include <cstdint>
#include <gale/detail/adapter.hpp>
#include <gale/tuple.hpp>
#include <vector>

namespace gale {

class Grouping : public Component {};

namespace detail {

template <class T>
class GroupingInstance {
 public:
  GroupingInstance(gale_host* host, const Context& context) : host_(host), grouping_(construct<T>(context)) {}

  static Description presumptions() { return {}; }

  gale_status choose(const gale_batch& row, const std::uint32_t*& chosen, std::uint32_t& count) {
    return guarded(host_, [&] {
      chosen_.clear();
      grouping_.choose(Tuple(host_, row, 0), chosen_);
      chosen = chosen_.data();
      count = static_cast<std::uint32_t>(chosen_.size());
      return GALE_OK;
    });
  }

 private:
  gale_host* host_;
  std::vector<std::uint32_t> chosen_;
  T grouping_;
};

}  // namespace detail

/// The entry for GALE_PLUGIN that offers T as the grouping `name`.
template <std::derived_from<Grouping> T>
gale_component grouping(const char* name) {
  using Instance = detail::GroupingInstance<T>;
  gale_component entry = detail::component<T, Instance>(name, GALE_GROUPING);
  entry.choose = [](void* self, const gale_batch* row, const std::uint32_t** chosen, std::uint32_t* count) {
    return static_cast<Instance*>(self)->choose(*row, *chosen, *count);
  };
  return entry;
}

}  // namespace gale
