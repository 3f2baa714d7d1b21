// Nimbus's dealings with storage: packages, and what earlier runs have left. Any thread.
#pragma once

#include <map>
#include <mutex>

#include "cluster/records.hpp"
#include "cluster/shelves.hpp"

namespace gale::nimbus {

using LastDirective = std::optional<control::Directive>;

class Depot {
 public:
  explicit Depot(const cluster::Config& config) : shelves_(config) {}

  [[nodiscard]] const cluster::Shelves& shelves() const { return shelves_; }

  void keep(const std::string& package, std::string_view bytes, const topology::Plan& plan);
  /// A failure is only logged.
  void release(const std::string& package);
  [[nodiscard]] topology::Plan plan_of(const std::string& package);
  /// All who hold a package at one time share one copy, since every host asks for it at once.
  [[nodiscard]] std::shared_ptr<const std::string> bytes_of(const std::string& package);

  /// Throws a UsageError if the plan cannot go on from there. Changes nothing.
  void check(const topology::Plan& plan, const LastDirective& last, const director::Intent& intent) const;
  /// The same, and then sets aside what is given up. Nothing may be running. `outlook` is for the user.
  control::Start begin(const topology::Plan& plan, const LastDirective& last, const director::Intent& intent,
                       std::string& outlook) const;
  /// For a topology that has just been submitted: there is no way back to the last run any more.
  void settle(const topology::Plan& plan, const LastDirective& last, const control::Start& start,
              const director::Intent& intent) const;

 private:
  [[nodiscard]] director::Resumption resumption(const topology::Plan& plan, const LastDirective& last,
                                                const director::Intent& intent) const;

  cluster::Shelves shelves_;
  std::mutex plans_mutex_;
  std::map<std::string, topology::Plan> plans_;
  std::mutex held_mutex_;
  std::map<std::string, std::weak_ptr<const std::string>> held_;
};

/// With the figures that follow from the rest. It has no more workers than threads.
cluster::Version completed(cluster::Version version, const topology::Plan& plan);

}  // namespace gale::nimbus
