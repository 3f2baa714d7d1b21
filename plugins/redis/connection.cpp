#include "connection.hpp"

#include <fcntl.h>
#include <poll.h>

#include "command.hpp"

namespace gale::redis {
namespace {

bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(starts, [&](std::string_view start) { return text.starts_with(start); });
}

redisContext* begin_connecting(const kit::Url& url) {
  const std::string host = url.host.starts_with('[') ? url.host.substr(1, url.host.size() - 2) : url.host;
  return redisConnectNonBlock(host.c_str(), std::stoi(url.port));
}

}  // namespace

kit::Url redis_url(const std::string& text) {
  kit::Url url = kit::Url::parse(text);
  if (url.scheme == "rediss")
    throw std::invalid_argument(
        "`url` asks for TLS, which this version of hiredis does not have; put a TLS tunnel in between");
  if (url.scheme != "redis" || url.path.find_first_not_of("0123456789", 1) != std::string::npos)
    throw std::invalid_argument("`url` must be redis://[USER:PASSWORD@]HOST[:PORT][/DATABASE]");
  if (url.port.empty()) url.port = "6379";
  return url;
}

Connection::Connection(const kit::Url& url, Duration timeout, Task task)
    : server_(url.server()), timeout_(timeout), task_(task), context_(begin_connecting(url), redisFree) {
  if (context_->err != 0) give_up(context_->errstr);
  ::fcntl(context_->fd, F_SETFD, FD_CLOEXEC);
  redisEnableKeepAlive(context_.get());
  std::vector<Names> greetings;
  // A name with no colon after it is a password, as it is to redis-cli.
  if (!url.user.empty() || !url.password.empty())
    std::erase(greetings.emplace_back(Names{"AUTH", url.user, url.password}), "");
  if (url.path.size() > 1) greetings.push_back({"SELECT", url.path.substr(1)});
  std::string requests;
  for (const Names& greeting : greetings) append_request(requests, greeting);
  redisAppendFormattedCommand(context_.get(), requests.data(), requests.size());
  greetings_ = greetings.size();
}

Connection::~Connection() { task_.unwatch(context_->fd); }

void Connection::queue(std::string_view request) {
  if (awaited_++ == 0) deadline_ = task_.now() + timeout_;
  queued_ += request;
}

void Connection::send() {
  int is_done = 0;
  // hiredis moves what is left of its buffer after each write, so it gets more only when that is empty.
  do {
    if (!is_writing_ && greetings_ == 0) {
      redisAppendFormattedCommand(context_.get(), queued_.data(), queued_.size());
      queued_.clear();
    }
    if (redisBufferWrite(context_.get(), &is_done) != REDIS_OK) give_up(context_->errstr);
    is_writing_ = is_done == 0;
  } while (!is_writing_ && greetings_ == 0 && !queued_.empty());
  task_.watch(context_->fd, POLLIN | (is_writing_ ? POLLOUT : 0));
  if (awaited_ > 0) task_.wake_at(deadline_);
}

bool Connection::read_reply() {
  void* reply = nullptr;
  for (std::size_t unread = SIZE_MAX; unread != context_->reader->len - context_->reader->pos;) {
    if (redisGetReplyFromReader(context_.get(), &reply) != REDIS_OK)
      throw Fatal(server_ + " sent what hiredis cannot read: " + context_->errstr);
    if (reply != nullptr) break;
    unread = context_->reader->len - context_->reader->pos;
    if (redisBufferRead(context_.get()) != REDIS_OK) give_up(context_->errstr);
  }
  reply_.reset(reply);
  return reply != nullptr;
}

const redisReply* Connection::receive() {
  while (read_reply()) {
    has_heard_ = true;
    const auto* const reply = static_cast<const redisReply*>(reply_.get());
    if (reply->type == REDIS_REPLY_ERROR) judge_error();
    if (greetings_ > 0) {
      --greetings_;
      continue;
    }
    if (awaited_-- == 0) give_up("it has answered no request");
    return reply;
  }
  // A poll that comes long after its time was held up, and so may the sending have been.
  const Time now = task_.now();
  if (std::exchange(has_heard_, false) || now > deadline_ + timeout_) deadline_ = now + timeout_;
  if (awaited_ > 0 && now >= deadline_) give_up("no answer came in time");
  return nullptr;
}

void Connection::judge_error() const {
  const std::string error = static_cast<const redisReply*>(reply_.get())->str;
  if (starts_with_any(error, {"LOADING ", "BUSY ", "MASTERDOWN ", "READONLY ", "OOM ", "MISCONF ",
                              "NOREPLICAS ", "ERR max number of clients"}))
    give_up(error);
  if (starts_with_any(error, {"NOAUTH ", "WRONGPASS ", "DENIED "}))
    throw Fatal(server_ + " refuses the credentials: " + error);
  if (starts_with_any(error, {"MOVED ", "ASK ", "CLUSTERDOWN "}))
    throw Fatal(server_ + " is part of a Redis Cluster, whose redirections are not followed");
  // An unknown command is quoted back with its arguments, which may be the password.
  if (greetings_ > 0 || starts_with_any(error, {"NOPERM ", "ERR unknown command",
                                                "ERR wrong number of arguments", "ERR syntax error"}))
    throw Fatal(server_ + " answers: " + error.substr(0, error.find(", with args")));
}

}  // namespace gale::redis
