// Users' Lua 5.4, with a tuple's fields as its variables. This is all that a plugin includes.
//
// One thread per object. Constructors compile, do no I/O, and throw std::invalid_argument. A run can
// reach nothing outside its row and leaves nothing for the next. It throws Reject if the code fails
// or passes a limit. Results are valid until the next run, and no longer than the row.
#pragma once

#include <gale/kit/streams.hpp>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

struct lua_State;

namespace gale::lua {

class Machine;

/// For one run.
struct Limits {
  Duration processor_time = std::chrono::seconds(1);
  std::size_t memory = std::size_t{256} << 20U;
};

struct Source {
  std::string label;  ///< Begins every message about it.
  std::string text;
  std::string name;  ///< If there is one, later expressions know the result by it.
};

/// Expressions that are all evaluated in one call, in order.
class Expressions {
 public:
  Expressions(const Names& fields, const std::optional<Source>& condition, std::span<const Source> sources,
              Limits limits = {});
  ~Expressions();

  /// A value for each source; or nothing, and no source is evaluated, if the condition is false or nil.
  std::optional<Values> evaluate(Values row);

 private:
  std::unique_ptr<Machine> machine_;
  bool has_code_ = false;
  std::vector<std::optional<std::size_t>> copied_fields_;  // for the sources that only name a field
  Names labels_;
  std::vector<Value> results_;
};

/// Statements that call `emit` and `emit_to`.
class Script {
 public:
  using Stream = kit::DeclaredStream;
  struct Emission {
    std::size_t stream;  ///< An index into the streams.
    Values values;
  };

  Script(const Names& fields, const Source& source, std::vector<Stream> streams, Limits limits = {});
  Script(const Script&) = delete;
  Script& operator=(const Script&) = delete;
  ~Script();

  std::span<const Emission> run(Values row);

 private:
  template <bool names_stream>
  static int emit(lua_State* lua);
  void add_emission(std::string_view stream, int first_argument);
  [[nodiscard]] std::optional<std::size_t> index_of(std::string_view stream) const;
  [[nodiscard]] std::string undeclared(std::string_view stream) const;

  std::unique_ptr<Machine> machine_;
  std::string label_;
  std::vector<Stream> streams_;
  std::vector<Emission> emissions_;
};

}  // namespace gale::lua
