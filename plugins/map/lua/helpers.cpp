// The functions that Gale adds to Lua: JSON, time, RE2, hashes and text.
#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/time/clock.h>
#include <openssl/sha.h>

#include <gale/kit/key_hash.hpp>
#include <gale/kit/line_splitter.hpp>
#include <gale/kit/regex.hpp>

#include "machine.hpp"

namespace gale::lua {
namespace {

/// Takes bytes too.
std::string_view subject_of(lua_State* lua) {
  const auto bytes = lua_isuserdata(lua, 1) != 0 ? Machine::of(lua).bridge().bytes_at(1) : std::nullopt;
  return bytes ? *bytes : text_at(lua, 1);
}

int give(lua_State* lua, const Value& result) {
  Machine::of(lua).bridge().push(result);
  return 1;
}

Reject about(std::string_view text, const Reject& problem) {
  return Reject{kit::to_json(kit::leading_part(text, 60)) + " " + problem.what()};
}

template <class T, class Make>
T& cached(Caches::ByText<T>& cache, std::string_view key, Make make) {
  constexpr std::size_t most = 64;
  if (const auto found = cache.find(key); found != cache.end()) return found->second;
  if (cache.size() == most) cache.clear();
  try {
    return cache.emplace(key, make(std::string(key))).first->second;
  } catch (const Reject& problem) {
    throw about(key, problem);
  }
}

int json_decode(lua_State* lua) {
  Machine& machine = Machine::of(lua);
  Value& decoded = machine.kept().values(1).front();
  decoded = machine.kept().copy_of(machine.caches().json.parse(subject_of(lua)));
  return give(lua, decoded);
}

int json_encode(lua_State* lua) {
  Machine& machine = Machine::of(lua);
  luaL_checkany(lua, 1);
  std::string& text = machine.caches().text;
  text.clear();
  kit::append_json(text, machine.bridge().read(1, machine.scratch()));
  return give(lua, text);
}

int now(lua_State* lua) { return give(lua, absl::ToUnixMillis(absl::Now())); }

int parse_time(lua_State* lua) {
  const std::string_view text = text_at(lua, 1);
  kit::TimeParser& parser = cached(Machine::of(lua).caches().time_parsers, luaL_optstring(lua, 2, ""),
                                   [](const std::string& format) { return kit::TimeParser(format); });
  try {
    return give(lua, parser.parse(text));
  } catch (const Reject&) {
    throw about(text, Reject(parser.has_format() ? "does not match the format"
                                                 : "is no time, or could be two: give parse_time a format"));
  }
}

int format_time(lua_State* lua) {
  const absl::Time time = absl::FromUnixMillis(luaL_checkinteger(lua, 1));
  absl::TimeZone zone = absl::UTCTimeZone();
  const bool has_zone = !lua_isnoneornil(lua, 3);
  if (has_zone) {
    // Abseil would also open a path.
    static const RE2 zone_name(R"([A-Z][\w+-]*(?:/[\w+-]+)*)");
    const std::string name(text_at(lua, 3));
    if (!RE2::FullMatch(name, zone_name) || !absl::LoadTimeZone(name, &zone))
      throw about(name, Reject("is not a time zone, as Europe/Paris is"));
  }
  const char* format = luaL_optstring(lua, 2, has_zone ? "%Y-%m-%dT%H:%M:%E3S%Ez" : "%Y-%m-%dT%H:%M:%E3SZ");
  return give(lua, absl::FormatTime(format, time, zone));
}

const RE2& regex_of(lua_State* lua) {
  return *cached(Machine::of(lua).caches().regexes, text_at(lua, 2), kit::compile_regex);
}

/// The whole match and its groups; nothing if there is no match.
std::span<const re2::StringPiece> search(lua_State* lua, const RE2& regex, std::string_view text,
                                         std::size_t from) {
  thread_local std::vector<re2::StringPiece> groups;
  groups.resize(regex.NumberOfCapturingGroups() + 1);
  if (!regex.Match(text, from, text.size(), RE2::UNANCHORED, groups.data(), static_cast<int>(groups.size())))
    return {};
  luaL_checkstack(lua, static_cast<int>(groups.size()), nullptr);
  return groups;
}

int re_test(lua_State* lua) { return give(lua, RE2::PartialMatch(subject_of(lua), regex_of(lua))); }

int re_match(lua_State* lua) {
  auto groups = search(lua, regex_of(lua), subject_of(lua), 0);
  if (groups.empty()) return give(lua, nullptr);
  if (groups.size() > 1) groups = groups.subspan(1);
  for (const re2::StringPiece group : groups)
    give(lua, group.data() == nullptr ? Value() : std::string_view(group));
  return static_cast<int>(groups.size());
}

/// RE2::GlobalReplace would watch neither time nor memory.
int re_replace(lua_State* lua) {
  Machine& machine = Machine::of(lua);
  const std::string_view text = subject_of(lua);
  const RE2& regex = regex_of(lua);
  const std::string_view rewrite = text_at(lua, 3);
  std::string& piece = machine.caches().text;
  if (!regex.CheckRewriteString(rewrite, &piece)) throw about(rewrite, Reject("cannot replace: " + piece));
  luaL_Buffer result;
  luaL_buffinit(lua, &result);
  std::size_t copied = 0;
  for (std::size_t from = 0, matches = 0; from <= text.size();) {
    if (matches > 8) machine.budget().check_time();
    const auto groups = search(lua, regex, text, from);
    if (groups.empty()) break;
    const std::size_t begin = groups.front().data() - text.data();
    if (groups.front().empty() && matches > 0 && begin == copied) {
      for (++from; from < text.size() && (text[from] & 0xC0) == 0x80;) ++from;
      continue;
    }
    piece = text.substr(copied, begin - copied);
    regex.Rewrite(&piece, rewrite, groups.data(), static_cast<int>(groups.size()));
    luaL_addlstring(&result, piece.data(), piece.size());
    from = copied = begin + groups.front().size();
    ++matches;
  }
  luaL_addlstring(&result, text.data() + copied, text.size() - copied);
  luaL_pushresult(&result);
  return 1;
}

int hash(lua_State* lua) {
  Machine& machine = Machine::of(lua);
  luaL_checkany(lua, 1);
  Arena& arena = machine.scratch();
  std::uint64_t digest = 0;
  for (int i = 1; i <= lua_gettop(lua); ++i)
    digest = kit::hash_value(machine.bridge().read(i, arena), digest);
  return give(lua, digest >> 1U);
}

int sha256(lua_State* lua) {
  const std::string_view text = subject_of(lua);
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(text.data()), text.size(), digest.data());
  return give(lua, absl::BytesToHexString({reinterpret_cast<const char*>(digest.data()), digest.size()}));
}

int to_bytes(lua_State* lua) { return give(lua, Value::binary(subject_of(lua))); }

int trim(lua_State* lua) {
  const std::string_view text = text_at(lua, 1);
  const absl::string_view trimmed = absl::StripAsciiWhitespace({text.data(), text.size()});
  return give(lua, std::string_view(trimmed.data(), trimmed.size()));
}

int split(lua_State* lua) {
  const std::string_view text = text_at(lua, 1);
  const std::string_view separator = text_at(lua, 2);
  luaL_argcheck(lua, !separator.empty(), 2, "the separator is empty");
  lua_newtable(lua);
  lua_Integer count = 0;
  for (std::size_t from = 0, end = 0; end != std::string_view::npos; from = end + separator.size()) {
    end = find_text(text, separator, from);
    push_text(lua, text.substr(from, end - from));
    lua_rawseti(lua, -2, ++count);
  }
  return 1;
}

/// Nil for nil, so that a missing value stays missing.
template <lua_CFunction function>
int unless_nil(lua_State* lua) {
  return lua_isnil(lua, 1) ? give(lua, nullptr) : guarded<function>(lua);
}

}  // namespace

void add_helpers(lua_State* lua) {
  set_functions(lua, {{"json_decode", unless_nil<json_decode>},
                      {"json_encode", guarded<json_encode>},
                      {"now", now},
                      {"parse_time", unless_nil<parse_time>},
                      {"format_time", unless_nil<format_time>},
                      {"re_test", unless_nil<re_test>},
                      {"re_match", unless_nil<re_match>},
                      {"re_replace", unless_nil<re_replace>},
                      {"hash", guarded<hash>},
                      {"sha256", unless_nil<sha256>},
                      {"bytes", unless_nil<to_bytes>},
                      {"trim", unless_nil<trim>},
                      {"split", unless_nil<split>}});
}

}  // namespace gale::lua
