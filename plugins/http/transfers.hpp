// Runs requests side by side on a thread of its own, so that their clocks are right while the task is paused.
#pragma once

#include <curl/curl.h>

#include <gale/context.hpp>
#include <map>
#include <mutex>
#include <thread>

#include "request.hpp"

namespace gale::http {

struct Answer {
  std::uint64_t call = 0;
  CURLcode result = CURLE_OK;  ///< CURLE_WRITE_ERROR if the body is larger than a tuple may be.
  std::string fault;
  long status = 0;
  std::string content_type;
  Duration retry_after{0};
  std::string body;
};

/// The option `tls`: paths of PEM files, or empty.
struct Tls {
  std::string ca;
  std::string cert;
  std::string key;

  /// Throws std::invalid_argument.
  static Tls of(const Context& context);
};

class Transfers {
 public:
  /// It wakes the task when there are answers.
  explicit Transfers(const Context& context);
  Transfers(const Transfers&) = delete;
  Transfers& operator=(const Transfers&) = delete;
  ~Transfers();

  void start(std::uint64_t call, Request request);
  std::vector<Answer> take_answers();

 private:
  struct Transfer;

  void run(const std::stop_token& stop);
  void begin(std::uint64_t call, Request request);
  Answer conclude(CURL* handle, CURLcode result);

  Task task_;
  Duration timeout_;
  Tls tls_;
  std::unique_ptr<CURLM, decltype(&curl_multi_cleanup)> multi_;
  std::map<CURL*, std::unique_ptr<Transfer>> running_;  ///< The thread's own.
  std::mutex mutex_;
  std::vector<std::pair<std::uint64_t, Request>> requests_;
  std::vector<Answer> answers_;
  std::jthread thread_;
};

}  // namespace gale::http
