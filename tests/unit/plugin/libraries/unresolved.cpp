// A library that calls a function which nothing defines.
extern "C" void defined_nowhere();

extern "C" [[gnu::visibility("default")]] void rarely_called() { defined_nowhere(); }
