// The packages that a supervisor's workers run, fetched and unpacked in the background. One thread.
#pragma once

#include <future>
#include <map>
#include <set>

#include "cluster/shelves.hpp"
#include "os/background.hpp"
#include "os/wait.hpp"

namespace gale::supervisor {

class Packages {
 public:
  /// What is in the folder is taken to be whole, so it must not outlast a power cut.
  Packages(const cluster::Shelves& shelves, os::Path folder)
      : shelves_(shelves), folder_(std::move(folder)) {}

  /// Nothing until the package is there. Throws, once for each try, if it cannot be had.
  std::optional<topology::Plan> plan_of(const std::string& package);
  /// Removes the others.
  void keep_only(const std::set<std::string>& packages);

  /// Readable when a package has come since `keep_only`.
  [[nodiscard]] int descriptor() const { return doorbell_.descriptor(); }

 private:
  [[nodiscard]] topology::Plan fetch(const std::string& package) const;

  const cluster::Shelves& shelves_;
  os::Path folder_;
  std::map<std::string, std::shared_future<topology::Plan>> plans_;
  std::optional<std::set<std::string>> kept_;
  os::Doorbell doorbell_;
  os::BackgroundThread background_;
};

}  // namespace gale::supervisor
