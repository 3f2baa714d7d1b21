// A pipelined connection to Redis that never blocks, but for looking up the host. It has its task polled
// whenever there is something to do. One thread.
#pragma once

#include <hiredis/hiredis.h>

#include <gale/context.hpp>
#include <gale/kit/url.hpp>

namespace gale::redis {

/// Throws std::invalid_argument unless it is redis://[USER:PASSWORD@]HOST[:PORT][/DATABASE].
kit::Url redis_url(const std::string& text);

/// Its calls throw Unavailable for an outage, after which it is of no more use, and Fatal for what no
/// other input would get past either.
class Connection {
 public:
  Connection(const kit::Url& url, Duration timeout, Task task);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection();

  void queue(std::string_view request);
  /// Sends what is queued, as far as there is room.
  void send();
  /// The next reply, in the order of the requests; null if it has yet to come. Valid until the next call.
  /// One that is an error is about its own request alone.
  const redisReply* receive();
  /// Of the requests that are not sent yet.
  [[nodiscard]] std::size_t backlog() const { return queued_.size(); }

 private:
  bool read_reply();
  void judge_error() const;
  [[noreturn]] void give_up(const std::string& why) const { throw Unavailable(server_ + ": " + why); }

  std::string server_;
  Duration timeout_;
  Task task_;
  std::unique_ptr<redisContext, decltype(&redisFree)> context_;
  std::unique_ptr<void, decltype(&freeReplyObject)> reply_{nullptr, freeReplyObject};
  std::string queued_;
  std::size_t greetings_ = 0;  ///< Unanswered. Nothing follows them, as it might reach the wrong database.
  std::size_t awaited_ = 0;
  bool is_writing_ = false;
  bool has_heard_ = false;
  Time deadline_;
};

}  // namespace gale::redis
