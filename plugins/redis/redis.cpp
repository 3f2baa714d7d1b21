// `redis`: a command for each input.
#include <deque>
#include <gale/kit/calls.hpp>
#include <gale/plugin.hpp>

#include "command.hpp"
#include "connection.hpp"

namespace gale::redis {
namespace {

Data answer_in(const redisReply& reply) {
  if (reply.type == REDIS_REPLY_INTEGER) return reply.integer;
  if (reply.type == REDIS_REPLY_NIL) return {};
  if (reply.type != REDIS_REPLY_ARRAY) return kit::text_or_bytes({reply.str, reply.len});
  std::vector<Data> items;
  for (const redisReply* item : std::span(reply.element, reply.elements)) items.push_back(answer_in(*item));
  return Data::list(std::move(items));
}

class Redis : public Bolt {
 public:
  static void describe(Description& d) {
    d.summary("Sends a command to Redis for each input, pipelined, and passes the input on.");
    d.required<std::string>("url", "redis://[USER:PASSWORD@]HOST[:PORT][/DATABASE]");
    d.required<Names>("command", "Its name and arguments, in which {{ expression }} is filled in.");
    d.optional<std::string>("into", "A field for the reply.");
    d.option<Duration>("timeout", std::chrono::seconds(10),
                       "How long a silent server is waited for, before connecting anew.");
  }
  static void plan(const Context& c, Shape& shape) {
    if (const auto url = c.option<std::string>("url"); !kit::awaits_secret(url)) redis_url(url);
    if (c.option<Duration>("timeout") <= Duration::zero())
      throw std::invalid_argument("`timeout` must be above 0");
    const Command command(c, late_fields(c));
    command.is_idempotent() ? shape.idempotent()
                            : shape.cannot_commit("Redis may get " + command.name() + " twice");
    kit::Calls::declare(c, shape);
  }

  explicit Redis(const Context& c)
      : task_(c.task()),
        url_(redis_url(c.option<std::string>("url"))),
        timeout_(c.option<Duration>("timeout")),
        input_(c),
        command_(c, input_.fields()),
        calls_(c) {}

  [[nodiscard]] bool ready() const {
    return waiting_.size() < most_waiting && waiting_bytes_ < most_bytes &&
           (!connection_ || connection_->backlog() < largest_backlog);
  }

  void execute(const Tuple& in, Output& /*out*/) {
    const Values row = input_.of(in);
    const std::string_view request = command_.request_for(row);
    if (!connection_) connection_.emplace(url_, timeout_, task_);
    connection_->queue(request);
    waiting_bytes_ += waiting_.emplace_back(calls_.begin(in, row)).bytes;
    if (!std::exchange(is_woken_, true)) task_.wake();
  }

  void poll(Output& out) {
    is_woken_ = false;
    if (!connection_) return;
    try {
      connection_->send();
      while (const redisReply* const reply = connection_->receive()) {
        if (reply->type == REDIS_REPLY_ERROR)
          waiting_.front().input.reject(reply->str);
        else
          calls_.succeed(waiting_.front(), out, [&] { return answer_in(*reply); });
        waiting_bytes_ -= waiting_.front().bytes;
        waiting_.pop_front();
        if (!out.should_yield()) continue;
        task_.wake();
        break;
      }
      connection_->send();
    } catch (const Unavailable& outage) {
      connection_.reset();
      waiting_bytes_ = 0;
      for (kit::Calls::Call& call : std::exchange(waiting_, {})) call.input.unavailable(outage.what());
    }
  }

 private:
  static constexpr std::size_t most_waiting = 4096;
  static constexpr std::size_t most_bytes = 16 << 20U;
  static constexpr std::size_t largest_backlog = 1 << 20U;

  Task task_;
  kit::Url url_;
  Duration timeout_;
  kit::InputRow input_;
  Command command_;
  kit::Calls calls_;
  std::optional<Connection> connection_;
  std::deque<kit::Calls::Call> waiting_;
  std::size_t waiting_bytes_ = 0;
  bool is_woken_ = false;
};

}  // namespace
}  // namespace gale::redis

GALE_PLUGIN(gale::bolt<gale::redis::Redis>("redis"))
