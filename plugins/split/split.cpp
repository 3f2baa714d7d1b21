// `split`: one tuple for each word of a text.
#include <gale/plugin.hpp>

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
    const std::string_view text = in.text(text_);
    std::size_t start = 0;
    for (std::size_t i = 0; i <= text.size(); ++i) {
      if (i < text.size() && text[i] != ' ' && (text[i] < '\t' || text[i] > '\r')) continue;
      if (i > start) out.emit(text.substr(start, i - start));
      start = i + 1;
    }
  }

 private:
  gale::Field text_;
};

}  // namespace

GALE_PLUGIN(gale::bolt<Split>("split"))
