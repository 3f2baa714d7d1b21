// `split`: one tuple for each word of a text.
#include <gale/plugin.hpp>

#include "words.hpp"

namespace {

class Split : public gale::Bolt {
 public:
  static void describe(gale::Description& d) {
    d.summary("Splits text into words at ASCII white space.").output({"word"});
    d.optional<std::string>("field", "The field that holds the text. Default: the first.");
  }
  static void plan(const gale::Context& c, gale::Shape& shape) {
    if (c.has("field")) shape.input(c.option<std::string>("field"));
  }

  explicit Split(const gale::Context& c)
      : text_(c.has("field") ? c.field(c.option<std::string>("field")) : c.first_field()) {}

  void execute(const gale::Tuple& in, gale::Output& out) {
    gale::detail::with_best_instructions([&, text = in.text(text_)](auto vector_size) {
      gale::split::for_each_word(vector_size, text, [&](std::string_view word) { out.emit(word); });
    });
  }

 private:
  gale::Field text_;
};

}  // namespace

GALE_PLUGIN(gale::bolt<Split>("split"))
