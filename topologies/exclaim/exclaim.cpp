// The plugin of exclamation.yaml, and a model for your own.
#include <gale/plugin.hpp>

class Exclaim : public gale::Bolt {
 public:
  static void describe(gale::Description& d) {
    d.summary("Appends a suffix to each word.").input("word").output({"word"});
    d.option<std::string>("suffix", "!!!", "Text to append.");
  }
  explicit Exclaim(const gale::Context& c)
      : word_(c.field("word")), suffix_(c.option<std::string>("suffix")) {}
  void execute(const gale::Tuple& in, gale::Output& out) { out.emit(std::string(in.text(word_)) + suffix_); }

 private:
  gale::Field word_;
  std::string suffix_;
};

GALE_PLUGIN(gale::bolt<Exclaim>("exclaim"))
