// Nimbus's HTTP API: its paths, and whose token opens each. Any thread.
#pragma once

#include "api/exchange.hpp"
#include "nimbus/letter_office.hpp"
#include "nimbus/orders.hpp"

namespace gale::nimbus {

class Routes {
 public:
  Routes(Nimbus& nimbus, const cluster::Config& config);

  /// See api::Router.
  [[nodiscard]] api::Handling route(const api::Request& request) const;
  /// Has the handlers that wait give up.
  void close() { letters_.close(); }

 private:
  /// It gets the names that stand for the pattern's stars.
  using Handler = std::function<api::Response(const api::Request&, const Names&)>;

  struct Route {
    std::string method;
    Names pattern;
    Handler handler;
    std::uint64_t largest_body = 0;
  };

  void add(const char* method, const std::string& pattern, Handler handler,
           std::uint64_t largest_body = 1 << 20U);
  void add_views();
  void add_orders();
  void add_letters_and_logs();
  [[nodiscard]] std::string name_in(const Names& stars) const;
  [[nodiscard]] bool may(const api::Request& request, std::span<const std::string> path) const;
  [[nodiscard]] api::Response serve_blob(const api::Request& request) const;

  Nimbus& nimbus_;
  Orders orders_{nimbus_};
  LetterOffice letters_{nimbus_};
  std::string token_;
  std::string supervisor_key_;
  std::vector<Route> routes_;
};

}  // namespace gale::nimbus
