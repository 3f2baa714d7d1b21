// Serves HTTPS. One thread moves the bytes and routes; handlers run on others, and may block.
//
// Until a request of a connection has been accepted, it gets 10 s and 8 KB for that request's head, and
// nothing of a body is kept. Past 256 such connections the oldest is closed.
#pragma once

#include <memory>

#include "api/exchange.hpp"

namespace gale::api {

struct Listening {
  std::string address;  ///< IPv4
  std::uint32_t port = 0;
  std::string certificate;  ///< As PEM, like the key.
  std::string private_key;
};

class Server {
 public:
  /// Throws a UsageError if it cannot listen.
  Server(const Listening& listening, Router router);
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  /// Waits for the running handlers.
  ~Server();

 private:
  class Connection;
  struct Shared;

  std::unique_ptr<Shared> shared_;
};

}  // namespace gale::api
