#include "command.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>

namespace gale::redis {
namespace {

bool is_among(const std::string& name, std::string_view names) {
  return names.find(' ' + name + ' ') != std::string_view::npos;
}

/// They change how the connection answers, or what later commands on it mean.
constexpr std::string_view connection_commands =
    " AUTH CLIENT DISCARD EXEC HELLO MONITOR MULTI PSUBSCRIBE PSYNC QUIT RESET SELECT SSUBSCRIBE SUBSCRIBE "
    "SYNC WATCH ";
constexpr std::string_view idempotent_commands =
    " DEL EVAL_RO EXISTS GEOADD GET GETBIT HDEL HEXISTS HGET HGETALL HLEN HMGET HMSET HSET HSETNX LINDEX "
    "LLEN LRANGE MGET MSET "
    "PFADD PFCOUNT SADD SCARD SET SETBIT SETEX SETNX SISMEMBER SMEMBERS SREM TTL UNLINK ZCARD ZRANGE ZRANK "
    "ZREM ZSCORE ";

void append_count(std::string& out, char kind, std::size_t count) {
  const absl::AlphaNum digits(count);
  out.append(1, kind).append(digits.data(), digits.size()).append("\r\n");
}

void append_argument(std::string& out, std::string_view argument) {
  append_count(out, '$', argument.size());
  out.append(argument).append("\r\n");
}

}  // namespace

void append_request(std::string& out, const Names& arguments) {
  append_count(out, '*', arguments.size());
  for (const std::string& argument : arguments) append_argument(out, argument);
}

Command::Command(const Context& context, const Names& fields) {
  for (const std::string& argument : context.option<Names>("command"))
    arguments_.push_back(templates_.parse("`command`", argument));
  if (arguments_.empty() || !arguments_.front().gaps.empty() ||
      arguments_.front().text.find(' ') != std::string::npos)
    throw std::invalid_argument(
        "`command` must be a list that starts with a command's name, as in [SET, '{{ word }}', '{{ count "
        "}}']");
  name_ = absl::AsciiStrToUpper(arguments_.front().text);
  if (is_among(name_, connection_commands))
    throw std::invalid_argument("`command` cannot be " + name_ + ", which changes the connection");
  if (is_among(name_, " EVAL EVAL_RO ") && arguments_.size() > 1 && !arguments_[1].gaps.empty())
    throw std::invalid_argument(
        "`command` would let a tuple write the script; pass its values as KEYS and ARGV");
  templates_.compile(fields);
}

bool Command::is_idempotent() const {
  const auto increments = [](const lua::Template& argument) {
    return absl::AsciiStrToUpper(argument.text) == "INCR";
  };
  return is_among(name_, idempotent_commands) ||
         (name_ == "ZADD" && std::ranges::none_of(arguments_, increments));
}

std::string_view Command::request_for(Values row) {
  templates_.evaluate(row);
  request_.clear();
  append_count(request_, '*', arguments_.size());
  for (const lua::Template& argument : arguments_) {
    argument_.clear();
    templates_.append(argument_, argument);
    append_argument(request_, argument_);
  }
  return request_;
}

}  // namespace gale::redis
