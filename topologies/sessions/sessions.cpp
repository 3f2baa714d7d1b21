// The plugin of sessions.yaml: keyed state and a timer, both of which survive a crash.
#include <gale/plugin.hpp>

class Sessions : public gale::Bolt {
 public:
  static void describe(gale::Description& d) {
    d.summary("Counts each user's clicks until the user falls silent.").output({"user", "clicks"});
    d.input("user").key({"user"}).timers().state<Session>("session");
    d.option<gale::Millis>("gap_ms", 60'000, "The silence that ends a session.");
  }
  explicit Sessions(const gale::Context& c)
      : gap_(c.option<gale::Millis>("gap_ms")), sessions_(c, "session"), timers_(c) {}

  void execute(const gale::Tuple& in, gale::Output& /*out*/) {
    Session& session = sessions_[in];
    ++session.clicks;
    timers_.cancel(in, session.end);
    session.end = timers_.now() + gap_;
    timers_.set(in, session.end);
  }
  void timer(const gale::Key& user, gale::Millis /*time*/, gale::Output& out) {
    out.emit(user[0], sessions_[user].clicks);
    sessions_.erase(user);
  }

 private:
  struct Session {
    std::int64_t clicks = 0;
    gale::Millis end = 0;
    auto fields() { return std::tie(clicks, end); }
  };

  gale::Millis gap_;
  gale::Keyed<Session> sessions_;
  gale::Timers timers_;
};

GALE_PLUGIN(gale::bolt<Sessions>("sessions"))
