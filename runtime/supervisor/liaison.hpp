// One worker's dealings with the store. The first worker's liaison is the topology's director; the others
// follow its news, and publish what they see. Any call may throw Unreachable. One thread.
#pragma once

#include "cluster/records.hpp"
#include "cluster/watched.hpp"
#include "director/director.hpp"

namespace gale::supervisor {

/// A slot's processes: the worker, and its acker if it has one.
std::vector<std::uint32_t> nodes_of(const topology::Layout& layout, std::uint32_t worker);

/// Every deployment that it is given is of the first one's generation.
class Liaison {
 public:
  Liaison(coordination::Store& store, const cluster::Deployment& deployment, std::uint32_t worker,
          const topology::Layout& layout);
  Liaison(const Liaison&) = delete;
  Liaison& operator=(const Liaison&) = delete;
  ~Liaison();

  /// Null if there is none for this generation.
  const control::Directive* directive(const cluster::Deployment& deployment);
  /// `seen` is of the slot's processes. Returns the director's lines for the log.
  Names tell(const cluster::Deployment& deployment, const control::Observation& seen);

 private:
  control::Observation gather(const cluster::Deployment& deployment, const control::Observation& own);

  coordination::Store& store_;
  std::uint32_t worker_;
  std::string observation_path_;
  const topology::Layout& layout_;
  director::Director director_;
  cluster::Watched<control::Directive> news_{store_};
  cluster::Watched<control::Observation> observations_{store_};
};

}  // namespace gale::supervisor
