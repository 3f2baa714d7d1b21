// A library that behaves, or misbehaves, as its file's name says. Tests copy it under those names.
#include <dlfcn.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <gale/description.hpp>
#include <string_view>

namespace {

bool is_called(std::string_view name) {
  Dl_info self{};
  ::dladdr(reinterpret_cast<void*>(&is_called), &self);
  return std::string_view(self.dli_fname).ends_with("/" + std::string(name) + ".so");
}

/// `step` is "load", "describe" or "plan".
void misbehave_in(const std::string& step) {
  if (is_called("crashes_in_" + step)) std::abort();
  if (is_called("exits_in_" + step)) ::_exit(0);
  if (is_called("prints_in_" + step)) std::puts("hello");
  while (is_called("hangs_in_" + step)) ::pause();
}

gale_status give(gale_host* host, const gale::Data& result, gale_status status = GALE_OK) {
  host->result(host, &result);
  return status;
}

gale_status describe(gale_host* host) {
  misbehave_in("describe");
  if (is_called("refuses")) return give(host, "no licence", GALE_FAILED);
  if (is_called("malformed")) return give(host, gale::Data::map({{"options", 7}}));
  gale::Description description;
  description.summary("Changes colour.").output({"skin"});
  description.option<double>("size", 2.0, "How long.").at_least(0.5);
  return give(host, description.description());
}

gale_status plan(gale_host* host, const gale_value* context) {
  misbehave_in("plan");
  const gale::Value field = gale::Value(*context)["field"];
  if (field.is_null()) return give(host, "it needs a field", GALE_FAILED);
  return give(host, gale::Shape().output({std::string(field.text())}).to_data());
}

gale_component bolt(const char* name, std::uint32_t size) {
  return {.size = size,
          .kind = GALE_BOLT,
          .name = name,
          .describe = describe,
          .plan = is_called("planless") ? nullptr : plan,
          .create = [](gale_host*, const gale_value*, void**) { return GALE_OK; },
          .destroy = [](void*) {},
          .execute = [](void*, const gale_batch*) { return GALE_OK; }};
}

struct NewerComponent {
  gale_component known;
  std::array<char, 24> added;
};

}  // namespace

extern "C" const gale_library* gale_plugin() {
  misbehave_in("load");
  static const std::array newer{NewerComponent{bolt("first", sizeof(NewerComponent))},
                                NewerComponent{bolt("second", sizeof(NewerComponent))}};
  static std::array usual{bolt("chameleon", sizeof(gale_component)),
                          bolt("chameleon", sizeof(gale_component))};
  static gale_library library{GALE_ABI_VERSION, 1, usual.data()};
  if (is_called("newer")) library = {GALE_ABI_VERSION, newer.size(), &newer[0].known};
  if (is_called("twice")) library.count = 2;
  if (is_called("empty")) library.count = 0;
  if (is_called("other_abi")) library.abi_version = 99;
  if (is_called("short")) usual[0].size = 16;
  if (is_called("nameless")) usual[0].name = nullptr;
  if (is_called("incomplete")) usual[0].execute = nullptr;
  if (is_called("spout")) {
    usual[0].kind = GALE_SPOUT;
    usual[0].poll = [](void*) { return GALE_FINISHED; };
  }
  return is_called("null") ? nullptr : &library;
}
