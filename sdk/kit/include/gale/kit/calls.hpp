// For a bolt that makes a call for each input, and passes the input on once that has succeeded, with the
// answer in the field that its option `into` names. One thread.
#pragma once

#include <gale/kit/input_row.hpp>
#include <gale/kit/utf8.hpp>

namespace gale::kit {

class Calls {
 public:
  /// An input whose call is under way. No timeout runs for it, so the call needs one of its own. If the call
  /// does not succeed, say why to `input`.
  struct Call {
    Held input;
    Data row;
    std::size_t bytes = 0;  ///< About what holding the input takes.
  };

  /// From the bolt's `plan`.
  static void declare(const Context& context, Shape& shape) {
    Names fields = late_fields(context);
    const std::string into = context.has("into") ? context.option<std::string>("into") : "";
    for (const std::string& field : fields) {
      if (field != into) shape.passes(field);
    }
    if (!into.empty() && std::ranges::find(fields, into) == fields.end()) fields.push_back(into);
    shape.output(fields);
  }

  explicit Calls(const Context& context)
      : passes_on_(!context.facts()["streams"].items().front()["targets"].items().empty()) {
    if (!context.has("into") || context.option<std::string>("into").empty()) return;
    const Names fields = late_fields(context);
    answer_at_ = std::ranges::find(fields, context.option<std::string>("into")) - fields.begin();
  }

  /// If not, an answer need not be read.
  [[nodiscard]] bool wants_answers() const { return passes_on_ && answer_at_; }

  /// `row` is the input's, from an InputRow.
  [[nodiscard]] Call begin(const Tuple& in, Values row) const {
    return {in.hold_queued(), passes_on_ ? Data(Value::list(row)) : Data(), bytes_of(Value::list(row))};
  }

  /// `read_answer` returns a Value or a Data, or throws Reject.
  template <class ReadAnswer>
  void succeed(Call& call, Output& out, ReadAnswer read_answer) {
    try {
      if (wants_answers()) {
        const auto answer = read_answer();
        row_.assign(call.row.items().begin(), call.row.items().end());
        row_.resize(std::max(row_.size(), *answer_at_ + 1));
        row_[*answer_at_] = answer;
        out.anchored(call.input).emit_values(row_);
      } else if (passes_on_) {
        out.anchored(call.input).emit_values(call.row.items());
      }
      call.input.ack();
    } catch (const Reject& refusal) {
      call.input.reject(std::string("the answer cannot be passed on: ") + refusal.what());
    }
  }

 private:
  static std::size_t bytes_of(Value value) {
    std::size_t bytes = sizeof value + (value.is(GALE_STRING) || value.is(GALE_BYTES) ? value.size : 0);
    for (const Value& item : value.is(GALE_LIST) || value.is(GALE_MAP) ? value.items() : Values())
      bytes += bytes_of(item);
    return bytes;
  }

  bool passes_on_;
  std::optional<std::size_t> answer_at_;
  std::vector<Value> row_;
};

/// For what a server sends without saying which it is.
inline Value text_or_bytes(std::string_view sent) {
  return is_utf8(sent) ? Value(sent) : Value::binary(sent);
}

}  // namespace gale::kit
