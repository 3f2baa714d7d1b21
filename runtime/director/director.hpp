// Keeps one topology's directive in the store in line with what is wanted and what is seen. `gale run` has
// one. On a cluster it is with the supervisor of the first worker, so that recoveries and commits need no
// Nimbus. Every write is conditional, so one that has been replaced changes nothing. One thread.
#pragma once

#include <optional>
#include <string>

#include "control/directive.hpp"
#include "control/observation.hpp"
#include "coordination/store.hpp"
#include "topology/layout.hpp"

namespace gale::director {

class Director {
 public:
  Director(coordination::Store& store, std::string name) : store_(store), name_(std::move(name)) {}

  /// Nothing if no topology of this name has run.
  const std::optional<control::Directive>& current();

  /// Replaces the directive. Incarnations go on from those of earlier runs of the name.
  void begin(const control::Start& start);
  /// The same, unless that generation or a later one has begun.
  void catch_up(const control::Start& start);
  /// Returns lines for the log. It does nothing unless the directive is of this generation.
  Names direct(std::uint32_t generation, const topology::Layout& layout, const control::Desire& desire,
               const control::Observation& observation);
  /// After this, nothing more commits in that generation.
  void end(std::uint32_t generation, const std::string& failure = "");

  /// Brings the news up to date.
  void announce();

 private:
  bool replace(control::Directive next);
  bool try_to_begin(const control::Start& start);

  coordination::Store& store_;
  std::string name_;
  std::uint64_t version_ = 0;
  std::optional<control::Directive> directive_;
  std::pair<std::uint64_t, std::uint64_t> compared_{};  ///< The versions of the directive and the news.
};

}  // namespace gale::director
