#include "nimbus/routes.hpp"

#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include "cluster/keys.hpp"
#include "cluster/package.hpp"
#include "nimbus/views.hpp"
#include "storage/places.hpp"

namespace gale::nimbus {
namespace {

using api::Request;
using api::Response;

constexpr std::uint64_t largest_blob = std::uint64_t{64} << 30U;
constexpr std::size_t prefix_names = 2;  // api, v1

Response json(const View& view) {
  return Response(view.dump(-1, ' ', false, View::error_handler_t::replace) + '\n');
}

Response done(const char* operation, const Orders::Accepted& accepted) {
  View view{{"topologyOperation", operation}, {"topologyId", accepted.id}, {"status", "success"}};
  if (!accepted.package.empty()) view["package"] = accepted.package;
  if (!accepted.outlook.empty()) view["outlook"] = accepted.outlook;
  return json(view);
}

std::optional<Duration> seconds(const std::optional<std::string>& text) {
  constexpr std::uint64_t year = 365 * 24 * 60 * 60;
  return text ? std::optional<Duration>(std::chrono::seconds(api::whole_number(*text, "the wait", year)))
              : std::nullopt;
}

std::optional<Duration> wait_in(const Names& stars) {
  return seconds(stars.size() > 1 ? std::optional(stars[1]) : std::nullopt);
}

director::Intent intent_of(const Request& request) {
  return {request.has("fresh"), request.values("drop-state")};
}
letters::Choice choice_of(const Request& request) {
  return {request.values("id"), request.value("component")};
}

Orders::Rebalancing rebalancing_of(const Request& request, const Names& stars) {
  constexpr const char* example =
      R"(the body must be JSON such as {"rebalanceOptions": {"numWorkers": 2, "executors": {"count": 4}}})";
  const auto count = [](const nlohmann::json& value, const std::string& what) {
    const std::string text = value.is_string()      ? value.get<std::string>()
                             : value.is_primitive() ? value.dump()
                                                    : "a list or map";
    return static_cast<std::uint32_t>(api::whole_number(text, what, topology::max_tasks));
  };
  Orders::Rebalancing rebalancing{wait_in(stars)};
  if (request.body.empty()) return rebalancing;
  nlohmann::json body = nlohmann::json::parse(request.body, nullptr, false);
  if (!body.is_object() || !body["rebalanceOptions"].is_object()) throw UsageError("{}", example);
  for (const auto& [key, value] : body["rebalanceOptions"].items()) {
    if (key == "numWorkers") {
      rebalancing.workers = count(value, "the number of workers");
    } else if (key == "executors" && value.is_object()) {
      for (const auto& [id, executors] : value.items())
        rebalancing.executors[id] = count(executors, "a number of executors");
    } else {
      throw UsageError("{}", example);
    }
  }
  return rebalancing;
}

/// Runs a call that has things to tell the user, and adds those to its answer.
Response telling(const std::function<View(const letters::Tell&)>& call) {
  View told = View::array();
  View view = call([&](gale_level level, std::string_view text) {
    told.push_back({{"warning", level >= GALE_WARNING}, {"text", text}});
  });
  view["messages"] = std::move(told);
  return json(view);
}

std::optional<Names> match(const Names& pattern, std::span<const std::string> path) {
  if (pattern.size() != path.size()) return std::nullopt;
  Names stars;
  for (std::size_t i = 0; i < path.size(); ++i) {
    if (pattern[i] == "*")
      stars.push_back(path[i]);
    else if (pattern[i] != path[i])
      return std::nullopt;
  }
  return stars;
}

}  // namespace

Routes::Routes(Nimbus& nimbus, const cluster::Config& config)
    : nimbus_(nimbus), token_(config.token), supervisor_key_(config.supervisor_key) {
  add_views();
  add_orders();
  add_letters_and_logs();
}

void Routes::add(const char* method, const std::string& pattern, Handler handler,
                 std::uint64_t largest_body) {
  routes_.push_back({method, absl::StrSplit(pattern, '/'), std::move(handler), largest_body});
}

void Routes::add_views() {
  for (const auto& [subject, view] : {std::pair{"cluster", &cluster_summary},
                                      {"nimbus", &nimbus_summary},
                                      {"supervisor", &supervisor_summary},
                                      {"topology", &topology_summary}})
    add("GET", subject + std::string("/summary"),
        [this, show = view](auto&, auto&) { return json(show(nimbus_)); });
  add("GET", "topology/*",
      [this](auto&, const Names& stars) { return json(topology_view(nimbus_, stars[0])); });
  add("GET", "topology-workers/*",
      [this](auto&, const Names& stars) { return json(topology_workers(nimbus_, stars[0])); });
}

void Routes::add_orders() {
  const auto upgrading_of = [](const Request& request) {
    return Orders::Upgrading{intent_of(request), seconds(request.value("wait"))};
  };
  add(
      "POST", "topology",
      [this](const Request& request, auto&) {
        return done("submit", orders_.submit(request.body, intent_of(request), !request.has("inactive")));
      },
      cluster::max_package_bytes);
  add(
      "POST", "topology/*/upgrade",
      [=, this](const Request& request, const Names& stars) {
        return done("upgrade", orders_.upgrade(stars[0], request.body, upgrading_of(request)));
      },
      cluster::max_package_bytes);
  add("POST", "topology/*/rollback", [=, this](const Request& request, const Names& stars) {
    return done("rollback", orders_.roll_back(stars[0], upgrading_of(request)));
  });
  add("POST", "topology/*/activate",
      [this](auto&, const Names& stars) { return done("activate", orders_.set_active(stars[0], true)); });
  add("POST", "topology/*/deactivate",
      [this](auto&, const Names& stars) { return done("deactivate", orders_.set_active(stars[0], false)); });
  for (const std::string wait : {"", "/*"}) {
    add("POST", "topology/*/rebalance" + wait, [this](const Request& request, const Names& stars) {
      return done("rebalance", orders_.rebalance(stars[0], rebalancing_of(request, stars)));
    });
    add("POST", "topology/*/kill" + wait,
        [this](auto&, const Names& stars) { return done("kill", orders_.kill(stars[0], wait_in(stars))); });
  }
}

void Routes::add_letters_and_logs() {
  add("GET", "topology/*/dead-letters", [this](const Request& request, const Names& stars) {
    return Response{letters_.list(name_in(stars), choice_of(request)), "application/x-ndjson"};
  });
  add("POST", "topology/*/dead-letters/replay", [this](const Request& request, const Names& stars) {
    return telling([&](const letters::Tell& tell) {
      return View{{"allGone", letters_.replay(name_in(stars), choice_of(request), tell)}};
    });
  });
  add("POST", "topology/*/dead-letters/purge", [this](const Request& request, const Names& stars) {
    return telling([&](const letters::Tell& tell) {
      letters_.purge(name_in(stars), choice_of(request), tell);
      return View::object();
    });
  });
  add("GET", "topology/*/logs", [this](const Request& request, const Names& stars) {
    const std::string name = name_in(stars);
    View lines = View::array();
    for (const Logbook::Line& line : nimbus_.logbook().tail(name, request.number("lines").value_or(1000)))
      lines.push_back({{"host", line.host}, {"line", line.text}});
    return json({{"lines", std::move(lines)}});
  });
  add("POST", "host-logs/*/*", [this](const Request& request, const Names& stars) {
    nimbus_.lead();
    return json(nimbus_.logbook().copy(stars[0], stars[1], request.number("start").value_or(0),
                                       request.number("offset").value_or(0), request.body));
  });
}

std::string Routes::name_in(const Names& stars) const { return name_of_any_run(*nimbus_.lead(), stars[0]); }

bool Routes::may(const Request& request, std::span<const std::string> path) const {
  const auto has = [&](const std::string& token) { return cluster::is_same_secret(request.token, token); };
  if (has(token_)) return true;
  if (path.size() < 3) return false;
  if (path[0] == "blobs" && path[1] == "topologies")
    return has(cluster::storage_token_of(supervisor_key_, path[2]));
  const bool is_for_supervisors =
      path[0] == "host-logs" || (path[0] == "blobs" && path[1] == "packages" && request.method == "GET");
  return is_for_supervisors && has(cluster::supervisor_token_of(supervisor_key_));
}

api::Handling Routes::route(const Request& request) const {
  const bool is_api =
      request.path.size() > prefix_names && request.path[0] == "api" && request.path[1] == "v1";
  const auto path = std::span(request.path).subspan(is_api ? prefix_names : request.path.size());
  if (!may(request, path))
    throw api::Refusal(
        401, "Nimbus refuses this token; send that of client.yaml, as 'Authorization: Bearer TOKEN'");
  if (path.size() > 1 && path[0] == "blobs")
    return {[this](const Request& whole) { return serve_blob(whole); }, largest_blob};
  std::string allowed;
  for (const Route& route : routes_) {
    const std::optional<Names> stars = match(route.pattern, path);
    if (stars && route.method == request.method)
      return {[&route, stars = *stars](const Request& whole) { return route.handler(whole, stars); },
              route.largest_body};
    if (stars) allowed = route.method;
  }
  if (!allowed.empty()) throw api::Refusal(405, "this path takes {}", allowed);
  throw api::Refusal(404, "there is no such path");
}

// Whether or not this Nimbus leads, so that commits go on while ZooKeeper chooses.
Response Routes::serve_blob(const Request& request) const {
  control::Place place = nimbus_.depot().shelves().root();
  for (std::size_t i = prefix_names + 1; i + 1 < request.path.size(); ++i) place = place / request.path[i];
  const std::string& name = request.path.back();
  const auto blobs = storage::open(place);
  constexpr const char* bytes = "application/octet-stream";
  try {
    if (request.method == "GET" && name.empty()) return Response(absl::StrJoin(blobs->list(), "\n"), bytes);
    if (request.method == "GET" && place.path == nimbus_.depot().shelves().packages().path)
      return Response(nimbus_.depot().bytes_of(name), bytes);
    if (request.method == "GET") return Response(blobs->get(name), bytes);
    if (request.method == "PUT")
      blobs->put(name, "", request.body);
    else if (request.method == "DELETE")
      blobs->remove(name);
    else
      throw api::Refusal(405, "this path takes GET, PUT and DELETE");
    return Response("", bytes);
  } catch (const std::system_error& error) {
    if (request.method == "GET" && storage::is_missing(error))
      throw api::Refusal(404, "there is no such blob");
    throw Unreachable("{}", error.what());
  }
}

}  // namespace gale::nimbus
