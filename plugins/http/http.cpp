// `http`: a request for each input.
#include <absl/strings/match.h>

#include <gale/kit/calls.hpp>
#include <gale/kit/json.hpp>
#include <gale/plugin.hpp>
#include <unordered_map>

#include "request.hpp"
#include "transfers.hpp"

namespace gale::http {
namespace {

/// Tells a server that is away from a request that brings one down, by whether others succeed meanwhile.
class Blame {
 public:
  /// Whether a call that began after this request's last setback has succeeded.
  bool is_its_own(std::size_t request, Time now) {
    constexpr std::size_t most_remembered = 100'000;
    if (setbacks_.size() > most_remembered) setbacks_.clear();
    Time& setback = setbacks_.try_emplace(request, now).first->second;
    return std::exchange(setback, now) < latest_success_;
  }
  void note_success(std::size_t request, Time began) {
    setbacks_.erase(request);
    latest_success_ = std::max(latest_success_, began);
  }

 private:
  std::unordered_map<std::size_t, Time> setbacks_;
  Time latest_success_;
};

std::size_t digest_of(const Request& request) {
  std::size_t digest = std::hash<std::string>()(request.url) +
                       (request.body ? std::hash<std::string>()(*request.body) / 2 : 0);
  for (const std::string& header : request.headers) digest = (digest * 31) + std::hash<std::string>()(header);
  return digest;
}

/// It ends at punctuation, since half of a secret would not be masked.
std::string start_of(const std::string& body) {
  constexpr std::size_t shown = 200;
  return body.size() <= shown ? body : body.substr(0, body.find_last_of(",>\n", shown) + 1) + "...";
}

/// A server refuses a client's certificate with an alert, which under TLS 1.3 comes after the handshake.
bool is_about_trust(const Answer& answer) {
  return answer.result == CURLE_PEER_FAILED_VERIFICATION || answer.result == CURLE_SSL_CACERT_BADFILE ||
         answer.result == CURLE_SSL_CERTPROBLEM ||
         (answer.result != CURLE_OK && absl::StrContains(answer.fault, " alert ") &&
          !absl::StrContains(answer.fault, "internal error"));
}

class Http : public Bolt {
 public:
  static void describe(Description& d) {
    d.summary(
        "Makes an HTTP request for each input, several at once, and passes the input on with the answer.");
    d.required<std::string>("url", "In its path and query, {{ expression }} is filled in.");
    d.optional<std::string>("method", "Default: GET, or POST if there is a body.");
    d.optional<Data>("headers", "A map, whose values may have {{ expression }}.").secret();
    d.optional<Data>(
        "body",
        "Text, or a map or list to send as JSON. Default, for POST, PUT and PATCH: the input as JSON.");
    d.option<int>("concurrency", 16, "Requests at once, for each task.").at_least(1);
    d.optional<double>("rate", "The most requests a second, of all tasks together.").at_least(0.001);
    d.option<Duration>("timeout", std::chrono::seconds(10), "For a whole request.");
    d.option<std::string>("into", "response", "The field for the answer's body.");
    d.optional<Data>("tls", "The paths of PEM files: ca, and for a client certificate cert and key.");
  }
  static void plan(const Context& c, Shape& shape) {
    if (c.option<Duration>("timeout") <= Duration::zero())
      throw std::invalid_argument("`timeout` must be above 0");
    static_cast<void>(Tls::of(c));
    const std::string method = RequestMaker(c, late_fields(c)).method();
    const bool is_idempotent = method == "GET" || method == "HEAD" || method == "PUT" || method == "DELETE";
    is_idempotent ? shape.idempotent() : shape.cannot_commit("the server may get a " + method + " twice");
    kit::Calls::declare(c, shape);
  }

  explicit Http(const Context& c)
      : task_(c.task()),
        concurrency_(c.option<std::size_t>("concurrency")),
        interval_(c.has("rate") ? static_cast<std::int64_t>(1e9 * c.task_count() / c.option<double>("rate"))
                                : 0),
        input_(c),
        maker_(c, input_.fields()),
        calls_(c),
        transfers_(c) {}

  [[nodiscard]] bool ready() const {
    if (task_.now() >= not_before_) return running_.size() < concurrency_;
    task_.wake_at(not_before_);
    return false;
  }

  void execute(const Tuple& in, Output& /*out*/) {
    const Values row = input_.of(in);
    Request request = maker_.request_for(row);
    const Time now = task_.now();
    // A start that comes a moment late does not slow those after it.
    not_before_ = std::max(not_before_, now - std::chrono::milliseconds(2)) + interval_;
    running_.emplace(++last_call_, Running{calls_.begin(in, row), digest_of(request), now});
    transfers_.start(last_call_, std::move(request));
  }

  void poll(Output& out) {
    for (const Answer& answer : transfers_.take_answers()) {
      Running running = std::move(running_.extract(answer.call).mapped());
      if (answer.result != CURLE_OK || answer.status / 100 != 2) {
        refuse(running, answer);
        continue;
      }
      blame_.note_success(running.digest, running.began);
      calls_.succeed(running.call, out, [&] { return body_of(answer); });
    }
  }

 private:
  struct Running {
    kit::Calls::Call call;
    std::size_t digest = 0;
    Time began;
  };

  Value body_of(const Answer& answer) {
    if (answer.body.empty()) return {};
    const std::string type = answer.content_type.substr(0, answer.content_type.find_first_of("; "));
    const bool is_json = absl::EndsWithIgnoreCase(type, "/json") || absl::EndsWithIgnoreCase(type, "+json");
    return is_json ? json_.parse(answer.body) : kit::text_or_bytes(answer.body);
  }

  void refuse(Running& running, const Answer& answer) {
    const long status = answer.result == CURLE_OK ? answer.status : 0;
    if (is_about_trust(answer)) throw Fatal(maker_.server() + ": " + answer.fault);
    if (status == 401 || status == 403)
      throw Fatal(maker_.server() + " refuses the credentials, with status " + std::to_string(status));
    const std::string cause =
        maker_.server() + (status == 0 ? ": " + answer.fault
                                       : " answers " + std::to_string(status) + ": " + start_of(answer.body));
    Held& input = running.call.input;
    if (answer.result == CURLE_WRITE_ERROR) {
      input.reject("the answer of " + maker_.server() + " is past the limit of 16 MiB");
    } else if (status == 0 || status == 429 || (status >= 502 && status <= 504)) {
      not_before_ = std::max(not_before_, task_.now() + answer.retry_after);
      blame_.is_its_own(running.digest, task_.now()) ? input.fail(cause) : input.unavailable(cause);
    } else {
      status >= 500 ? input.fail(cause) : input.reject(cause);
    }
  }

  Task task_;
  std::size_t concurrency_;
  Duration interval_;
  Time not_before_;
  kit::InputRow input_;
  RequestMaker maker_;
  kit::Calls calls_;
  kit::JsonReader json_;
  Blame blame_;
  std::uint64_t last_call_ = 0;
  std::unordered_map<std::uint64_t, Running> running_;
  Transfers transfers_;
};

}  // namespace
}  // namespace gale::http

GALE_PLUGIN(gale::bolt<gale::http::Http>("http"))
