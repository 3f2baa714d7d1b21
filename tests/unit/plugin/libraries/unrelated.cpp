// A sound library that is no plugin.
extern "C" [[gnu::visibility("default")]] int answer() { return 42; }
