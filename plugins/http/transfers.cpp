#include "transfers.hpp"

#include <array>

namespace gale::http {
namespace {

CURLM* new_multi() {
  curl_global_init(CURL_GLOBAL_DEFAULT);
  return curl_multi_init();
}

std::size_t collect(const char* bytes, std::size_t /*one*/, std::size_t size, std::string* body) {
  if (body->size() + size > GALE_MAX_TUPLE_BYTES) return 0;
  body->append(bytes, size);
  return size;
}

}  // namespace

struct Transfers::Transfer {
  Request request;
  Answer answer;
  std::array<char, CURL_ERROR_SIZE> fault{};
  std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers{nullptr, curl_slist_free_all};
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> handle{curl_easy_init(), curl_easy_cleanup};
};

Tls Tls::of(const Context& context) {
  constexpr const char* expected = "`tls` must map any of ca, cert and key to the path of a PEM file";
  const auto given = context.option<Data>("tls");
  Tls tls;
  if (given.is_null()) return tls;
  if (!given.is(GALE_MAP)) throw std::invalid_argument(expected);
  const std::map<std::string_view, std::string*> paths{
      {"ca", &tls.ca}, {"cert", &tls.cert}, {"key", &tls.key}};
  for (std::size_t i = 0; i < given.items().size(); i += 2) {
    if (!paths.contains(given.items()[i].text()) || !given.items()[i + 1].is(GALE_STRING))
      throw std::invalid_argument(expected);
    *paths.at(given.items()[i].text()) = given.items()[i + 1].text();
  }
  return tls;
}

Transfers::Transfers(const Context& context)
    : task_(context.task()),
      timeout_(context.option<Duration>("timeout")),
      tls_(Tls::of(context)),
      multi_(new_multi(), curl_multi_cleanup) {
  curl_multi_setopt(multi_.get(), CURLMOPT_MAXCONNECTS, context.option<long>("concurrency"));
  thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
}

Transfers::~Transfers() {
  thread_.request_stop();
  curl_multi_wakeup(multi_.get());
  thread_.join();
  for (const auto& [handle, transfer] : running_) curl_multi_remove_handle(multi_.get(), handle);
}

void Transfers::start(std::uint64_t call, Request request) {
  const std::scoped_lock lock(mutex_);
  requests_.emplace_back(call, std::move(request));
  if (requests_.size() == 1) curl_multi_wakeup(multi_.get());
}

std::vector<Answer> Transfers::take_answers() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(answers_, {});
}

void Transfers::run(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    std::unique_lock lock(mutex_);
    auto requests = std::exchange(requests_, {});
    lock.unlock();
    for (auto& [call, request] : requests) begin(call, std::move(request));
    int left = 0;
    curl_multi_perform(multi_.get(), &left);
    std::vector<Answer> answers;
    while (const CURLMsg* const message = curl_multi_info_read(multi_.get(), &left))
      answers.push_back(conclude(message->easy_handle, message->data.result));
    if (!answers.empty()) {
      lock.lock();
      std::ranges::move(answers, std::back_inserter(answers_));
      lock.unlock();
      task_.wake();
    }
    curl_multi_poll(multi_.get(), nullptr, 0, 60'000, nullptr);
  }
}

void Transfers::begin(std::uint64_t call, Request request) {
  auto transfer = std::make_unique<Transfer>(std::move(request), Answer{call});
  const Request& sent = transfer->request;
  CURL* const curl = transfer->handle.get();
  transfer->headers.reset(curl_slist_append(nullptr, "Expect:"));
  for (const std::string& header : sent.headers) curl_slist_append(transfer->headers.get(), header.c_str());
  curl_easy_setopt(curl, CURLOPT_URL, sent.url.c_str());
  curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, sent.method.c_str());
  curl_easy_setopt(curl, CURLOPT_NOBODY, sent.method == "HEAD" ? 1L : 0L);
  curl_easy_setopt(curl, CURLOPT_HTTPHEADER, transfer->headers.get());
  curl_easy_setopt(curl, CURLOPT_USERAGENT, "Gale");
  curl_easy_setopt(curl, CURLOPT_ACCEPT_ENCODING, "");
  curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, std::chrono::ceil<std::chrono::milliseconds>(timeout_).count());
  curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, transfer->fault.data());
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, collect);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &transfer->answer.body);
  if (sent.body) {
    curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, std::ssize(*sent.body));
    curl_easy_setopt(curl, CURLOPT_POSTFIELDS, sent.body->data());
  }
  if (!tls_.ca.empty()) {
    curl_easy_setopt(curl, CURLOPT_CAINFO, tls_.ca.c_str());
    curl_easy_setopt(curl, CURLOPT_CAPATH, nullptr);
  }
  if (!tls_.cert.empty()) curl_easy_setopt(curl, CURLOPT_SSLCERT, tls_.cert.c_str());
  if (!tls_.key.empty()) curl_easy_setopt(curl, CURLOPT_SSLKEY, tls_.key.c_str());
  curl_multi_add_handle(multi_.get(), curl);
  running_.emplace(curl, std::move(transfer));
}

Answer Transfers::conclude(CURL* handle, CURLcode result) {
  const std::unique_ptr<Transfer> transfer = std::move(running_.extract(handle).mapped());
  Answer& answer = transfer->answer;
  const char* type = nullptr;
  curl_off_t seconds = 0;
  curl_easy_getinfo(handle, CURLINFO_RESPONSE_CODE, &answer.status);
  curl_easy_getinfo(handle, CURLINFO_CONTENT_TYPE, &type);
  curl_easy_getinfo(handle, CURLINFO_RETRY_AFTER, &seconds);
  answer.result = result;
  answer.fault = transfer->fault.front() != '\0' ? transfer->fault.data() : curl_easy_strerror(result);
  answer.content_type = type != nullptr ? type : "";
  answer.retry_after = std::chrono::seconds(std::clamp<curl_off_t>(seconds, 0, 3600));
  curl_multi_remove_handle(multi_.get(), handle);
  return std::move(answer);
}

}  // namespace gale::http
