// What Nimbus has signed for one supervisor's slots. One thread.
#pragma once

#include "cluster/records.hpp"
#include "cluster/watched.hpp"

namespace gale::supervisor {

struct Posting {
  const cluster::Deployment* deployment = nullptr;
  std::uint32_t worker = 0;
};

class Postings {
 public:
  Postings(coordination::Store& store, cluster::Member self, const std::string& nimbus_public_key)
      : store_(store), self_(std::move(self)), deployments_(store, cluster::verifier(nimbus_public_key)) {}

  /// Offers the slots, and returns what is to run in them, valid until the next call. Each key names one
  /// stay of one worker, and can name a file.
  std::map<std::string, Posting> read(std::vector<std::uint32_t> slots);
  void withdraw() { store_.remove(path()); }

 private:
  [[nodiscard]] std::string path() const { return cluster::supervisors_path + '/' + self_.id; }

  coordination::Store& store_;
  cluster::Member self_;
  cluster::Watched<cluster::Assigned> assigned_{store_};
  cluster::Watched<cluster::Deployment> deployments_;
};

}  // namespace gale::supervisor
