#include "plugin/inspector.hpp"

#include <fcntl.h>
#include <sys/mman.h>

#include <cstdio>
#include <iostream>

#include "base/error.hpp"
#include "base/log.hpp"
#include "os/descriptor.hpp"
#include "plugin/library.hpp"
#include "plugin/protocol.hpp"

namespace gale::plugin {
namespace {

/// The host of one call to `describe` or `plan`.
struct InspectionHost : gale_host {
  InspectionHost() : gale_host{} {
    size = sizeof(gale_host);
    extension = [](gale_host*, const char*) -> const void* { return nullptr; };
    result = [](gale_host* host, const gale_value* value) {
      static_cast<InspectionHost*>(host)->given = Data(Value(*value));
    };
    log = [](gale_host*, gale_level level, gale_text text) {
      gale::log::write(level, {text.data, text.size});
    };
  }

  [[nodiscard]] std::string_view reason() const {
    return given.is(GALE_STRING) ? given.text() : "it gave no reason";
  }

  Data given;
};

Data description_of(const gale_component& component, const std::string& file) {
  InspectionHost host;
  if (component.describe(&host) != GALE_OK) {
    throw Error("{}: '{}' cannot describe itself: {}", file, component.name, host.reason());
  }
  return host.given;
}

Data describe_library(const std::string& file) {
  std::vector<Data> components;
  for (const gale_component& component : load_library(file)) {
    components.push_back(Data::map({{"name", component.name},
                                    {"kind", component.kind},
                                    {"description", description_of(component, file)}}));
  }
  return Data::map({{"components", Data::list(std::move(components))}});
}

Data plan_component(const std::string& file, Value request) {
  const gale_component& component =
      load_component(file, request["name"].text(), static_cast<gale_kind>(request["kind"].integer()));
  if (component.plan == nullptr) return Data::map({{"shape", description_of(component, file)["shape"]}});
  InspectionHost host;
  const Value context = request["context"];
  if (component.plan(&host, &context) != GALE_OK) return Data::map({{"refusal", host.reason()}});
  return Data::map({{"shape", host.given}});
}

/// Standard output is a scratch file here. In a running worker it carries the topology's data.
void refuse_printing(const std::string& file) {
  std::cout.flush();
  std::fflush(stdout);
  if (::lseek(STDOUT_FILENO, 0, SEEK_CUR) == 0) return;
  throw Error("{}: it writes to standard output, which is kept for data; write to standard error", file);
}

Data answer(Value request) {
  const std::string file(request["file"].text());
  ::lseek(STDOUT_FILENO, 0, SEEK_SET);
  try {
    Data reply = request["context"].is_null() ? describe_library(file) : plan_component(file, request);
    refuse_printing(file);
    return reply;
  } catch (const Error& error) {
    return Data::map({{"error", error.what()}});
  } catch (const std::exception& error) {
    return Data::map({{"error", fmt::format("{}: {}", file, error.what())}});
  }
}

}  // namespace

int serve_inspection() {
  os::check(::fcntl(inspection_descriptor, F_SETFD, FD_CLOEXEC), "--inspect is for gale's own use");
  const os::Descriptor scratch(os::check(::memfd_create("stdout", MFD_CLOEXEC), "memfd_create"));
  os::check(::dup2(scratch.get(), STDOUT_FILENO), "dup2");
  while (const std::optional<Data> request = receive_message(inspection_descriptor, never)) {
    if (!send_message(inspection_descriptor, answer(*request))) break;
  }
  return 0;
}

}  // namespace gale::plugin
