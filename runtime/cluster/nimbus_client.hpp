// Calls to the API of whichever Nimbus leads. One thread.
#pragma once

#include "cluster/config.hpp"
#include "net/http_client.hpp"

namespace gale::cluster {

class NimbusClient {
 public:
  /// `election` is how long a call waits while the Nimbuses that answer have no leader.
  NimbusClient(const Config& config, std::string token, Duration election)
      : nimbuses_(config.nimbus),
        certificate_(config.certificate),
        token_(std::move(token)),
        election_(election) {}

  /// The request's URL is what follows /api/v1/. Returns the answer's body. A refusal is a UsageError.
  std::string call(net::Request request);

 private:
  Names nimbuses_;  ///< The last to answer is first.
  std::string certificate_;
  std::string token_;
  Duration election_;
};

}  // namespace gale::cluster
