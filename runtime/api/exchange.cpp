#include "api/exchange.hpp"

#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>

#include <boost/beast/http/status.hpp>

#include "base/secrets.hpp"
#include "control/data_json.hpp"
#include "net/http_client.hpp"
#include "topology/spelling.hpp"

namespace gale::api {

Request Request::of(std::string method, std::string_view target, std::string_view authorization) {
  using Pair = std::pair<std::string, std::string>;
  Request request{std::move(method)};
  const Pair halves = absl::StrSplit(std::string(target), absl::MaxSplits('?', 1));
  for (const std::string& name : Names(absl::StrSplit(halves.first, '/')))
    request.path.push_back(net::url_unescape(name));
  request.path.erase(request.path.begin());
  for (const std::string& entry :
       Names(absl::StrSplit(absl::StrReplaceAll(halves.second, {{"+", " "}}), '&', absl::SkipEmpty()))) {
    const Pair pair = absl::StrSplit(entry, absl::MaxSplits('=', 1));
    request.query.emplace(net::url_unescape(pair.first), net::url_unescape(pair.second));
  }
  const Pair credentials = absl::StrSplit(std::string(authorization), absl::MaxSplits(' ', 1));
  if (absl::EqualsIgnoreCase(credentials.first, "Bearer")) request.token = credentials.second;
  return request;
}

Names Request::values(const std::string& key) const {
  Names all;
  for (auto [entry, end] = query.equal_range(key); entry != end; ++entry) all.push_back(entry->second);
  return all;
}

std::optional<std::string> Request::value(const std::string& key) const {
  return query.contains(key) ? std::optional(values(key).back()) : std::nullopt;
}

bool Request::has(const std::string& key) const {
  const std::string text = value(key).value_or("0");
  return text != "0" && !absl::EqualsIgnoreCase(text, "false");
}

std::optional<std::uint64_t> Request::number(const std::string& key) const {
  const std::optional<std::string> text = value(key);
  return text ? std::optional(whole_number(*text, key)) : std::nullopt;
}

std::uint64_t whole_number(const std::string& text, std::string_view what, std::uint64_t most) {
  std::uint64_t number = 0;
  if (absl::SimpleAtoi(text, &number) && number <= most) return number;
  throw UsageError("{} must be a whole number{}, not {}", what,
                   most < UINT64_MAX ? fmt::format(" up to {}", most) : "",
                   topology::presentable(topology::quote(text)));
}

Response response_to(const std::exception& error) {
  const auto* const refusal = dynamic_cast<const Refusal*>(&error);
  const unsigned status = refusal != nullptr                                    ? refusal->status
                          : dynamic_cast<const UsageError*>(&error) != nullptr  ? 400
                          : dynamic_cast<const Unreachable*>(&error) != nullptr ? 503
                                                                                : 500;
  const auto reason = obsolete_reason(boost::beast::http::int_to_status(status));
  const control::Json json{{"error", fmt::format("{} {}", status, std::string(reason))},
                           {"errorMessage", mask_secrets(error.what())}};
  Response response(json.dump(-1, ' ', false, control::Json::error_handler_t::replace) + '\n');
  response.status = status;
  return response;
}

}  // namespace gale::api
