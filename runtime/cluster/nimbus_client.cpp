#include "cluster/nimbus_client.hpp"

#include <absl/strings/str_join.h>

#include <thread>

#include "base/error.hpp"
#include "control/data_json.hpp"

namespace gale::cluster {
namespace {

std::string cause_in(const net::Response& response) {
  const auto json = control::Json::parse(response.body, nullptr, false);
  const std::string status = fmt::format("Nimbus answered with status {}", response.status);
  return json.is_object() ? json.value("errorMessage", status) : status;
}

}  // namespace

std::string NimbusClient::call(net::Request request) {
  const std::string path = request.url;
  request.certificate = certificate_;
  request.token = token_;
  const Time deadline = SteadyClock().now() + election_;
  while (true) {
    Names outages;
    bool has_answered = false;
    for (std::string& nimbus : nimbuses_) {
      request.url = fmt::format("https://{}/api/v1/{}", nimbus, path);
      net::Response response;
      try {
        response = net::send(request);
      } catch (const Unreachable& error) {
        outages.emplace_back(error.what());
        continue;
      }
      if (response.status == 503) {
        has_answered = true;
        outages.push_back(fmt::format("Nimbus at {}: {}", nimbus, cause_in(response)));
        continue;
      }
      std::swap(nimbus, nimbuses_.front());
      if (response.status / 100 == 2) return std::move(response.body);
      if (response.status / 100 == 4) throw UsageError("{}", cause_in(response));
      throw Error("{}", cause_in(response));
    }
    if (!has_answered || SteadyClock().now() >= deadline)
      throw Unreachable("{}", absl::StrJoin(outages, "\n"));
    std::this_thread::sleep_for(200ms);
  }
}

}  // namespace gale::cluster
